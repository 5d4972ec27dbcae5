import './files/files.node.js';
import './node.js';
import './witness/thread.node.js';

export * from './groth16.js';
