//! Extension fields, against Plonky3's.

use p3_dft::{Radix2Dit, TwoAdicSubgroupDft};
use p3_field::{BasedVectorSpace, Field as _, PrimeCharacteristicRing};
use p3_matrix::dense::RowMajorMatrix;
use pollster::block_on;
use primeshade::ErrorCode::InvalidInput;
use primeshade::{BigUint, Context, Endian, Field, FieldOptions, NttOptions, Order, Result, Vector};

use crate::bad_input::assert_refused;
use crate::plonky3::*;
use crate::support::*;
use crate::transforms::in_order;

for_small_fields!(arithmetic_equals_plonky3);
for_small_fields!(polynomials_equal_plonky3);
for_small_fields!(transforms_equal_plonky3);

/// A field and its extension in one encoding, and conversions that owe nothing to the library.
struct Fields<F> {
    base: Field,
    extension: Field,
    endian: Endian,
    radix: F,
}

impl<F: SmallField> Fields<F> {
    /// Whole vectors in the default encoding, and split ones in the other three.
    fn all() -> impl Iterator<Item = Self> {
        encodings().enumerate().map(|(index, (endian, montgomery, options))| {
            let gpu: &Context = if index == 0 { &GPU } else { &SMALL_GPU };
            let base = F::on(gpu, &options);
            let radix = if montgomery { F::TWO.exp_u64(8 * F::NUM_BYTES as u64) } else { F::ONE };
            Self { extension: base.extension().unwrap(), base, endian, radix }
        })
    }

    fn ordered(&self, mut bytes: Vec<u8>) -> Vec<u8> {
        bytes.chunks_mut(F::NUM_BYTES).filter(|_| self.endian == Endian::Big).for_each(<[u8]>::reverse);
        bytes
    }

    /// A vector of unreduced words, of which some stand for zero elements, and its values.
    fn random<V: BasedVectorSpace<F>>(&self, seed: u64, length: usize, zeros: &[usize]) -> (Vector, Vec<V>) {
        let (mut stored, size) = (random_stored::<F>(seed, length * V::DIMENSION), V::DIMENSION * F::NUM_BYTES);
        for element in zeros.iter().filter(|&&index| index < length) {
            stored[element * size..][..size]
                .copy_from_slice(&F::ORDER_U64.to_le_bytes()[..F::NUM_BYTES].repeat(V::DIMENSION));
        }
        let inverse = self.radix.inverse();
        let plain: Vec<F> = parsed::<F>(&stored).into_iter().map(|value| value * inverse).collect();
        let values = plain.chunks(V::DIMENSION).map(|element| V::from_basis_coefficients_slice(element).unwrap());
        let field = if V::DIMENSION == 1 { &self.base } else { &self.extension };
        (field.upload(&self.ordered(stored)).unwrap(), values.collect())
    }

    #[track_caller]
    fn check(&self, name: &str, actual: Result<&mut Vector>, expected: impl IntoIterator<Item = F::Extension>) {
        let stored: Vec<_> = expected.into_iter().map(|value| value * self.radix).collect();
        let (actual, what) = (block_on(actual.unwrap().read()).unwrap(), format!("{name} in {:?}", self.extension));
        assert_same(&actual, &self.ordered(bytes_of::<F, _>(&stored)), 16, &what);
    }
}

fn some_element<F: SmallField>() -> F::Extension {
    F::Extension::from_basis_coefficients_fn(|place| F::from_u64(0x9e37_79b9_7f4a_7c15 >> place))
}

