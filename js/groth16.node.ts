import './files/files.node.js';
import './node.js';

export * from './groth16.js';
