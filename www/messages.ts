// What the page and its workers say to each other.

/** What a job says while it runs. */
export interface Update<Part = never> {
  text: string;
  fraction?: number;
  /** A part of its result. */
  part?: Part;
}

export type OnUpdate<Part = never> = (update: Update<Part>) => void;

/** Why a job ended early. `input` is the visitor's to mend, and `unsupported` means that there is no WebGPU. */
export class Failure extends Error {
  readonly kind: 'input' | 'unsupported' | 'other';

  constructor(kind: Failure['kind'], message: string) {
    super(message);
    this.kind = kind;
  }
}

/** The library's messages end with no full stop, unless they quote the browser's. */
export const sentence = (message: string): string => message.replace(/\.?$/, '.');

/** A `RangeError` is a refusal of the visitor's input. */
export function failureOf(error: unknown): Failure {
  if (error instanceof Failure) return error;
  const { code, message = String(error) } = Object(error) as { code?: string; message?: string };
  if (error instanceof RangeError) return new Failure('input', message);
  if (code === 'unsupported') return new Failure('unsupported', message);
  if (code === 'device-lost') return new Failure('other', `The GPU was lost: ${sentence(message)} Try again.`);
  return new Failure('other', `This failed: ${sentence(message)} Try again.`);
}

export const downloadFailure = (what: string, cause = 'the network failed'): Failure =>
  new Failure('other', `${what} did not download: ${cause}. Check the connection, and try again.`);

/** Awaits a dynamic import, whose own error would not say what failed. */
export const imported = <Module>(what: string, loading: Promise<Module>): Promise<Module> =>
  loading.catch(() => Promise.reject(downloadFailure(what)));

export type Reply = { update: Update } | { result: unknown } | { failure: Pick<Failure, 'kind' | 'message'> };