fn arithmetic_equals_plonky3<F: SmallField>() {
    for fields in Fields::<F>::all() {
        // Under small limits, the base field's vector takes two buffers or more.
        const LENGTH: usize = 2053;
        let ((left, a), (right, b)) =
            (fields.random::<F::Extension>(1, LENGTH, &[0, 600]), fields.random::<F::Extension>(2, LENGTH, &[1]));
        let (scalars, s) = fields.random::<F>(3, LENGTH, &[2]);
        let (z, k) = (some_element::<F>(), F::from_u64(1_234_567));
        let (plain_z, plain_k) = (coefficients_of::<F>(z), big(1_234_567));
        let check =
            |name, apply: &dyn Fn(&mut Vector) -> Result<&mut Vector>, answer: &dyn Fn(usize) -> F::Extension| {
                fields.check(name, apply(&mut left.try_clone().unwrap()), (0..LENGTH).map(answer));
            };
        check("add", &|vector| vector.add(&right), &|i| a[i] + b[i]);
        check("sub", &|vector| vector.sub(&right), &|i| a[i] - b[i]);
        check("mul", &|vector| vector.mul(&right), &|i| a[i] * b[i]);
        check("square", &Vector::square, &|i| a[i].square());
        check("neg", &Vector::neg, &|i| -a[i]);
        check("inv", &Vector::inv, &|i| a[i].try_inverse().unwrap_or_default());
        check("pow 0", &|vector| vector.pow(&big(0)), &|_| F::Extension::ONE);
        check(
            "pow",
            &|vector| vector.pow(&(F::Extension::order().to_string().parse::<BigUint>().unwrap() + 4u32)),
            &|i| a[i].exp_u64(5),
        );
        check("add scalars", &|vector| vector.add(&scalars), &|i| a[i] + s[i]);
        check("sub scalars", &|vector| vector.sub(&scalars), &|i| a[i] - s[i]);
        check("mul scalars", &|vector| vector.mul(&scalars), &|i| a[i] * s[i]);
        check("values", &|vector| vector.add_value(&plain_z)?.mul_value(&plain_z)?.sub_value(&plain_z), &|i| {
            (a[i] + z) * z - z
        });
        check("base values", &|vector| vector.add_value(&plain_k)?.scale(&plain_k)?.sub_value(&plain_k), &|i| {
            (a[i] + k) * k - k
        });
        fields.check("lift", Ok(&mut fields.extension.lift(&scalars).unwrap()), s.iter().map(|&scalar| scalar.into()));

        let encoded = fields.extension.encode(&plain_z);
        fields.check("encode", Ok(&mut fields.extension.upload(&encoded).unwrap()), [z]);
        assert_eq!(
            fields.extension.decode(&block_on(fields.extension.mul(&encoded, &encoded)).unwrap()).unwrap(),
            coefficients_of::<F>(z * z)
        );
    }
}

fn polynomials_equal_plonky3<F: SmallField>() {
    let (zero, one) = (F::Extension::ZERO, F::Extension::ONE);
    for (fields, lengths) in Fields::<F>::all().zip([&[0, 1, 17, 2049][..], &[512, 513], &[1031], &[4099]]) {
        for (&length, z) in lengths.iter().zip([some_element::<F>(), zero, some_element::<F>(), some_element::<F>()]) {
            let ((vector, a), (other, b)) =
                (fields.random::<F::Extension>(1, length, &[1000]), fields.random::<F::Extension>(2, length, &[]));
            let ((scalars, s), point) = (fields.random::<F>(3, length, &[]), coefficients_of::<F>(z));
            let equals = |actual: Result<Vec<BigUint>>, expected| {
                assert_eq!(actual.unwrap(), coefficients_of::<F>(expected), "{length}")
            };
            equals(block_on(vector.sum()), a.iter().copied().sum());
            equals(block_on(vector.dot(&other)), a.iter().zip(&b).map(|(&a, &b)| a * b).sum());
            equals(block_on(vector.dot(&scalars)), a.iter().zip(&s).map(|(&a, &s)| a * s).sum());
            equals(block_on(vector.evaluate(&point)), a.iter().zip(z.powers()).map(|(&a, power)| a * power).sum());
            equals(block_on(scalars.evaluate(&point)), s.iter().zip(z.powers()).map(|(&s, power)| power * s).sum());
            equals(block_on(vector.evaluate(&big(1))), a.iter().copied().sum());

            let copy = || vector.try_clone().unwrap();
            fields.check(
                "prefix_sum",
                copy().prefix_sum(),
                a.iter().scan(zero, |sum, &a| {
                    *sum += a;
                    Some(*sum)
                }),
            );
            fields.check(
                "prefix_product",
                copy().prefix_product(),
                a.iter().scan(one, |product, &a| {
                    *product *= a;
                    Some(*product)
                }),
            );
            let mut quotient = vec![zero; length];
            (1..length).rev().for_each(|index| quotient[index - 1] = a[index] + z * quotient[index]);
            fields.check("divide_by_linear", copy().divide_by_linear(&point), quotient);
            fields.check("powers", Ok(&mut fields.extension.powers(&point, length).unwrap()), z.powers().take(length));
            fields.check("fill", Ok(&mut fields.extension.fill(length, &point).unwrap()), vec![z; length]);
            let mut moved = copy().rotate(-1).unwrap().slice(.., -2).unwrap().resize(length).unwrap();
            let rotated = (0..length).rev().step_by(2).map(|index| a[(index + length - 1) % length]);
            fields.check("moves", Ok(&mut moved), rotated.chain(std::iter::repeat(zero)).take(length));
        }
    }
}

