// Runs every check. `--full` adds the large sizes, which want a real GPU.

import { vulkanEnvironment } from './lib/chromium.js';
import { WASM_TARGET, wasmToolchain } from './lib/rust.js';
import { run, step } from './lib/shell.js';

await step('Format, lint and types', () => {
  const [clippy, strictly] = [
    ['clippy', '--quiet', '--locked'],
    ['--', '--deny', 'warnings'],
  ];
  run('cargo', ['fmt', '--all', '--check']);
  run('npx', ['biome', 'ci', '--error-on-warnings']);
  run('npx', ['tsc']);
  run('cargo', [...clippy, '--workspace', '--all-targets', ...strictly]);
  for (const what of [
    ['--features', 'npm'],
    ['--package', 'primeshade-plonky3', '--features', 'npm'],
    ['--package', 'own-wasm', '--package', 'bench-starks'],
  ]) {
    run('cargo', [...clippy, ...what, '--target', WASM_TARGET, ...strictly], wasmToolchain());
  }
  run('cargo', ['package', '--quiet', '--locked', '--allow-dirty', '--package', 'primeshade']);
});
await step("Rust's documented examples", () =>
  run('cargo', ['test', '--quiet', '--locked', '--workspace', '--doc'], vulkanEnvironment()),
);
await import('./build-tests.js');
await import('./run-tests.js');
