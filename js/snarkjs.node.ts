import './node.js';

export * from './snarkjs.js';
