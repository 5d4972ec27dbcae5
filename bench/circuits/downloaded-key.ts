/** The synthetic key that is loaded from a URL, and its path without an ending. The full one has 990 MB. */
export function downloadedKey(quick: boolean): { rows: number; path: string } {
  const rows = quick ? 16 : 2 ** 21;
  return { rows, path: `/circuits/synthetic-${rows}` };
}
