// Butterflies for a prime below 2^31, on canonical values.
//
// The host defines ROOT_POWERS: the first eight powers of the fixed root of unity, in Montgomery form.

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

// For a power below 8 that is known at compile time.
fn times_root(x: Spread, power: u32) -> Spread {
    if power == 0u {
        return x;
    }
    var powers = ROOT_POWERS;
    return twist(x, powers[power]);
}
