//! The bases in a packed key.
//!
//! A piece's layout has a bit for each point, which is set unless the point is infinity. Its numbers are the x of each
//! such point, as a `.zkey` stores it. Both curves leave the top bit of x free, and that holds the sign of y.

use super::Items;
use crate::error::Result;

/// In the last byte of x.
const SIGN_BIT: u8 = 0x80;

/// Consecutive points, of which only the finite ones are listed.
pub struct PackedPoints<'a> {
    /// With those at infinity.
    pub count: u32,
    /// The index of each finite point, in ascending order.
    pub places: Vec<u32>,
    /// For each of those, its x with the sign of its y.
    pub signed_xs: &'a [u8],
}

impl<'a> PackedPoints<'a> {
    /// `point_bytes` is the size of a whole point.
    pub fn read(Items { count, piece }: &Items<'a>, point_bytes: u64) -> Result<Self> {
        let length = count.div_ceil(8) as usize;
        let bitmap = piece.layout(length)?;
        if bitmap.len() != length {
            return Err(piece.malformed(format_args!("a bitmap of {} bytes; expected {length}", bitmap.len())));
        }
        let mut places = Vec::with_capacity(*count as usize);
        for place in 0..*count {
            if bitmap[place as usize / 8] >> (place % 8) & 1 == 1 {
                places.push(place);
            }
        }
        piece.check_numbers(places.len(), point_bytes as usize / 2)?;
        Ok(Self { count: *count, places, signed_xs: piece.numbers })
    }
}

/// Adds a finite point's signed x to a list. Takes the point as a `.zkey` stores it, with each element below p.
///
/// The sign is the lowest bit of y's first element that is not zero. Since p is odd, −y has the other sign.
pub fn push_signed_x(signed_xs: &mut Vec<u8>, point: &[u8], element_bytes: usize) {
    let (x, y) = point.split_at(point.len() / 2);
    let is_odd = y.chunks(element_bytes).find(|part| part.iter().any(|&byte| byte != 0)).is_some_and(|y| y[0] & 1 == 1);
    signed_xs.extend_from_slice(x);
    *signed_xs.last_mut().expect("x has bytes") |= if is_odd { SIGN_BIT } else { 0 };
}
