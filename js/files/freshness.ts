// HTTP's rules for using a copy of a file again, from RFC 9111.
//
// A copy is *fresh* for as long as its server said, and may then be used with no request. After that the server must be
// asked. It knows the copy by a *validator*, which is its `ETag` or its `Last-Modified`.

/** The headers of a response that these rules read. They are stored with its bytes. */
export type Version = Headers;

const VERSION_HEADERS = ['cache-control', 'content-length', 'etag', 'expires', 'last-modified'];
/** It allows for clocks that differ a little. One that differs more only costs a request. */
const OLDEST_NEW_RESPONSE_MS = 5000;

/** NaN if the header is missing or is no date. */
const timeOf = (headers: Headers, name: string): number => Date.parse(headers.get(name) ?? '');

/** Of a response that has just arrived. Its `date` is when the server last vouched for it. */
export function versionOf({ headers }: Response): Version {
  const version = new Headers([...headers].filter(([name]) => VERSION_HEADERS.includes(name)));
  // A page cannot read another origin's `Date` or `Age`.
  const sent = timeOf(headers, 'date') || Date.now();
  version.set('date', new Date(Math.min(sent, Date.now() - 1000 * (Number(headers.get('age')) || 0))).toUTCString());
  // These times count whole seconds, so the file could change again and keep the same one.
  if (Math.abs(sent - timeOf(headers, 'last-modified')) < 1000) version.delete('last-modified');
  return version;
}

export function isFresh(version: Version): boolean {
  const directives = version.get('cache-control')?.toLowerCase() ?? '';
  if (/\bno-(cache|store)\b/.test(directives)) return false;
  if (/\bimmutable\b/.test(directives)) return true;
  const seconds = /\bmax-age="?(\d+)/.exec(directives)?.[1];
  if (seconds) return Date.now() < timeOf(version, 'date') + 1000 * Number(seconds);
  // `Date.parse` finds a year in a bare number, such as the `Expires: 0` that means "at once".
  return /GMT$/.test(version.get('expires') ?? '') && Date.now() < timeOf(version, 'expires');
}

/**
 * Whether a response that has just arrived seems to be a copy that its server was not asked about. A browser guesses at
 * how long a file stays fresh if its server did not say, and the guess can be weeks.
 */
export function isUnconfirmed(version: Version): boolean {
  return Date.now() - timeOf(version, 'date') > OLDEST_NEW_RESPONSE_MS && conditionsOf(version).length > 0;
}

/** The headers that ask a server to answer 304 if it still has this version. There are none without a validator. */
export function conditionsOf(version: Version): [string, string][] {
  const [tag, time] = [version.get('etag'), version.get('last-modified')];
  if (tag) return [['if-none-match', tag]];
  return time ? [['if-modified-since', time]] : [];
}

/** Whether two versions are of the same bytes. It gives nothing if they share no validator. */
export function areSame(first: Version, second: Version): boolean | undefined {
  // A server that compresses a file marks its tag as weak.
  const read = (version: Version, name: string) => version.get(name)?.replace(/^W\//, '');
  const agreeOn = (name: string) =>
    first.has(name) && second.has(name) ? read(first, name) === read(second, name) : undefined;
  return agreeOn('etag') ?? (agreeOn('last-modified') && agreeOn('content-length') !== false);
}

/** A version after its server has confirmed it with this response, which may lack some headers. */
export function renewed(version: Version, response: Response): Version {
  const news = [...versionOf(response)].filter(([name]) => name !== 'content-length');
  return new Headers(Object.fromEntries([...version, ...news]));
}
