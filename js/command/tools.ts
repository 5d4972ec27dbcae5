// The wasm of the tools that prepare files.

import initialise from '../generated/tools-glue.js';
import base64 from '../generated/tools-module.js';
import { loaderOf } from '../inlined.js';

export const loadTools = loaderOf(base64, initialise);
