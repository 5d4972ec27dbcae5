// Arithmetic on balanced limbs, which are signed integers of BALANCED_BITS bits.
//
// It is the method of multiply_float.wgsl, with the same ρ. A sign bit halves each limb, which leaves the float
// estimate room for 11 limbs of 24 bits in place of 12 of 22, and so saves a sixth of the work.
// Wider fields keep 22 bits.
//
// For 24 bits, a column's estimate must err by less than 2^7. It has 22 products, each at most 2^22 when scaled:
//   - The products err by less than 1/2 each: 11.
//   - A sum of s products has a unit in the last place of at most 8, 4, 2 or 1 when s is below 32, 16, 8 or 4. At most
//     22 − t sums have more than t products, so the 21 sums err by less than 7·8 + 8·4 + 4·2 + 2·1 = 98.
//   - Converting the sum to an integer truncates: 1.
//   - The estimate leaves out the carry and the half that rounds the column's limb, which are within ±23·2^22
//     and 2^23: 7.
// That is less than 117 in all. For 22 bits, the products are a quarter of those that multiply_float.wgsl allows.
//
// The host defines BALANCED_BITS, BALANCED_MODULUS, BALANCED_ONE, BALANCED_INVERSE = −1/p mod 2^BALANCED_BITS, and
// PLACE_INVERSE = 1/2^BALANCED_BITS mod p, within ±p/2.

const BALANCED_LIMBS = 22 * LIMBS / BALANCED_BITS;
const LAST_LIMB = BALANCED_LIMBS - 1;
const_assert LIMBS <= 18 && (BALANCED_BITS == 22 || (BALANCED_BITS == 24 && LIMBS == 12));

// Limbs in two's complement. Sums and differences go limb by limb, and are then no longer balanced.
alias Limbs = array<u32, BALANCED_LIMBS>;

const SPARE_BITS = 32u - BALANCED_BITS;
const BALANCED_MASK = (1u << BALANCED_BITS) - 1u;
const HALF_LIMB = 1u << (BALANCED_BITS - 1u);
const BALANCED_SCALE = 1.0 / f32(1u << BALANCED_BITS);

fn high_part(word: u32) -> u32 {
    return u32(i32(word) >> BALANCED_BITS);
}

// They are not balanced yet.
fn limbs_of(stored: Stored) -> Limbs {
    let words = to_words(stored);
    var limbs = Limbs();
    // @unroll
    for (var i = 0; i < BALANCED_LIMBS; i++) {
        // @unroll
        for (var w = BALANCED_BITS * i / 32; w < min((BALANCED_BITS * (i + 1) - 1) / 32 + 1, WORDS); w++) {
            limbs[i] |= shifted(words[w], 32 * w - BALANCED_BITS * i) & BALANCED_MASK;
        }
    }
    return limbs;
}

// The limbs' low bits side by side.
fn packed(a: Limbs) -> Stored {
    var words = Words();
    // @unroll
    for (var i = 0; i < BALANCED_LIMBS; i++) {
        // @unroll
        for (var w = BALANCED_BITS * i / 32; w < min((BALANCED_BITS * (i + 1) - 1) / 32 + 1, WORDS); w++) {
            words[w] |= shifted(a[i] & BALANCED_MASK, BALANCED_BITS * i - 32 * w);
        }
    }
    return from_words(words);
}

// A packed product, if its top limb did not lose bits.
fn signed_limbs_of(stored: Stored) -> Limbs {
    var limbs = limbs_of(stored);
    // @unroll
    for (var i = 0; i < BALANCED_LIMBS; i++) {
        limbs[i] = u32(extractBits(i32(limbs[i]), 0u, min(u32(BALANCED_BITS), 32u * WORDS - BALANCED_BITS * i)));
    }
    return limbs;
}

// Takes an element below 127·R.
fn limbs_of_element(element: Element) -> Limbs {
    var limbs = Limbs();
    // @unroll
    for (var i = 0; i < BALANCED_LIMBS; i++) {
        // @unroll
        for (var j = BALANCED_BITS * i / 22; j < (BALANCED_BITS * (i + 1) - 1) / 22 + 1; j++) {
            limbs[i] |= shifted(element[j], 22 * j - BALANCED_BITS * i) & BALANCED_MASK;
        }
    }
    return limbs;
}

