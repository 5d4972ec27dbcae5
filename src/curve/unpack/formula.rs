//! The formulas that take a packed x to a whole point, as steps for the machine in `shaders/curve/unpack.wgsl`.
//!
//! Both curves have p = 3 mod 4, and no point with y = 0. For any t ≠ 0, let w = t^((p − 3)/4) and c = w·t. Then w·c is 1 if
//! t is a square and −1 if not, and c is a square root of t or of −t in the same way. So one exponentiation gives a root,
//! the inverse of that root, and whether t is a square.
//!
//! In G1, y is the root c of a = x³ + b.
//!
//! In G2, a = a₀ + a₁·i, where i² = −1. Let n be a root of the norm a₀² + a₁², and take w and c for t = (a₀ + n)/2. With
//! d = a₁·w/2, y is c + d·i if t is a square, and i times that if it is not. That is two exponentiations in the base field.
//! It is a form of the complex method in Adj and Rodríguez-Henríquez, "Square root computation over even extension fields"
//! (2014), which takes three.

use num_bigint::BigUint;

use self::Operation::*;
use self::Slot::*;
use crate::curve::{Curve, CurveKey};
use crate::gpu::Prelude;

/// What a step does to the accumulator. Its operand is a [`Slot`], unless another is named here.
#[derive(Clone, Copy)]
enum Operation {
    Load,
    Store,
    Add,
    Multiply,
    /// As many times as the operand says.
    Square,
    /// Makes it the point's element whose index is the operand.
    Output,
    /// Sets it to 1 if its lowest bit is the packed sign, and otherwise to the slot.
    CompareSign,
    /// Sets it to the slot if it is zero. The kernel takes any operation that it has no name for as this one.
    ReplaceZero,
}

/// The machine's memory. Its constants come first, and then the parts of the packed x.
#[derive(Clone, Copy)]
enum Slot {
    /// The factors that take an element from a key's Montgomery form to the multiplier's, and back.
    FromStored,
    ToStored,
    Half,
    MinusOne,
    /// The constant b of G1's equation, and the two parts of G2's.
    B,
    B0,
    B1,
    X0,
    X1,
    A0,
    A1,
    T,
    U,
    V,
    /// The first of the odd powers of an exponentiation's base.
    Powers,
}

/// An exponentiation multiplies once for up to so many bits of its exponent.
const WINDOW_BITS: u64 = 4;
const ODD_POWERS: u8 = 1 << (WINDOW_BITS - 1);
/// An operand has five bits.
const MOST_SQUARINGS: u64 = 31;

/// Adds the machine's constants to a prelude for the base field of these two groups.
pub(super) fn with_machine(prelude: Prelude, [g1, g2]: &[CurveKey; 2]) -> Prelude {
    let (prime, modulus) = (&g1.base, &g1.base.modulus);
    let [radix, _] = &prime.kernel_radix;
    let factors = [prime.mul(radix, &prime.stored_radix[1]), prime.mul(&prime.stored_radix[0], &prime.kernel_radix[1])];
    let constants = [&factors[..], &[(modulus + 1u32) >> 1u32, modulus - 1u32], &(g1.record.b)(), &(g2.record.b)()];
    let element = |value: &BigUint| format!("array({})", Prelude::literals(&prime.kernel_limbs(value)));
    let constants: Vec<String> = constants.concat().iter().map(element).collect();
    let operations = ["LOAD", "STORE", "ADD", "MULTIPLY", "SQUARE", "OUTPUT", "COMPARE_SIGN"];
    (0..)
        .zip(operations)
        .fold(prelude, |prelude, (code, name)| prelude.constant(name, code))
        .constant("CONSTANT_COUNT", X0 as u32)
        .constant("SLOTS", u32::from(Powers as u8 + ODD_POWERS))
        .line(format_args!("const CONSTANTS = array({});", constants.join(", ")))
}

/// Steps that output a point's elements, and leave zero in the accumulator just if its x is that of a point. They fit in the
/// smallest binding that a context accepts.
#[derive(Default)]
pub(super) struct Formula {
    pub(super) steps: Vec<u8>,
    /// The count of products in the base field that they take.
    pub(super) products: u64,
}

impl Formula {
    pub(super) fn of(curve: &Curve) -> Self {
        let (mut formula, exponent) = (Self::default(), (curve.base.modulus() - 3u32) >> 2u32);
        for (part, x) in (0..curve.degree as u8).zip([X0, X1]) {
            formula.steps(&[(Load, x), (Multiply, FromStored), (Store, x)]).push(Output, part);
        }
        if curve.degree == 1 {
            formula.y_in_g1(&exponent)
        } else {
            formula.y_in_g2(&exponent)
        }
        formula
    }

