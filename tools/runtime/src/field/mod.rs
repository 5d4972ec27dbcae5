//! circom's operators, on a prime field of up to 255 bits.
//!
//! Most of a circuit's values are bits, bytes or short sums of them. So an element that is near zero is kept as a machine
//! integer, and any other as its plain residue. Nothing is in Montgomery form, so comparisons, shifts and the witness need no
//! conversion.

mod multiply;
mod small;
#[cfg(test)]
mod tests;

use bytemuck::{Contiguous, Pod, Zeroable};
pub use ruint::aliases::U256;

use multiply::Multiplier;

/// The integers of a smaller magnitude than this are *small*. The sum of two cannot overflow 64 bits.
const SMALL_LIMIT: i64 = 1 << 62;
const WIDE: i64 = i64::MIN;

/// An element of the field. One that can be small always is.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Element {
    /// The value, or [`WIDE`].
    pub(crate) small: i64,
    /// The residue if `small` is [`WIDE`], and otherwise anything.
    pub(crate) wide: U256,
}

impl Element {
    pub const fn from_i32(value: i32) -> Self {
        Self { small: value as i64, wide: U256::ZERO }
    }

    /// The value as a signed integer, if it is small.
    pub fn as_small(&self) -> Option<i64> {
        (self.small != WIDE).then_some(self.small)
    }
}

/// circom's other operators follow from these. A *signed* value counts the residues above half of the prime as negative.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Contiguous)]
#[repr(u32)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    /// Of the first operand alone. Zero gives zero.
    Invert,
    Power,
    /// The integer quotient of the residues.
    Quotient,
    Remainder,
    /// Bits beyond the prime's length are dropped. A negative count shifts the other way.
    ShiftLeft,
    ShiftRight,
    /// The lowest bit of `ShiftRight`.
    Bit,
    And,
    Or,
    Xor,
    Equal,
    NotEqual,
    /// Of the signed values.
    Less,
    LessOrEqual,
    LogicalAnd,
    LogicalOr,
    /// The low 32 bits of the first operand's signed value, as an `i32`. circom makes an index in this way.
    ToIndex,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Field {
    prime: U256,
    multiplier: Multiplier,
}

impl Field {
    /// The prime must have 254 or 255 bits.
    pub fn new(prime: U256) -> Self {
        assert!((254..=255).contains(&prime.bit_len()));
        Self { prime, multiplier: Multiplier::new(prime) }
    }

    pub fn prime(&self) -> U256 {
        self.prime
    }

    /// The largest integer that has no more bits than the prime.
    pub fn mask(&self) -> U256 {
        U256::MAX >> self.prime.leading_zeros()
    }

    /// Takes an integer below twice the prime.
    #[inline(always)]
    pub fn reduce(&self, value: U256) -> Element {
        let (lowered, is_below) = value.overflowing_sub(self.prime);
        self.element(if is_below { value } else { lowered })
    }

    /// Takes an integer below the prime.
    #[inline(always)]
    pub fn element(&self, residue: U256) -> Element {
        let (limbs, prime) = (residue.as_limbs(), self.prime.as_limbs());
        let mut small = WIDE;
        if limbs[1] | limbs[2] | limbs[3] == 0 && limbs[0] < SMALL_LIMIT as u64 {
            small = limbs[0] as i64;
        } else if limbs[3] == prime[3] {
            let [low, high @ ..] = (self.prime - residue).into_limbs();
            if high == [0; 3] && low < SMALL_LIMIT as u64 {
                small = -(low as i64);
            }
        }
        Element { small, wide: residue }
    }

    #[inline(always)]
    pub fn residue(&self, element: &Element) -> U256 {
        let magnitude = U256::from_limbs([element.small.unsigned_abs(), 0, 0, 0]);
        match element.small {
            WIDE => element.wide,
            0.. => magnitude,
            _ => self.prime - magnitude,
        }
    }

    /// Gives nothing for an integer division by zero.
    pub fn apply(&self, operator: Operator, a: &Element, b: &Element) -> Option<Element> {
        match operator.on_small(a.small, b.small) {
            Some(small) => Some(Element { small, wide: U256::ZERO }),
            None => self.on_residues(operator, a, b),
        }
    }

