// The code of the worker that computes witnesses. The build bundles it into a string, so that no bundler needs setting up.

import { type ErrorCode, hasCode, messageOf } from '../errors.js';
import { CircomInstance, OtherInputs } from '../formats/circom-instance.js';
import type { Signals } from '../formats/inputs.js';

export interface Request {
  module: WebAssembly.Module;
  signals: Signals;
  wantsLogs: boolean;
}

/** An error loses its class and its code when it is posted. */
export interface Failure {
  code: ErrorCode;
  message: string;
  cause: unknown;
  isOtherInputs: boolean;
}

/**
 * `ready` comes once, at the start. A request is answered by its lines of log, and then by a witness or a failure. It is `unread`
 * if the platform could not hand the module over.
 */
export type Reply =
  { ready: true } | { unread: true } | { line: string } | { wtns: Uint8Array<ArrayBuffer> } | { failure: Failure };

interface Port {
  onmessage: (event: { data: Request }) => void;
  onmessageerror: () => void;
  postMessage(reply: Reply, transfer?: ArrayBuffer[]): void;
}

export function serve(port: Port): void {
  port.onmessage = async ({ data: { module, signals, wantsLogs } }) => {
    try {
      const onLog = wantsLogs ? (line: string) => port.postMessage({ line }) : undefined;
      const wtns = (await CircomInstance.of(module)).witness(signals, onLog);
      port.postMessage({ wtns }, [wtns.buffer]);
    } catch (error) {
      const code = hasCode(error, 'invalid-input', 'out-of-memory') ? error.code : 'internal';
      const [message, { cause }] = [messageOf(error), error as Error];
      port.postMessage({ failure: { code, message, cause, isOtherInputs: error instanceof OtherInputs } });
    }
  };
  port.onmessageerror = () => port.postMessage({ unread: true });
  port.postMessage({ ready: true });
}
