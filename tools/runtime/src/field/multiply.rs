//! Modular multiplication of plain residues.
//!
//! Wasm has no carry flag and no high half of a product, so the work is on nine limbs of 29 bits. Nine products of limbs then
//! add up in 64 bits with no carries. There are three steps:
//!
//! 1. Schoolbook multiplication gives 18 limbs. A term to add goes into the low ones, and so needs no reduction of its own.
//! 2. Each of the high nine is multiplied by the residue of its weight, from a table, and added to the low nine. The sum is
//!    below 2^266 + 9·2^29·p, which is less than 2^33·p.
//! 3. Floats estimate the sum's quotient by p, and that multiple of p is subtracted.
//!
//! That takes 171 products of limbs, as Montgomery's method does, and needs no conversion before or after.

use core::array::from_fn;

use bytemuck::{Pod, Zeroable};
use ruint::aliases::U256;

const LIMBS: usize = 9;
const LIMB_BITS: usize = 29;
const LIMB_MASK: u64 = (1 << LIMB_BITS) - 1;

/// The estimate of a quotient is off by less than 2^-15. The columns that it leaves out are below 2^237 together, against a
/// prime above 2^253, and a few roundings move a value below 2^33 by 2^-20 each. So with this taken off it is never too large,
/// and it is one too small in about one case in 4,096.
const ESTIMATE_MARGIN: f64 = 1.0 / 4096.0;

type Limbs = [u64; LIMBS];

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Multiplier {
    prime: U256,
    prime_limbs: Limbs,
    /// Row i is 2^(29·(9 + i)) modulo the prime.
    weights: [Limbs; LIMBS],
    /// The weight of the second highest limb, divided by the prime.
    reciprocal: f64,
}

/// Repeats a statement for each limb. LLVM does not unroll a loop this large for wasm, and would leave the limbs in memory.
macro_rules! for_each_limb {
    ($index:ident => $body:expr) => {
        for_each_limb!($index => $body; 0 1 2 3 4 5 6 7 8)
    };
    ($index:ident => $body:expr; $($value:literal)*) => {
        $({
            let $index: usize = $value;
            $body;
        })*
    };
}

impl Multiplier {
    pub fn new(prime: U256) -> Self {
        let weight = |limb: usize| U256::from(2).pow_mod(U256::from(LIMB_BITS * limb), prime);
        let leading: u128 = (prime >> (LIMB_BITS * (LIMBS - 4))).to();
        Self {
            prime,
            prime_limbs: split(&prime),
            weights: from_fn(|row| split(&weight(LIMBS + row))),
            reciprocal: (1u64 << (2 * LIMB_BITS)) as f64 / leading as f64,
        }
    }

    /// a·b + c. The operands and the result are below the prime.
    #[inline(always)]
    pub fn multiply_add(&self, a: &U256, b: &U256, c: &U256) -> U256 {
        let (a, b, c) = (split(a), split(b), split(c));
        let mut columns = [0; 2 * LIMBS];
        for_each_limb!(i => columns[i] = c[i]);
        for_each_limb!(i => for_each_limb!(j => columns[i + j] += a[i] * b[j]));

        let mut low: Limbs = from_fn(|place| columns[place]);
        let mut column = low[LIMBS - 1];
        low[LIMBS - 1] &= LIMB_MASK;
        for_each_limb!(i => {
            column = columns[LIMBS + i] + (column >> LIMB_BITS);
            for_each_limb!(j => low[j] += (column & LIMB_MASK) * self.weights[i][j]);
        });
        self.reduce(low)
    }

    /// Whether an integer's magnitude fits one limb.
    pub fn is_short(integer: i64) -> bool {
        integer.unsigned_abs() <= LIMB_MASK
    }

    /// The product with a short integer, which needs only the last step.
    #[inline(never)]
    pub fn scale(&self, value: &U256, factor: i64) -> U256 {
        let mut columns = split(&if factor < 0 { self.prime - value } else { *value });
        for_each_limb!(i => columns[i] *= factor.unsigned_abs());
        self.reduce(columns)
    }

    #[inline(always)]
    fn reduce(&self, mut low: Limbs) -> U256 {
        let leading = low[LIMBS - 1] as i64 as f64 * (1 << LIMB_BITS) as f64 + low[LIMBS - 2] as i64 as f64;
        let quotient = (leading * self.reciprocal - ESTIMATE_MARGIN) as i64;
        let mut column = 0;
        for_each_limb!(j => {
            column = low[j] as i64 - quotient * self.prime_limbs[j] as i64 + (column >> LIMB_BITS);
            low[j] = column as u64 & LIMB_MASK;
        });

        let product = join(&low);
        if product < self.prime { product } else { product - self.prime }
    }
}

#[inline(always)]
fn split(value: &U256) -> Limbs {
    let (words, mut limbs) = (value.as_limbs(), [0; LIMBS]);
    for_each_limb!(i => {
        let (word, shift) = (LIMB_BITS * i / 64, LIMB_BITS * i % 64);
        let next = words.get(word + 1).filter(|_| shift + LIMB_BITS > 64);
        limbs[i] = (words[word] >> shift | next.map_or(0, |next| next << (64 - shift))) & LIMB_MASK;
    });
    limbs
}

#[inline(always)]
fn join(limbs: &Limbs) -> U256 {
    let mut words = [0; 4];
    for_each_limb!(i => {
        let (word, shift) = (LIMB_BITS * i / 64, LIMB_BITS * i % 64);
        words[word] |= limbs[i] << shift;
        if let Some(next) = words.get_mut(word + 1).filter(|_| shift + LIMB_BITS > 64) {
            *next |= limbs[i] >> (64 - shift);
        }
    });
    U256::from_limbs(words)
}
