// What the page and its workers say to each other.

/** What a job says while it runs. */
export interface Update<Part = never> {
  text: string;
  fraction?: number;
  /** A part of its result. */
  part?: Part;
}

export type Reply = { update: Update } | { result: unknown } | { error: string };
