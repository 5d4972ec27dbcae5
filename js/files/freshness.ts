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
export function versionOf({ headers, redirected, url }: Response): Version {
  const version = new Headers([...headers].filter(([name]) => VERSION_HEADERS.includes(name)));
  if (redirected) {
    // A page cannot see how long a redirect lasts, and one such as /latest moves on while its target never changes. The
    // target's host and query are left out, since mirrors and signatures vary.
    for (const name of ['cache-control', 'expires']) version.delete(name);
    version.set('content-location', new URL(url).pathname);
  }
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
  const seconds = /\bmax-age="?(\d+)/.exec(directives)?.[1];
  if (seconds) return Date.now() < timeOf(version, 'date') + 1000 * Number(seconds);
  if (/\bimmutable\b/.test(directives)) return true;
  // `Date.parse` finds a year in a bare number, such as the `Expires: 0` that means "at once".
  return /GMT$/.test(version.get('expires') ?? '') && Date.now() < timeOf(version, 'expires');
}

/**
 * Whether a response that has just arrived seems to be an older copy, and could be checked. A browser guesses at
 * how long a file stays fresh if its server did not say, and the guess can be weeks.
 */
export function isFromHttpCache(version: Version): boolean {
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
  if (first.get('content-location') !== second.get('content-location')) return false;
  // A server that compresses a file marks its tag as weak.
  const read = (version: Version, name: string) => version.get(name)?.replace(/^W\//, '');
  const agreeOn = (name: string) =>
    first.has(name) && second.has(name) ? read(first, name) === read(second, name) : undefined;
  return agreeOn('etag') ?? (agreeOn('last-modified') && agreeOn('content-length') !== false);
}

/**
 * The version that a 304 stands for. Such an answer may leave headers out, and its length is that of no body. Its tag is
 * the one that was asked about, but its time may be earlier: that of a file which was rolled back.
 */
export function versionAfter304(asked: Version, response: Response): Version {
  const kept = [...asked].filter(([name]) => name !== 'content-location');
  const given = [...versionOf(response)].filter(([name]) => !['content-length', 'etag'].includes(name));
  return new Headers(Object.fromEntries([...kept, ...given]));
}
