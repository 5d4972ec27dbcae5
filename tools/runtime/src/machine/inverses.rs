//! The inverses of values near zero, each computed once. circomlib tests two values for equality by inverting their difference,
//! and a circuit that parses text does so for a few hundred differences of bytes, thousands of times each.

use super::Global;
use crate::field::{Element, Field, Operator};

const COUNT: usize = 1024;

/// By the value plus half of the count. Zero stands for an inverse that has not been computed.
static INVERSES: [Global<Element>; COUNT] = [const { Global::new(Element::from_i32(0)) }; COUNT];

#[inline(never)]
pub fn inverse(field: &Field, value: &Element) -> Element {
    let compute = || field.apply(Operator::Invert, value, value).unwrap();
    let place = usize::try_from(value.small.wrapping_add(COUNT as i64 / 2));
    let Some(known) = place.ok().and_then(|place| INVERSES.get(place)) else { return compute() };
    if known.get().small == 0 {
        known.set(compute());
    }
    known.get()
}
