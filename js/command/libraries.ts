// The build replaces this module by a bundle of these libraries. Their types are not shipped.

/** @internal */
export { SingleBar } from 'cli-progress';
/** @internal */
export { Command } from 'commander';
/** @internal */
export { isInteger, isSafeNumber, parse as parseJson } from 'lossless-json';
