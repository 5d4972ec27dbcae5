//! Prime moduli, and the constants that follow from each.

use num_bigint::BigUint;
use primeshade_host::{Error, ErrorCode, Result, ensure};

use super::arithmetic::{LIMB_BITS, Representation};

const MAX_MODULUS_BITS: u64 = 384;

/// A named field.
struct Record {
    name: &'static str,
    modulus_hex: &'static str,
    /// The non-residue from which its ecosystem takes roots of unity, unless that is the least one.
    generator: Option<u32>,
    extension: Option<Extension>,
}

/// F[x]/(x^degree − non_residue).
#[derive(Clone, Copy)]
pub(crate) struct Extension {
    pub(crate) degree: u32,
    pub(crate) non_residue: u32,
}

const RECORDS: [Record; 13] = [
    Record::new("goldilocks", Some(7), "ffffffff00000001").extended(2, 7),
    Record::new("babybear", Some(31), "78000001").extended(4, 11),
    Record::new("koalabear", None, "7f000001").extended(4, 3),
    Record::new("bn254.fr", None, "30644e72e131a029b85045b68181585d2833e84879b9709143e1f593f0000001"),
    Record::new("bn254.fp", None, "30644e72e131a029b85045b68181585d97816a916871ca8d3c208c16d87cfd47"),
    Record::new("bls12_381.fr", Some(7), "73eda753299d7d483339d80809a1d80553bda402fffe5bfeffffffff00000001"),
    Record::new(
        "bls12_381.fp",
        None,
        "1a0111ea397fe69a4b1ba7b6434bacd764774b84f38512bf6730d2a0f6b0f6241eabfffeb153ffffb9feffffffffaaab",
    ),
    Record::new("bls12_377.fr", Some(22), "12ab655e9a2ca55660b44d1e5c37b00159aa76fed00000010a11800000000001"),
    Record::new(
        "bls12_377.fp",
        Some(15),
        "1ae3a4617c510eac63b05c06ca1493b1a22d9f300f5138f1ef3622fba094800170b5d44300000008508c00000000001",
    ),
    Record::new("secp256k1.fp", None, "fffffffffffffffffffffffffffffffffffffffffffffffffffffffefffffc2f"),
    Record::new("secp256k1.fr", None, "fffffffffffffffffffffffffffffffebaaedce6af48a03bbfd25e8cd0364141"),
    Record::new("pallas.fp", None, "40000000000000000000000000000000224698fc094cf91b992d30ed00000001"),
    Record::new("pallas.fr", None, "40000000000000000000000000000000224698fc0994a8dd8c46eb2100000001"),
];

impl Record {
    const fn new(name: &'static str, generator: Option<u32>, modulus_hex: &'static str) -> Self {
        Self { name, modulus_hex, generator, extension: None }
    }

    const fn extended(self, degree: u32, non_residue: u32) -> Self {
        Self { extension: Some(Extension { degree, non_residue }), ..self }
    }

    /// Letter case and surrounding spaces do not matter.
    fn named(name: &str) -> Result<&'static Self> {
        RECORDS.iter().find(|record| record.name.eq_ignore_ascii_case(name.trim())).ok_or_else(|| {
            let known = RECORDS.map(|record| record.name).join(", ");
            Error::new(
                ErrorCode::InvalidInput,
                format!("the field \"{name}\" is unknown; expected one of {known}, or a prime"),
            )
        })
    }

    fn modulus(&self) -> BigUint {
        BigUint::parse_bytes(self.modulus_hex.as_bytes(), 16).expect("a record's modulus is hexadecimal")
    }
}

pub(crate) fn modulus_named(name: &str) -> Result<BigUint> {
    Record::named(name).map(Record::modulus)
}

/// An odd prime of up to 384 bits.
pub(crate) struct Prime {
    /// The field's name, or its modulus in hexadecimal.
    pub(crate) name: String,
    pub(crate) modulus: BigUint,
    /// The 32-bit words of a stored element.
    pub(crate) words: u32,
    pub(crate) representation: Representation,
    /// The limbs of an element in a kernel.
    pub(crate) limbs: u32,
    /// The one that Plonky3 takes its challenges from.
    pub(crate) extension: Option<Extension>,
    /// A quadratic non-residue.
    pub(crate) generator: BigUint,
    /// The default root of unity, of the largest order that is a power of two.
    pub(crate) root: BigUint,
    /// R = 2^(32·words) and its inverse: the factor in users' Montgomery form.
    pub(crate) stored_radix: [BigUint; 2],
    /// ρ and its inverse: the factor that a kernel's `mul` divides by.
    pub(crate) kernel_radix: [BigUint; 2],
}

impl PartialEq for Prime {
    fn eq(&self, other: &Self) -> bool {
        self.modulus == other.modulus
    }
}

