//! Plain values, and their arithmetic on the host.

use num_bigint::BigUint;
use primeshade_host::{Result, ensure};

use super::{Arithmetic, Field};

/// A plain value: a `BigUint` in a prime field, or a `Vec<BigUint>` of an extension's coefficients, lowest first.
///
/// As an argument, a `BigUint` also stands for an element of an extension's base field.
pub trait Value: sealed::Sealed + Send + Sync {}

impl Value for BigUint {}
impl Value for Vec<BigUint> {}

mod sealed {
    use super::*;

    /// A value as it was given, which may not suit the field.
    #[derive(Clone, Debug)]
    pub enum Plain {
        Scalar(BigUint),
        Coefficients(Vec<BigUint>),
    }

    pub trait Sealed: Sized {
        fn to_plain(&self) -> Plain;
        fn from_element(element: Vec<BigUint>) -> Result<Self>;
    }

    impl Sealed for BigUint {
        fn to_plain(&self) -> Plain {
            Plain::Scalar(self.clone())
        }

        fn from_element(mut element: Vec<BigUint>) -> Result<Self> {
            let count = element.len();
            ensure!(
                count == 1,
                InvalidInput,
                "the result has {count} coefficients; expected it to be taken as a Vec<BigUint>"
            );
            Ok(element.remove(0))
        }
    }

    impl Sealed for Vec<BigUint> {
        fn to_plain(&self) -> Plain {
            Plain::Coefficients(self.clone())
        }

        fn from_element(element: Vec<BigUint>) -> Result<Self> {
            Ok(element)
        }
    }
}
pub(crate) use self::sealed::Plain;

/// One canonical coefficient for each degree of its field, lowest first.
pub(crate) type Element = Vec<BigUint>;

/// Whether an element lies in the prime field.
pub(crate) fn is_scalar(element: &[BigUint]) -> bool {
    element[1..].iter().all(|coefficient| coefficient.bits() == 0)
}

impl Field {
    /// The element that the argument of this name stands for.
    pub(crate) fn element(&self, name: &str, value: &Plain) -> Result<Element> {
        let arithmetic = self.arithmetic();
        let coefficients = match value {
            Plain::Scalar(scalar) => return Ok(arithmetic.lift(scalar)),
            Plain::Coefficients(coefficients) => coefficients,
        };
        let (count, degree, field) = (coefficients.len(), self.degree as usize, arithmetic.name());
        ensure!(
            degree > 1,
            InvalidInput,
            "{name} is a list of coefficients; expected one number, as {field} is a prime field"
        );
        ensure!(
            count == degree,
            InvalidInput,
            "{name} has {count} coefficients; expected {degree}, the degree of {field}"
        );
        Ok(coefficients.iter().map(|coefficient| coefficient % self.modulus()).collect())
    }
}

impl Arithmetic {
    pub(crate) fn lift(&self, scalar: &BigUint) -> Element {
        let mut element = vec![scalar % &self.prime.modulus];
        element.resize(self.degree as usize, BigUint::ZERO);
        element
    }

    pub(crate) fn one(&self) -> Element {
        self.lift(&1u32.into())
    }

    pub(crate) fn add(&self, a: &[BigUint], b: &[BigUint]) -> Element {
        a.iter().zip(b).map(|(a, b)| (a + b) % &self.prime.modulus).collect()
    }

    pub(crate) fn scale(&self, a: &[BigUint], scalar: &BigUint) -> Element {
        a.iter().map(|coefficient| self.prime.mul(coefficient, scalar)).collect()
    }

    pub(crate) fn mul(&self, a: &[BigUint], b: &[BigUint]) -> Element {
        let (degree, non_residue) = (a.len(), self.prime.extension.map_or(0, |extension| extension.non_residue));
        let term =
            |k: usize, i: usize| if i <= k { &a[i] * &b[k - i] } else { &a[i] * &b[k + degree - i] * non_residue };
        (0..degree).map(|k| (0..degree).map(|i| term(k, i)).sum::<BigUint>() % &self.prime.modulus).collect()
    }

    pub(crate) fn pow(&self, base: &[BigUint], exponent: impl Into<BigUint>) -> Element {
        self.pow_each(base, &[exponent.into()]).remove(0)
    }

    /// Several powers of one reduced base, which share its repeated squares.
    pub(crate) fn pow_each(&self, base: &[BigUint], exponents: &[BigUint]) -> Vec<Element> {
        let bits = exponents.iter().map(BigUint::bits).max().unwrap_or(0);
        let squares = std::iter::successors(Some(base.to_vec()), |square| Some(self.mul(square, square)));
        let squares: Vec<_> = (0..bits).zip(squares).collect();
        let power = |exponent: &BigUint| {
            let factors = squares.iter().filter(|(bit, _)| exponent.bit(*bit)).map(|(_, square)| square.clone());
            factors.reduce(|product, factor| self.mul(&product, &factor)).unwrap_or_else(|| self.one())
        };
        exponents.iter().map(power).collect()
    }

    /// Zero for zero.
    pub(crate) fn inverse(&self, a: &[BigUint]) -> Element {
        if is_scalar(a) { self.lift(&self.prime.inverse(&a[0])) } else { self.pow(a, self.group_order() - 1u32) }
    }

    /// The little-endian words of each coefficient in turn.
    pub(crate) fn words_of(&self, element: &[BigUint]) -> Vec<u32> {
        let words = |coefficient: &BigUint| {
            let mut words = coefficient.to_u32_digits();
            words.resize(self.prime.words as usize, 0);
            words
        };
        element.iter().flat_map(words).collect()
    }

    /// The words of the parameter by which a kernel's `mul` multiplies by this element.
    pub(crate) fn kernel_factor(&self, element: &[BigUint]) -> Vec<u32> {
        self.words_of(&self.scale(element, &self.prime.kernel_radix[0]))
    }
}
