import './formats/files.node.js';
import './node.js';

export * from './groth16.js';