fn transforms_equal_plonky3<F: SmallField>() {
    const COLUMNS: usize = 3;
    let dft = Radix2Dit::<F>::default();
    for (fields, rows) in Fields::<F>::all().zip([64, 1, 8, 256]) {
        for shift in [F::GENERATOR.into(), some_element::<F>()] {
            let (vector, a) = fields.random::<F::Extension>(4, rows * COLUMNS, &[]);
            let on_coset = |coefficients: &[F::Extension], points: usize| {
                let shifted = coefficients
                    .chunks(COLUMNS)
                    .zip(shift.powers())
                    .flat_map(|(row, power)| row.iter().map(move |&a| a * power));
                let padded = shifted.chain(std::iter::repeat(F::Extension::ZERO)).take(points * COLUMNS).collect();
                dft.dft_algebra_batch(RowMajorMatrix::new(padded, COLUMNS)).values
            };
            let reversed = |matrix: &[F::Extension]| in_order(matrix, COLUMNS, Order::BitReversed);
            let options = NttOptions::new().columns(COLUMNS).extension_shift(coefficients_of::<F>(shift));
            let (from_reversed, to_reversed) =
                (options.clone().input_order(Order::BitReversed), options.output_order(Order::BitReversed));

            let mut values = vector.try_clone().unwrap();
            fields.check("ntt", values.ntt(&from_reversed), on_coset(&reversed(&a), rows));
            fields.check("intt", values.intt(&to_reversed), a.clone());
            fields.check("bit_reverse", values.bit_reverse(COLUMNS), reversed(&a));
            let coefficients = dft.idft_algebra_batch(RowMajorMatrix::new(a, COLUMNS)).values;
            fields.check(
                "lde",
                Ok(&mut vector.lde(1, &to_reversed).unwrap()),
                reversed(&on_coset(&coefficients, 2 * rows)),
            );
        }
    }
}

#[test]
fn bad_extensions_values_and_operands_are_refused() {
    let field = |name| GPU.field(name, &FieldOptions::new()).unwrap();
    let (base, wide) = (field("babybear"), field("bn254.fr"));
    let extension = base.extension().unwrap();
    assert_refused(wide.extension(), InvalidInput, "bn254.fr has no extension");
    assert_refused(extension.extension(), InvalidInput, "babybear^4 has no extension");

    let (mut scalars, mut vector) = (base.upload(&[1u32]).unwrap(), extension.upload(&[1u32, 2, 3, 4]).unwrap());
    let three = vec![big(1); 3];
    assert_refused(extension.upload(&[0u32; 6]), InvalidInput, "multiple of 16");
    assert_refused(vector.add_value(&three), InvalidInput, "3 coefficients; expected 4");
    assert_refused(extension.fill(1, &three), InvalidInput, "3 coefficients; expected 4");
    assert_refused(vector.ntt(&NttOptions::new().extension_shift(three.clone())), InvalidInput, "shift has 3");
    assert_refused(vector.ntt(&NttOptions::new().extension_shift(vec![big(0); 4])), InvalidInput, "shift is zero");
    assert_refused(block_on(scalars.evaluate::<Vec<BigUint>>(&three)), InvalidInput, "3 coefficients; expected 4");
    assert_refused(scalars.divide_by_linear(&three), InvalidInput, "babybear is a prime field");
    let empty = wide.upload(&[0u8; 0]).unwrap();
    assert_refused(block_on(empty.evaluate::<Vec<BigUint>>(&three)), InvalidInput, "no extension");
    assert_refused(block_on(vector.sum::<BigUint>()), InvalidInput, "4 coefficients");
    assert_refused(vector.sqrt(), InvalidInput, "expected a prime field");
    assert_refused(vector.neg_lazy(), InvalidInput, "expected a prime field");

    assert_refused(scalars.mul(&vector), InvalidInput, "is in the field babybear^4");
    assert_refused(block_on(scalars.dot::<BigUint>(&vector)), InvalidInput, "is in the field babybear^4");
    assert_refused(vector.mul(&field("koalabear").upload(&[1u32]).unwrap()), InvalidInput, "koalabear");
    assert_refused(vector.mul(&base.upload(&[1u32; 4]).unwrap()), InvalidInput, "1 and 4 elements");
    assert_refused(extension.lift(&vector), InvalidInput, "is in the field babybear^4");
    assert_refused(base.lift(&scalars), InvalidInput, "expected an extension");
    assert_eq!(block_on(vector.read::<u32>()).unwrap(), [1, 2, 3, 4]);
}
