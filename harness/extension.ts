// F[x]/(x^d − w) in BigInt. An element is its d coefficients, lowest first, and a prime field has d = 1.

export interface Extension {
  zero: bigint[];
  one: bigint[];
  lift(scalar: bigint): bigint[];
  add(a: bigint[], b: bigint[]): bigint[];
  sub(a: bigint[], b: bigint[]): bigint[];
  mul(a: bigint[], b: bigint[]): bigint[];
  pow(a: bigint[], exponent: bigint): bigint[];
}

/** Plonky3's choices of w, by their primes. */
const NON_RESIDUES = new Map([
  [0xffffffff00000001n, 7n],
  [0x78000001n, 11n],
  [0x7f000001n, 3n],
]);

export function extensionOf(p: bigint, degree: number): Extension {
  const w = NON_RESIDUES.get(p) ?? 0n;
  const element = (coefficient: (place: number) => bigint): bigint[] =>
    Array.from({ length: degree }, (_, place) => ((coefficient(place) % p) + p) % p);
  const at = (a: bigint[], place: number): bigint => a.at(place) ?? 0n;
  const lift = (scalar: bigint): bigint[] => element((place) => (place === 0 ? scalar : 0n));
  // A negative place counts from the end, where x^d has become w.
  const mul = (a: bigint[], b: bigint[]): bigint[] =>
    element((place) => a.reduce((sum, term, i) => sum + term * at(b, place - i) * (i > place ? w : 1n), 0n));
  return {
    zero: lift(0n),
    one: lift(1n),
    lift,
    add: (a, b) => element((place) => at(a, place) + at(b, place)),
    sub: (a, b) => element((place) => at(a, place) - at(b, place)),
    mul,
    pow: (a, exponent) =>
      [...exponent.toString(2)].reduce((power, bit) => mul(mul(power, power), bit === '1' ? a : lift(1n)), lift(1n)),
  };
}
