/// <reference types="node" />

// Gives Node its workers. Only the `node` export condition leads here.

import { Worker } from 'node:worker_threads';
import { setLaunch } from './thread.js';

setLaunch((script, onReply, onError) => {
  const code = `${script}witnessWorker.serve(require('node:worker_threads').parentPort)`;
  // The process's own flags would preload its modules again, or have this code read as an ES module.
  const worker = new Worker(code, { eval: true, execArgv: [], env: {} }).on('message', onReply);
  return worker
    .on('error', onError)
    .on('messageerror', onError)
    .on('exit', () => onError(new Error('it was ended')));
});