    fn y_in_g1(&mut self, exponent: &BigUint) {
        self.steps(&[(Multiply, X0), (Multiply, X0), (Add, B), (Store, A0)]);
        self.raise(exponent).steps(&[(Multiply, A0), (Store, T)]);
        self.steps(&[(Multiply, ToStored), (CompareSign, MinusOne), (Multiply, T)]).push(Output, 1);
        // a − y².
        self.push(Square, 1).steps(&[(Multiply, MinusOne), (Add, A0)]);
    }

    fn y_in_g2(&mut self, exponent: &BigUint) {
        // a₀ = x₀·(x₀² − 3·x₁²) + b₀, and a₁ = x₁·(3·x₀² − x₁²) + b₁.
        self.steps(&[(Multiply, X1), (Multiply, MinusOne), (Store, U), (Load, X0), (Multiply, X0), (Store, T)]);
        self.steps(&[(Add, U), (Add, U), (Add, U), (Multiply, X0), (Add, B0), (Store, A0)]);
        self.steps(&[(Load, U), (Add, T), (Add, T), (Add, T), (Multiply, X1), (Add, B1), (Store, A1)]);

        // The norm, n and t. If a₁ = 0 then n = ±a₀, and t must be a₀ whichever it is.
        self.steps(&[(Multiply, A1), (Store, T), (Load, A0), (Multiply, A0), (Add, T), (Store, T)]);
        self.raise(exponent).steps(&[(Multiply, T), (Add, A0), (Multiply, Half), (ReplaceZero, A0), (Store, T)]);

        // x has been output, so its slots are free for c and d.
        let (c, d) = (X0, X1);
        self.raise(exponent).steps(&[(Store, U), (Multiply, A1), (Multiply, Half), (Store, d)]);
        self.steps(&[(Load, U), (Multiply, T), (Store, c)]);

        // With no branch: V is 1 if t is a square and 0 if not, and y = (c + d·i)·(V + (1 − V)·i).
        let (y0, y1) = (T, U);
        self.steps(&[(Multiply, U), (Multiply, Half), (Add, Half), (Store, V)]);
        self.steps(&[(Load, d), (Multiply, MinusOne), (Store, y0)]);
        self.steps(&[(Load, c), (Add, d), (Multiply, V), (Add, y0), (Store, y0)]);
        self.steps(&[(Load, c), (Multiply, MinusOne), (Add, d), (Multiply, V), (Add, c), (Store, y1)]);

        // The sign is that of y₀, or of y₁ if y₀ is zero.
        self.steps(&[(Load, y0), (ReplaceZero, y1), (Multiply, ToStored), (CompareSign, MinusOne), (Store, V)]);
        self.steps(&[(Multiply, y1)]).push(Output, 3).push(Square, 1).steps(&[(Store, y1)]);
        self.steps(&[(Load, V), (Multiply, y0)]).push(Output, 2);
        // a₀ − y₀² + y₁². The other part of a − y² is zero for any x.
        self.push(Square, 1).steps(&[(Multiply, MinusOne), (Add, y1), (Add, A0)]);
    }

    /// Raises the accumulator to a power, by sliding windows. Each window of the exponent starts and ends with a 1.
    fn raise(&mut self, exponent: &BigUint) -> &mut Self {
        // The last power's slot holds the base's square until that power is due.
        let (first, last) = (Powers as u8, Powers as u8 + ODD_POWERS - 1);
        self.push(Store, first).push(Square, 1).push(Store, last);
        for slot in first + 1..=last {
            self.push(Multiply, if slot == first + 1 { first } else { last }).push(Store, slot);
        }

        let mut bits_left = exponent.bits();
        while let Some(top) = (0..bits_left).rfind(|&bit| exponent.bit(bit)) {
            let lowest = ((top + 1).saturating_sub(WINDOW_BITS)..top).find(|&bit| exponent.bit(bit)).unwrap_or(top);
            let window = (lowest..=top).rev().fold(0, |window, bit| 2 * window + u8::from(exponent.bit(bit)));
            if bits_left == exponent.bits() {
                self.push(Load, first + window / 2);
            } else {
                self.square(bits_left - lowest).push(Multiply, first + window / 2);
            }
            bits_left = lowest;
        }
        self.square(bits_left)
    }

    fn square(&mut self, count: u64) -> &mut Self {
        for done in (0..count).step_by(MOST_SQUARINGS as usize) {
            self.push(Square, MOST_SQUARINGS.min(count - done) as u8);
        }
        self
    }

    fn steps(&mut self, steps: &[(Operation, Slot)]) -> &mut Self {
        steps.iter().fold(self, |formula, &(operation, slot)| formula.push(operation, slot as u8))
    }

    fn push(&mut self, operation: Operation, operand: u8) -> &mut Self {
        self.steps.push(operand << 3 | operation as u8);
        self.products += match operation {
            Multiply => 1,
            Square => operand.into(),
            _ => 0,
        };
        self
    }
}