impl Prime {
    pub(crate) fn new(modulus: BigUint) -> Result<Self> {
        let bits = modulus.bits();
        ensure!(
            bits <= MAX_MODULUS_BITS,
            InvalidInput,
            "the modulus has {bits} bits; expected an odd prime of at most {MAX_MODULUS_BITS} bits"
        );
        ensure!(modulus.bit(0), InvalidInput, "the modulus {modulus} is even; expected an odd prime");
        let record = RECORDS.iter().find(|record| record.modulus() == modulus);
        ensure!(
            record.is_some() || is_probable_prime(&modulus),
            InvalidInput,
            "the modulus {modulus} is not prime; expected an odd prime"
        );

        let name = record.map_or_else(|| format!("{modulus:#x}"), |record| record.name.into());
        let words = (bits as u32).div_ceil(32);
        let representation = Representation::of(&modulus, words);
        let limbs = representation.limbs();

        let order = &modulus - 1u32;
        let is_non_residue = |candidate: &u32| BigUint::from(*candidate).modpow(&(&order >> 1), &modulus) == order;
        let generator = record.and_then(|record| record.generator).or_else(|| (2..).find(is_non_residue));
        let generator = BigUint::from(generator.expect("every odd prime has a small non-residue"));
        let root = generator.modpow(&odd_part(&order).0, &modulus);

        let half = (&modulus + 1u32) >> 1u32;
        let radix = |log: u32| [BigUint::from(2u32), half.clone()].map(|base| base.modpow(&log.into(), &modulus));
        let (stored_radix, kernel_radix) = (radix(32 * words), radix(representation.log_radix()));
        let extension = record.and_then(|record| record.extension);
        Ok(Self { name, modulus, words, representation, limbs, extension, generator, root, stored_radix, kernel_radix })
    }

    pub(crate) fn byte_length(&self) -> u64 {
        4 * u64::from(self.words)
    }

    /// R, one more than the largest stored bit pattern.
    pub(crate) fn stored_range(&self) -> BigUint {
        BigUint::from(1u32) << (32 * self.words)
    }

    /// The largest s for which 2^s divides p − 1.
    pub(crate) fn two_adicity(&self) -> u64 {
        odd_part(&(&self.modulus - 1u32)).1
    }

    /// A rough count of the 32-bit operations in one multiplication.
    pub(crate) fn multiplication_work(&self) -> u64 {
        if self.representation == Representation::Word { 30 } else { u64::from(6 * self.limbs * self.limbs + 100) }
    }

    pub(crate) fn mul(&self, left: &BigUint, right: &BigUint) -> BigUint {
        left * right % &self.modulus
    }

    pub(crate) fn pow(&self, base: &BigUint, exponent: impl Into<BigUint>) -> BigUint {
        let exponent: BigUint = exponent.into();
        // `modpow` starts by making a table, which takes longer than a short exponent's whole chain.
        if exponent.bits() > 16 {
            return base.modpow(&exponent, &self.modulus);
        }
        (0..exponent.bits()).rev().fold(1u32.into(), |power, bit| {
            let square = self.mul(&power, &power);
            if exponent.bit(bit) { self.mul(&square, base) } else { square }
        })
    }

    /// The inverse of a value that is not a multiple of the modulus.
    pub(crate) fn inverse(&self, value: &BigUint) -> BigUint {
        self.pow(value, &self.modulus - 2u32)
    }

    /// The words of the parameter by which a kernel's `mul` multiplies by `value`.
    pub(crate) fn kernel_factor(&self, value: &BigUint) -> Vec<u32> {
        self.mul(value, &self.kernel_radix[0]).to_u32_digits()
    }

    /// A value as the limbs of a wide field's `Element`.
    pub(crate) fn limbs_of(&self, value: &BigUint) -> Vec<u32> {
        digits_of(value, LIMB_BITS, self.limbs)
    }

    /// The limbs of a value in the multiplier's Montgomery form.
    pub(crate) fn kernel_limbs(&self, value: &BigUint) -> Vec<u32> {
        self.limbs_of(&self.mul(value, &self.kernel_radix[0]))
    }
}

/// A value's lowest digits in radix 2^bits, for bits below 32, the least significant first.
pub(crate) fn digits_of(value: &BigUint, bits: u32, count: u32) -> Vec<u32> {
    (0..count).map(|place| low_word(&(value >> (bits * place))) % (1 << bits)).collect()
}

pub(crate) fn low_word(value: &BigUint) -> u32 {
    value.iter_u32_digits().next().unwrap_or(0)
}

/// The odd q and the s for which an even, non-zero number is q·2^s.
fn odd_part(number: &BigUint) -> (BigUint, u64) {
    let twos = number.trailing_zeros().unwrap_or(0);
    (number >> twos, twos)
}

/// The Miller–Rabin test for an odd number. The primes to 37 as bases decide every number below
/// 2^64. Composites can be built to pass fixed bases, so as many again depend on the number itself.
fn is_probable_prime(number: &BigUint) -> bool {
    const SMALL_PRIMES: [u32; 12] = [2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37];
    if number.bits() < 2 {
        return false;
    }
    let (one, minus_one) = (BigUint::from(1u32), number - 1u32);
    let (odd, twos) = odd_part(&minus_one);
    let passes = |base: BigUint| {
        let first = base.modpow(&odd, number);
        let mut squares = std::iter::successors(Some(first.clone()), |power| Some(power * power % number));
        first == one || squares.by_ref().take(twos as usize).any(|power| power == minus_one)
    };
    let derived = SMALL_PRIMES.map(|prime| BigUint::from(prime).modpow(&(number / 3u32), &minus_one));
    SMALL_PRIMES
        .map(BigUint::from)
        .into_iter()
        .chain(derived)
        .all(|base| &base % number == BigUint::ZERO || passes(base))
}