// a + factor·b.
fn plus_multiple(a: Limbs, factor: i32, b: Limbs) -> Limbs {
    var sum = Limbs();
    // @unroll
    for (var i = 0; i < BALANCED_LIMBS; i++) {
        sum[i] = a[i] + u32(factor) * b[i];
    }
    return sum;
}

fn negated_if(a: Limbs, is_negated: bool) -> Limbs {
    let ones = 0u - u32(is_negated);
    var limbs = Limbs();
    // @unroll
    for (var i = 0; i < BALANCED_LIMBS; i++) {
        limbs[i] = select(a[i] * (ones | 1u), (a[i] ^ ones) - ones, NARROW == 1);
    }
    return limbs;
}

// Takes limbs within ±4·2^BALANCED_BITS. Each passes its excess to the next.
fn balanced(a: Limbs) -> Limbs {
    var limbs = a;
    // @unroll
    for (var i = 0; i < LAST_LIMB; i++) {
        let excess = high_part(limbs[i] + HALF_LIMB);
        limbs[i] -= excess << BALANCED_BITS;
        limbs[i + 1] += excess;
    }
    return limbs;
}

// Narrow products (see narrow.wgsl) take each limb plus this, which is not negative. Modulo 2^32, the product of two such
// operands is then that of the limbs, plus the operands' sum times the offset.
const OPERAND_OFFSET = 0x800000u * NARROW;

fn operand(limb: u32) -> u32 {
    return narrow(limb + OPERAND_OFFSET);
}

fn operands(a: Limbs) -> Limbs {
    var limbs = a;
    // @unroll
    for (var i = 0; i < BALANCED_LIMBS * NARROW; i++) {
        limbs[i] = operand(a[i]);
    }
    return limbs;
}

// Half a limb is added to a column, so that its carry is rounded and its limb is balanced. Narrow products add it first, with
// the offsets' constant. Others add it once the limb is taken, which makes a large MSM about 3% faster on an H100.
const EARLY_HALF = HALF_LIMB * NARROW;

// Takes a column's low bits, with EARLY_HALF added.
fn limb_of_column(low: u32) -> u32 {
    return select(u32(extractBits(i32(low), 0u, u32(BALANCED_BITS))), (low & BALANCED_MASK) - HALF_LIMB, NARROW == 1);
}

