/// <reference lib="esnext.disposable" preserve="true" />

export type { Data } from './arrays.js';
export type { Bytewise } from './bytewise.js';
export type { Context, SupportOptions } from './context.js';
export { createContext, isSupported } from './context.js';
export type {
  Bases,
  Curve,
  CurveName,
  CurveOptions,
  DecompressOptions,
  MsmBatchOptions,
  UploadOptions,
} from './curve.js';
export type { ContextInfo, ContextOptions, Diagnostic } from './device.js';
export { type ErrorCode, PrimeshadeError } from './errors.js';
export type { Field, FieldName, FieldOptions } from './field.js';
export type { Progress, TaskOptions } from './task.js';
export type { LdeOptions, NttOptions } from './transform.js';
export type { Value, ValueLike } from './values.js';
export type { BitReverseOptions, Vector } from './vector.js';
