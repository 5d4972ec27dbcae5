import { readArguments } from '../bench/arguments.js';

// These groups download compilers, so they run only by name. They need none of the other groups' pages.
if (readArguments().positionals.some((name) => name.startsWith('shaders'))) {
  await import('../bench/shaders/run.js');
} else {
  await import('../bench/build.js');
  await import('../bench/run.js');
}
