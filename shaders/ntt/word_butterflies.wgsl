// Butterflies for a prime below 2^31, on canonical values.
//
// The host defines ROOT_CONSTANTS: six for each power of the fixed root of unity, from the first to the seventh.

alias Limb = u32;
alias Spread = array<u32, 1>;

// In Montgomery form.
alias Twiddle = u32;

const SPREAD_LIMBS = 1;

// Takes any 32 bits.
fn spread(value: Lane) -> Spread {
    return array<u32, 1>(canonical(value[0]));
}

fn gather(x: Spread) -> Element {
    return x[0];
}

fn plus(x: Spread, y: Spread) -> Spread {
    return array<u32, 1>(add(x[0], y[0]));
}

fn minus(x: Spread, y: Spread) -> Spread {
    return array<u32, 1>(sub(x[0], y[0]));
}

fn to_twiddle(value: Element) -> Twiddle {
    return value;
}

fn twist(x: Spread, w: Twiddle) -> Spread {
    return array<u32, 1>(mul(x[0], w));
}

// For a power below 8 that is known at compile time. This is Barrett's product, which needs no high words.
//
// The halves of x, of 16 and 15 bits, each have a factor within ±p/2, and that factor over p to 16 fractional bits. So
// the quotient's error spans at most (2^16 + 2^15)/2^17 = 3/4. A constant term makes it never too large, and the
// remainder is then below 1.75·p. A multiple of p in both sums keeps the quotient's from being negative.
fn times_root(x: Spread, power: u32) -> Spread {
    if power == 0u {
        return x;
    }
    var constants = ROOT_CONSTANTS;
    let first = 6u * (power - 1u);
    let low = x[0] & 0xffffu;
    let high = x[0] >> 16u;
    let quotient = (low * constants[first] + high * constants[first + 1u] + constants[first + 2u]) >> 16u;
    let product = low * constants[first + 3u] + high * constants[first + 4u] + constants[first + 5u];
    return array<u32, 1>(reduce_once(product - quotient * MODULUS));
}
