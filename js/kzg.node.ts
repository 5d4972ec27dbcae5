import './files/files.node.js';
import './node.js';

export * from './kzg.js';