// a·b/ρ mod p, within ±(|a·b|/ρ + 0.76·p). The factors are balanced, and so is the product.
//
// A column of the low half is cleared by moving its limb up one place, times PLACE_INVERSE. That takes one product less
// than Montgomery's step, and all such moves add less than 0.26·p. The last column takes Montgomery's, which adds p/2.
fn balanced_product(a: Limbs, b: Limbs) -> Limbs {
    var a_scaled = array<f32, BALANCED_LIMBS>();
    var b_float = array<f32, BALANCED_LIMBS>();
    // @unroll
    for (var i = 0; i < BALANCED_LIMBS; i++) {
        a_scaled[i] = f32(i32(a[i])) * BALANCED_SCALE;
        b_float[i] = f32(i32(b[i]));
    }

    let a_operands = operands(a);
    let b_operands = operands(b);
    let inverse_operands = operands(PLACE_INVERSE);
    let modulus_operands = operands(BALANCED_MODULUS);

    // The limbs that are moved, and last the multiple of p.
    var m = Limbs();
    var m_operands = Limbs();
    var m_float = array<f32, BALANCED_LIMBS>();
    var product = Limbs();
    var carry = 0u;
    // Minus the sum of the operands in a column's products, which takes the offsets' part off again. Each enters it at
    // one column, and leaves at a later one. The constants are apart, so that a compiler can add them up.
    var operand_sum = 0u;
    var constant_sum = 0u;
    var entered = Limbs();
    // @unroll
    for (var k = 0; k < 2 * BALANCED_LIMBS - 1; k++) {
        // @unroll
        for (var i = k; i < min(k + 1, BALANCED_LIMBS * NARROW); i++) {
            entered[i] += a_operands[i] + b_operands[i];
            operand_sum -= entered[i];
        }
        // @unroll
        for (var i = max(0, k - BALANCED_LIMBS); i < (k - LAST_LIMB) * NARROW; i++) {
            operand_sum += entered[i];
            constant_sum += inverse_operands[i] + modulus_operands[i] - modulus_operands[i + 1];
        }
        var low = OPERAND_OFFSET * operand_sum + (OPERAND_OFFSET * constant_sum + EARLY_HALF * u32(k != LAST_LIMB));
        var high = 0f;
        // @unroll
        for (var i = max(0, k - LAST_LIMB); i < min(k + 1, BALANCED_LIMBS); i++) {
            low += a_operands[i] * b_operands[k - i];
            high = fma(a_scaled[i], b_float[k - i], high);
        }
        // @unroll
        for (var i = max(0, k - BALANCED_LIMBS); i < min(k, LAST_LIMB); i++) {
            low += m_operands[i] * inverse_operands[k - 1 - i];
            high = fma(m_float[i], f32(i32(PLACE_INVERSE[k - 1 - i])) * BALANCED_SCALE, high);
        }
        // @unroll
        for (var i = max(1, k - LAST_LIMB); i < k - LAST_LIMB + 1; i++) {
            low += m_operands[LAST_LIMB] * modulus_operands[i];
            high = fma(m_float[LAST_LIMB], f32(i32(BALANCED_MODULUS[i])) * BALANCED_SCALE, high);
        }
        low += carry;
        // Each column takes one of these three: it gives a limb to move, the multiple of p, or a limb of the product.
        // @unroll
        for (var i = k; i < min(k + 1, LAST_LIMB); i++) {
            m[i] = limb_of_column(low);
            m_operands[i] = m[i] + OPERAND_OFFSET;
            m_float[i] = f32(i32(m[i]));
            entered[i + 1] = m_operands[i];
            constant_sum -= inverse_operands[i];
        }
        // @unroll
        for (var i = max(k, LAST_LIMB); i < min(k + 1, BALANCED_LIMBS); i++) {
            m[i] = u32(i32((narrow(low) * BALANCED_INVERSE) << SPARE_BITS) >> SPARE_BITS);
            m_operands[i] = operand(m[i]);
            m_float[i] = f32(i32(m[i]));
            low += m[i] * BALANCED_MODULUS[0];
            high = fma(m_float[i], f32(i32(BALANCED_MODULUS[0])) * BALANCED_SCALE, high);
            operand_sum -= m_operands[i];
            constant_sum -= inverse_operands[i] + modulus_operands[0];
        }
        // @unroll
        for (var i = max(0, k - BALANCED_LIMBS); i < k - LAST_LIMB; i++) {
            product[i] = limb_of_column(low);
        }
        low += (HALF_LIMB - EARLY_HALF) * u32(k != LAST_LIMB);
        let estimate = u32(i32(high));
        carry = estimate + high_part(low - (estimate << BALANCED_BITS));
    }
    product[LAST_LIMB] = carry;
    return product;
}

// Limbs that are not negative, but for the top one.
fn carried(a: Limbs) -> Limbs {
    var limbs = a;
    // @unroll
    for (var i = 0; i < LAST_LIMB; i++) {
        limbs[i + 1] += high_part(limbs[i]);
        limbs[i] &= BALANCED_MASK;
    }
    return limbs;
}

// The top limb and 8 more bits, which is less than 2 from the whole number's worth.
fn top_bits(a: Limbs) -> u32 {
    return (a[LAST_LIMB] << 8u) + u32(i32(a[BALANCED_LIMBS - 2]) >> (BALANCED_BITS - 8u));
}

// Takes a value within ±3·p, with limbs within ±4·2^BALANCED_BITS.
fn canonical(a: Limbs) -> Stored {
    // p's top bits are at least 256. So this is never above ⌊a/p⌋, and only below it for a residue under p/5.
    let modulus_top = top_bits(BALANCED_MODULUS);
    let quotient = (top_bits(a) + 4u * modulus_top - 10u) / (modulus_top + 2u) - 4u;
    // Both operands of this product with p are positive, and so can be narrow.
    let modulus = carried(BALANCED_MODULUS);
    var residue = carried(plus_multiple(plus_multiple(a, -4, modulus), i32(narrow(4u - quotient)), modulus));
    if top_bits(residue) + 2u >= modulus_top {
        let less = carried(plus_multiple(residue, -1, BALANCED_MODULUS));
        if i32(less[LAST_LIMB]) >= 0 {
            residue = less;
        }
    }
    return packed(residue);
}
