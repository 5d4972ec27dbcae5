// Every JavaScript example in the README and the docs, as tests/doc-examples.js extracts them.

export { default } from '../../../build/doc-examples/index.js';