    // A browser optimises a function whole, and takes a millisecond for each kilobyte of it. So each of the large ones is kept
    // apart, and one that is seldom used does not delay the rest.

    #[inline(never)]
    pub(crate) fn add(&self, a: &Element, b: &Element) -> Element {
        self.reduce(self.residue(a) + self.residue(b))
    }

    #[inline(never)]
    pub(crate) fn subtract(&self, a: &Element, b: &Element) -> Element {
        let (difference, is_negative) = self.residue(a).overflowing_sub(self.residue(b));
        self.element(if is_negative { difference + self.prime } else { difference })
    }

    /// a·b + c.
    #[inline(always)]
    pub(crate) fn multiply_add(&self, a: &Element, b: &Element, c: &Element) -> Element {
        let (a, b) = if Multiplier::is_short(a.small) { (b, a) } else { (a, b) };
        match b.small {
            0 => *c,
            1 => self.add(a, c),
            short if Multiplier::is_short(short) => {
                self.add(&self.element(self.multiplier.scale(&self.residue(a), short)), c)
            }
            _ => self.multiply_add_long(a, b, c),
        }
    }

    #[inline(never)]
    fn multiply_add_long(&self, a: &Element, b: &Element, c: &Element) -> Element {
        self.element(self.multiplier.multiply_add(&self.residue(a), &self.residue(b), &self.residue(c)))
    }

    #[inline(always)]
    pub(crate) fn multiply(&self, a: &Element, b: &Element) -> Element {
        self.multiply_add(a, b, &Element::from_i32(0))
    }

    #[inline(never)]
    fn invert(&self, residue: U256) -> U256 {
        residue.inv_mod(self.prime).unwrap_or_default()
    }

    #[inline(never)]
    fn on_residues(&self, operator: Operator, first: &Element, second: &Element) -> Option<Element> {
        let (a, b) = (self.residue(first), self.residue(second));
        let is_less = |a: U256, b: U256| (!self.is_negative(a), a) < (!self.is_negative(b), b);
        let result = match operator {
            Operator::Add => return Some(self.add(first, second)),
            Operator::Subtract => return Some(self.subtract(first, second)),
            Operator::Multiply => return Some(self.multiply(first, second)),
            Operator::Power => return Some(self.power(first, b)),
            Operator::ToIndex => {
                let signed = if self.is_negative(a) { a - self.prime } else { a };
                return Some(Element::from_i32(signed.as_limbs()[0] as i32));
            }
            Operator::Invert => self.invert(a),
            Operator::Quotient => a.checked_div(b)?,
            Operator::Remainder => a.checked_rem(b)?,
            Operator::ShiftLeft => self.shift(a, b, true),
            Operator::ShiftRight => self.shift(a, b, false),
            Operator::Bit => self.shift(a, b, false) & U256::ONE,
            Operator::And => a & b,
            Operator::Or => a | b,
            Operator::Xor => a ^ b,
            Operator::Equal => U256::from(a == b),
            Operator::NotEqual => U256::from(a != b),
            Operator::Less => U256::from(is_less(a, b)),
            Operator::LessOrEqual => U256::from(!is_less(b, a)),
            Operator::LogicalAnd => U256::from(!a.is_zero() && !b.is_zero()),
            Operator::LogicalOr => U256::from(!a.is_zero() || !b.is_zero()),
        };
        Some(self.reduce(result))
    }

    #[inline(always)]
    fn is_negative(&self, residue: U256) -> bool {
        residue > self.prime >> 1
    }

    #[inline(never)]
    fn shift(&self, value: U256, count: U256, is_left: bool) -> U256 {
        let (count, is_left) = if self.is_negative(count) { (self.prime - count, !is_left) } else { (count, is_left) };
        let count: usize = count.saturating_to();
        if is_left {
            self.residue(&self.reduce((value << count.min(256)) & self.mask()))
        } else {
            value >> count.min(256)
        }
    }

    #[inline(never)]
    fn power(&self, base: &Element, exponent: U256) -> Element {
        (0..exponent.bit_len()).rev().fold(Element::from_i32(1), |power, place| {
            let square = self.multiply(&power, &power);
            if exponent.bit(place) { self.multiply(&square, base) } else { square }
        })
    }
}
