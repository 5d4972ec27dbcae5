//! Modular arithmetic for wasm, which has no carry flag and no high half of a product.
//!
//! A value is stored as `N` words of 64 bits, in Montgomery form with the radix R = 2^(64·N), as arkworks stores it. A
//! product first cuts its operands into *limbs* of 29 bits. A column of limbs' products then adds up in 64 bits, with no
//! carries: it has at most 3·14 products, each below 2^58.
//!
//! Each function serves every modulus of `N` words, so a wasm module has one copy for each size.

const LIMB_BITS: usize = 29;
const LIMB_MASK: u64 = (1 << LIMB_BITS) - 1;
/// For six words.
const MOST_LIMBS: usize = 14;

/// A value with fewer limbs has zeros in the rest.
type Limbs = [u64; MOST_LIMBS];

/// Repeats a statement for each index below a constant. A build for size would not unroll a loop, and the limbs would
/// then stay in memory.
macro_rules! unrolled {
    ($index:ident in 0..$end:expr => $body:expr) => {
        unrolled!($index, $end, $body; 0 1 2 3 4 5 6 7 8 9 10 11 12 13)
    };
    ($index:ident in 1..$end:expr => $body:expr) => {
        unrolled!($index, $end, $body; 1 2 3 4 5 6 7 8 9 10 11 12 13)
    };
    ($index:ident, $end:expr, $body:expr; $($value:literal)*) => {
        $(if const { $value < $end } {
            let $index: usize = $value;
            $body;
        })*
    };
}

/// An odd modulus p.
pub(super) struct Modulus<const N: usize> {
    words: [u64; N],
    limbs: Limbs,
    /// −1/p modulo 2^64.
    inverse: u64,
}

impl<const N: usize> Modulus<N> {
    const LIMBS: usize = (64 * N).div_ceil(LIMB_BITS);
    /// The limbs hold so many bits more than the words. One factor is shifted up by them, so that the reduction, which
    /// goes limb by limb, divides the product by R.
    const SPARE_BITS: usize = LIMB_BITS * Self::LIMBS - 64 * N;

    pub(super) const fn new(words: [u64; N], inverse: u64) -> Self {
        assert!(Self::LIMBS <= MOST_LIMBS);
        Self { words, limbs: Self::split(&words, 0), inverse }
    }

    /// Takes a and b below p, as every function here does.
    #[inline(never)]
    pub(super) fn add(&self, a: &mut [u64; N], b: &[u64; N]) {
        let carry = add_words(a, b, u64::MAX);
        self.subtract_once(a, carry);
    }

    #[inline(never)]
    pub(super) fn double(&self, a: &mut [u64; N]) {
        let mut carry = 0;
        unrolled!(word in 0..N => (a[word], carry) = (a[word] << 1 | carry, a[word] >> 63));
        self.subtract_once(a, carry);
    }

    #[inline(never)]
    pub(super) fn negate(&self, a: &mut [u64; N]) {
        let (mut difference, mut bits) = (self.words, 0);
        subtract_words(&mut difference, a);
        unrolled!(word in 0..N => bits |= a[word]);
        unrolled!(word in 0..N => a[word] = if bits == 0 { 0 } else { difference[word] });
    }

    #[inline(never)]
    pub(super) fn subtract(&self, a: &mut [u64; N], b: &[u64; N]) {
        let borrow = subtract_words(a, b);
        add_words(a, &self.words, borrow.wrapping_neg());
    }

    /// a·b/R modulo p. With no b, it squares a.
    #[inline(never)]
    pub(super) fn multiply(&self, a: &mut [u64; N], b: Option<&[u64; N]>) {
        *a = self.sum_of_products(&[Self::factors(a, b.unwrap_or(a))]);
    }

    /// (a₀·b₀ + a₁·b₁)/R modulo p, for a p below R/2.
    #[inline(never)]
    pub(super) fn sum_of_two_products(&self, a: [&[u64; N]; 2], b: [&[u64; N]; 2]) -> [u64; N] {
        self.sum_of_products(&[Self::factors(a[0], b[0]), Self::factors(a[1], b[1])])
    }

    #[inline(always)]
    fn factors(a: &[u64; N], b: &[u64; N]) -> [Limbs; 2] {
        [Self::split(a, Self::SPARE_BITS), Self::split(b, 0)]
    }

