//! The operators on machine integers, for as long as operands and result are small.

use super::{Operator, SMALL_LIMIT, WIDE};

impl Operator {
    /// Takes the `small` fields of two elements. It gives nothing if the work needs their residues.
    #[inline(always)]
    pub(crate) fn on_small(self, a: i64, b: i64) -> Option<i64> {
        let if_small = |value: i64| (-SMALL_LIMIT < value && value < SMALL_LIMIT).then_some(value);
        // These work on residues, which equal the integers only if neither is negative or wide.
        let are_natural = a | b >= 0;
        let are_small = a != WIDE && b != WIDE;
        match self {
            Self::Add if are_small => if_small(a + b),
            Self::Subtract if are_small => if_small(a - b),
            Self::Multiply => product(a, b),
            Self::Invert if (-1..=1).contains(&a) => Some(a),
            Self::Quotient if are_natural => a.checked_div(b),
            Self::Remainder if are_natural => a.checked_rem(b),
            Self::ShiftLeft if are_natural && b < 62 => product(a, 1 << b),
            Self::ShiftRight if are_natural => Some(a >> b.min(63)),
            Self::Bit if are_natural => Some(a >> b.min(63) & 1),
            Self::And if are_natural => Some(a & b),
            Self::Or if are_natural => Some(a | b),
            Self::Xor if are_natural => Some(a ^ b),
            Self::Equal if a != WIDE || b != WIDE => Some((a == b).into()),
            Self::NotEqual if a != WIDE || b != WIDE => Some((a != b).into()),
            Self::Less if are_small => Some((a < b).into()),
            Self::LessOrEqual if are_small => Some((a <= b).into()),
            Self::LogicalAnd => Some((a != 0 && b != 0).into()),
            Self::LogicalOr => Some((a != 0 || b != 0).into()),
            Self::ToIndex if a != WIDE => Some((a as i32).into()),
            _ => None,
        }
    }
}

/// The product is small if the lengths of the two magnitudes add up to 62 bits or fewer. That of [`WIDE`] alone is 64.
#[inline(always)]
fn product(a: i64, b: i64) -> Option<i64> {
    (a.unsigned_abs().leading_zeros() + b.unsigned_abs().leading_zeros() >= 66).then(|| a * b)
}
