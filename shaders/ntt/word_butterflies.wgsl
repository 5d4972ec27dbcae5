// Butterflies for a prime below 2^31, on canonical values.
//
// `times_root` is in barrett_roots.wgsl or montgomery_roots.wgsl.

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