    /// The sum of each term's product over R, modulo p, with one reduction.
    ///
    /// This is Montgomery's method by columns. A loop over rows would save 3 KB, but was up to a fifth slower.
    #[inline(always)]
    fn sum_of_products<const TERMS: usize>(&self, terms: &[[Limbs; 2]; TERMS]) -> [u64; N] {
        // Each column of the low half gives a limb of the multiple of p that clears that half.
        let (mut multiple, mut carry) = ([0; MOST_LIMBS], 0);
        unrolled!(place in 0..Self::LIMBS => {
            let column = self.column(terms, &multiple, place) + carry;
            multiple[place] = column.wrapping_mul(self.inverse) & LIMB_MASK;
            carry = (column + multiple[place] * self.limbs[0]) >> LIMB_BITS;
        });

        let mut words = [0; N];
        unrolled!(place in 0..Self::LIMBS => {
            let column = self.column(terms, &multiple, Self::LIMBS + place) + carry;
            let (word, bit) = (LIMB_BITS * place / 64, LIMB_BITS * place % 64);
            words[word] |= (column & LIMB_MASK) << bit;
            if bit + LIMB_BITS > 64 && word + 1 < N {
                words[word + 1] |= (column & LIMB_MASK) >> (64 - bit);
            }
            carry = column >> if place + 1 < Self::LIMBS { LIMB_BITS } else { LIMB_BITS - Self::SPARE_BITS };
        });
        // The result is below TERMS·p²/R + p, and so below 2·p.
        self.subtract_once(&mut words, carry);
        words
    }

    /// One column of the terms' products, and of a multiple of p.
    #[inline(always)]
    fn column<const TERMS: usize>(&self, terms: &[[Limbs; 2]; TERMS], multiple: &Limbs, place: usize) -> u64 {
        let mut sum = 0;
        unrolled!(row in 0..Self::LIMBS => {
            let other = place.wrapping_sub(row);
            if other < Self::LIMBS {
                unrolled!(term in 0..TERMS => sum += terms[term][0][row] * terms[term][1][other]);
                sum += multiple[row] * self.limbs[other];
            }
        });
        sum
    }

    /// Reduces words + carry·R, which is below 2·p.
    #[inline(always)]
    fn subtract_once(&self, words: &mut [u64; N], carry: u64) {
        let mut difference = *words;
        let is_reduced = subtract_words(&mut difference, &self.words) > carry;
        unrolled!(word in 0..N => words[word] = if is_reduced { words[word] } else { difference[word] });
    }

    /// The limbs of a value times 2^shift, for a shift of up to `SPARE_BITS`.
    #[inline(always)]
    const fn split(words: &[u64; N], shift: usize) -> Limbs {
        let mut limbs = [0; MOST_LIMBS];
        limbs[0] = (words[0] << shift) & LIMB_MASK;
        unrolled!(place in 1..Self::LIMBS => {
            let start = LIMB_BITS * place - shift;
            let (word, bit) = (start / 64, start % 64);
            let spill = if bit + LIMB_BITS > 64 && word + 1 < N { words[word + 1] << (64 - bit) } else { 0 };
            limbs[place] = (words[word] >> bit | spill) & LIMB_MASK;
        });
        limbs
    }
}

/// Adds the bits of b that the mask has, and gives the carry.
#[inline(always)]
fn add_words<const N: usize>(a: &mut [u64; N], b: &[u64; N], mask: u64) -> u64 {
    let mut carry = 0;
    unrolled!(word in 0..N => {
        let sum = a[word].wrapping_add(b[word] & mask);
        let total = sum.wrapping_add(carry);
        carry = u64::from((sum < a[word]) | (total < sum));
        a[word] = total;
    });
    carry
}

/// Gives the borrow.
#[inline(always)]
fn subtract_words<const N: usize>(a: &mut [u64; N], b: &[u64; N]) -> u64 {
    let mut borrow = 0;
    unrolled!(word in 0..N => {
        let difference = a[word].wrapping_sub(b[word]);
        let total = difference.wrapping_sub(borrow);
        borrow = u64::from((a[word] < b[word]) | (difference < borrow));
        a[word] = total;
    });
    borrow
}
