// One context and device for the suites that use curves, which take a software adapter long to compile.

import { contextWithFloats, onOneDevice } from './inject.js';

export const contextOnSharedDevice = onOneDevice(contextWithFloats);
export const gpu = await contextOnSharedDevice();
