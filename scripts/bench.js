await import('../bench/build.js');
await import('../bench/run.js');
