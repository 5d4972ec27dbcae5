import './node.js';

export * from './plonky3.js';
