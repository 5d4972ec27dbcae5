// Goldilocks arithmetic for butterflies, with no carries.
//
// p divides 2^96 + 1. So with X = 2^24, an element is x₀ + x₁·X + x₂·X² + x₃·X³ where X⁴ = −1, in
// four signed limbs. Sums are vector additions, and the 16th roots of unity are the powers of 2^12,
// which mostly just rotate the limbs.
//
// Ranges are given by ‖x‖, the sum of the limbs' magnitudes. `spread` and `twist` give less than
// 2^25.3, and a 16-point transform of those gives less than 2^29.3. With narrow products (see narrow.wgsl), the two bounds
// are 2^26.1 and 2^30.1.
//
// Products and left shifts are in u32, since Safari leaves the overflow of an i32 undefined.

alias Limb = i32;
alias Spread = vec4i;

const SPREAD_LIMBS = 4;

// A Spread whose limbs are within 2^15 + 514 of TWIDDLE_MIDDLE. So narrow products get positive ones.
alias Twiddle = vec4i;
const TWIDDLE_MIDDLE = 0x8400 * NARROW;

// Takes any 64 bits.
fn spread(value: vec2u) -> Spread {
    let middle = (value.x >> 24u) | ((value.y & 0xffffu) << 8u);
    return Spread(i32(value.x & 0xffffffu), i32(middle), i32(value.y >> 16u), 0);
}

fn plus(x: Spread, y: Spread) -> Spread {
    return x + y;
}

fn minus(x: Spread, y: Spread) -> Spread {
    return x - y;
}

// x·2^bits, wrapped to 32 bits.
fn shifted_left(x: vec4i, bits: u32) -> vec4i {
    return vec4i(vec4u(x) << vec4(bits));
}

fn times_x(x: Spread) -> Spread {
    return Spread(-x.w, x.x, x.y, x.z);
}

fn times_x2(x: Spread) -> Spread {
    return Spread(-x.z, -x.w, x.x, x.y);
}

fn times_x3(x: Spread) -> Spread {
    return Spread(-x.y, -x.z, -x.w, x.x);
}

// x·(2^12)^power, for a power below 8 that is known at compile time.
fn times_root(x: Spread, power: u32) -> Spread {
    let shifted = shifted_left(x & vec4(0xfff), 12u) + times_x(x >> vec4(12u));
    let once = select(x, shifted, (power & 1u) != 0u);
    let twice = select(once, times_x(once), (power & 2u) != 0u);
    return select(twice, times_x2(twice), (power & 4u) != 0u);
}

// p = 2^16·X² − 2^8·X + 1, so a limb's bits from 2^16 up can move to the two limbs below it. The
// first move leaves a limb within 2^17 of the middle, and the second within 2^15 + 2·2^8 + 2.
fn to_twiddle(value: Element) -> Twiddle {
    var limbs = spread(value);
    for (var move_count = 0; move_count < 2; move_count++) {
        let excess = (limbs + (0x8000 - TWIDDLE_MIDDLE)) >> vec4(16u);
        limbs += times_x2(excess) - shifted_left(times_x3(excess), 8u) - shifted_left(excess, 16u);
    }
    return limbs;
}

// The same residue in limbs that are positive and below 2^24, for ‖x‖ < 2^30.1. A multiple of X·p leaves the top limb
// between 2^16 and 2^17. The carry that it then takes is within ±2^7, so it stays positive and gives none.
fn narrow_limbs(x: Spread) -> Spread {
    let excess = (x.w >> 16u) - 1;
    let second = x.y - excess + (x.x >> 24u);
    let third = x.z + i32(u32(excess) << 8u) + (second >> 24u);
    return Spread(x.x, second, third, ((x.w & 0xffff) | 0x10000) + (third >> 24u)) & vec4(0xffffff);
}

// The product's four limbs, each wrapped to 32 bits. No operand is negated, since a narrow one must stay positive.
fn convolve(limbs: Spread, twiddle: Twiddle) -> vec4u {
    let x = vec4u(limbs);
    let w = vec4u(twiddle) & vec4(NARROW_MASK);
    return vec4(
        x.x * w.x - (x.y * w.w + x.z * w.z + x.w * w.y),
        x.x * w.y + x.y * w.x - (x.z * w.w + x.w * w.z),
        x.x * w.z + x.y * w.y + x.z * w.x - x.w * w.w,
        x.x * w.w + x.y * w.z + x.z * w.y + x.w * w.x,
    );
}

// The low bits of each limb that `twist` leaves out of its estimate. With signed operands it rounds them, and it centres
// each remainder on zero. Narrow operands are small enough to do without either.
const DROPPED_BITS = 14u - 2u * NARROW;
const ROUNDING = 0x2000 * (1 - NARROW);
const CENTRING = 0x800000 * (1 - NARROW);

// x·w, for the result of a 16-point transform or less.
//
// A limb of the product has up to 45 bits. Its low 32 come from wrapping arithmetic. The rest come from an estimate,
// which is the product of w and x without its dropped bits:
//   - With signed operands the estimate is below 2^30.4, and errs by at most 4·2^13·(2^15 + 514).
//   - With narrow ones it is below 4·2^12·(2^16 + 1538), and so is its error.
// So it does not wrap, and with 2^24 + 2^23 more, its error is still exact in an i32.
// Each limb then keeps a remainder of 24 bits, and passes on a carry within ±2^20.4.
fn twist(any_x: Spread, w: Twiddle) -> Spread {
    let x = select(any_x, narrow_limbs(any_x), NARROW == 1);
    let low = convolve(x, w) + CENTRING;
    let estimate = vec4i(convolve((x + ROUNDING) >> vec4(DROPPED_BITS), w)) >> vec4(24u - DROPPED_BITS);
    let carry = estimate + (vec4i(low - (vec4u(estimate) << vec4(24u))) >> vec4(24u));
    return vec4i(low & vec4(0xffffffu)) - CENTRING + times_x(carry);
}

// The canonical residue, for ‖x‖ < 2^30.1.
fn gather(x: Spread) -> vec2u {
    // Signed digits in radix 2^16, by X³ ≡ 2^40 − 2^8 and 2^64 ≡ 2^32 − 1.
    let top_low = i32(u32(x.w & 0xff) << 8u);
    let top_high = x.w >> 8u;
    let top = x.z + top_high;
    let digit0 = x.x - top_low - (top >> 16u);
    let digit1 = i32(u32(x.y & 0xff) << 8u) - top_high;
    let digit2 = (x.y >> 8u) + top_low + (top >> 16u) + ((digit1 + (digit0 >> 16u)) >> 16u);
    let digit3 = top & 0xffff;
    let low = u32(digit0) + (u32(digit1) << 16u);
    let high = u32(digit2) + (u32(digit3) << 16u);

    // The value is within 2^55 of the range of 64 bits, so adding or subtracting p once is enough.
    let overflow = (digit3 + (digit2 >> 16u)) >> 16u;
    let excess = u32(overflow) | u32((high == 0xffffffffu) & (low != 0u));
    let wraps = select(low, low + 1u, overflow < 0) == 0u;
    return vec2u(low - excess, high + select(excess, 0u, wraps));
}
