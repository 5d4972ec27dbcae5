// Every JavaScript example in the README, the docs and the demo, as tests/doc-examples.js extracts them.

export { default } from '../../../build/doc-examples/index.js';
