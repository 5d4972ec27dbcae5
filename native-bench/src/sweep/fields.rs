//! Fields and Vectors: a wide field, Goldilocks, a 31-bit field and an extension.

use std::rc::Rc;

use anyhow::Result;
use ark_ff::{FftField, PrimeField};
use ark_poly::{EvaluationDomain, Radix2EvaluationDomain};
use pollster::block_on;
use primeshade::{BigUint, Field, FieldOptions, NttOptions, Order, Value, Vector};

use super::counts::{INVERSION, exponentiation, levels};
use super::elements::*;
use super::timer::{Timer, Work, few_indices, random};
use super::yardstick::Cost;

const EXPONENT: u64 = 0x2b7e_1516;
const SHIFT: u32 = 5;
/// Converting a `BigUint` takes far longer than any kernel spends on an element, so those lists are shorter.
const MOST_CONVERTED: usize = 1 << 17;

/// An operation that needs a power of two takes the rows and the columns, and any other takes the length.
type Shape = (usize, usize, usize);
type OnArrays<'a> = &'a dyn Fn(&[u8], &[u8]) -> primeshade::Result<Vec<u8>>;
/// Gives the result, unless it takes the place of the first operand.
type OnVectors<'a> = &'a dyn Fn(&mut Vector, &Vector) -> primeshade::Result<Option<Vector>>;

pub fn sweep(timer: &mut Timer) -> Result<()> {
    let gpu = timer.gpu;
    let field = |name| gpu.field(name, &FieldOptions::new());
    let scalar = |mut coefficients: Vec<BigUint>| coefficients.remove(0);
    of_field::<ark_bn254::Fr, _>(timer, "bn254.fr", &field("bn254.fr")?, 1 << 19, scalar)?;
    of_field::<Goldilocks, _>(timer, "goldilocks", &field("goldilocks")?, 1 << 21, scalar)?;
    of_field::<BabyBear, _>(timer, "babybear", &field("babybear")?, 1 << 21, scalar)?;
    of_field::<GoldilocksExtension, _>(
        timer,
        "goldilocks-extension",
        &field("goldilocks")?.extension()?,
        1 << 19,
        |it| it,
    )
}

fn of_field<F: FftField, V: Value>(
    timer: &mut Timer,
    name: &str,
    field: &Field,
    large: usize,
    value: fn(Vec<BigUint>) -> V,
) -> Result<()> {
    let shapes = [(32, 32, 1), (100_003, 1 << 13, 5), (large, large, 1)];
    timer.table(field, (101, 32, 3), shapes, |timer, (length, rows, columns): Shape| {
        let z: F = element_at(&random(3, field.byte_length()), 0);
        let mut table = Table::new(timer, name, field, length)?;
        table.element_wise(z, &value(numbers(z)))?;
        table.polynomials(z, &value(numbers(z)))?;
        table.transfers()?;
        Table::<F>::new(timer, name, field, rows * columns)?.transforms(rows, columns)
    })
}

/// Two operands, as bytes, on the GPU, and the first in arkworks's form too.
struct Table<'a, 'gpu, F> {
    timer: &'a mut Timer<'gpu>,
    name: &'a str,
    field: &'a Field,
    bytes: [Vec<u8>; 2],
    vectors: [Vector; 2],
    a: Rc<Vec<F>>,
}

/// What an operation gives, and what it should cost.
struct Answer<'a, F> {
    length: usize,
    at: &'a dyn Fn(usize) -> F,
    /// The count of operands that it reads.
    operands: usize,
    /// For each element of an operand.
    products: usize,
    depth: usize,
}

impl<'a, 'gpu, F: FftField> Table<'a, 'gpu, F> {
    fn new(timer: &'a mut Timer<'gpu>, name: &'a str, field: &'a Field, length: usize) -> Result<Self> {
        let bytes = [1, 2].map(|seed| random(seed, length * field.byte_length()));
        let (vectors, a) = ([field.upload(&bytes[0])?, field.upload(&bytes[1])?], elements(&bytes[0]).into());
        Ok(Self { timer, name, field, bytes, vectors, a })
    }

    fn work(&self, operation: &str) -> Work {
        (format!("{}-{operation}", self.name), self.a.len())
    }

    fn unary<'b>(&self, products: usize, at: &'b dyn Fn(usize) -> F) -> Answer<'b, F> {
        Answer { length: self.a.len(), at, operands: 1, products, depth: products }
    }

    /// The row on Vectors, and that on arrays if the field has such a method.
    fn row(
        &mut self,
        operation: &str,
        answer: Answer<F>,
        on_vectors: OnVectors,
        on_arrays: Option<OnArrays>,
    ) -> Result<()> {
        let (up, down) = (answer.operands * self.bytes[0].len(), answer.length * byte_length::<F>());
        let cost = Cost { moved: up + down, ..Cost::copying(up, down) }
            .computing(answer.products * self.a.len(), answer.depth);
        let samples: Vec<_> = few_indices(answer.length).map(|index| (index, (answer.at)(index))).collect();
        let holds =
            |bytes: Vec<u8>| bytes.len() == down && samples.iter().all(|&(index, it)| it == element_at(&bytes, index));
        if let Some(call) = on_arrays {
            let [a, b] = &self.bytes;
            self.timer.call(self.work(operation), cost, || call(a, b), |bytes| Ok(holds(bytes)))?;
        }
        let (mut scratch, second) = (self.vectors[0].try_clone()?, &self.vectors[1]);
        let made = on_vectors(&mut scratch, second)?;
        let is_right = holds(block_on(made.as_ref().unwrap_or(&scratch).read())?);
        self.timer.queued(self.work(&format!("vector-{operation}")), cost, is_right, || {
            on_vectors(&mut scratch, second).map(drop)
        })
    }

    fn element_wise(&mut self, z: F, value: &impl Value) -> Result<()> {
        let (a, field, second) = (self.a.clone(), self.field, self.bytes[1].clone());
        let b = |index| element_at::<F>(&second, index);
        let (exponent, factor) = (BigUint::from(EXPONENT), BigUint::from(SHIFT));
        /// A row for a method that a Vector and its field both have.
        macro_rules! both {
            ($name:literal, $answer:expr, |$x:ident, $y:pat_param| $method:ident($($argument:expr),*)) => {
                self.row($name, $answer, &|$x, $y| $x.$method($($argument),*).map(|_| None), Some(&|$x, $y| block_on(field.$method($x, $($argument),*))))?
            };
        }
        both!("add", Answer { operands: 2, ..self.unary(0, &|i| a[i] + b(i)) }, |x, y| add(y));
        both!("sub", Answer { operands: 2, ..self.unary(0, &|i| a[i] - b(i)) }, |x, y| sub(y));
        both!("mul", Answer { operands: 2, ..self.unary(1, &|i| a[i] * b(i)) }, |x, y| mul(y));
        both!("neg", self.unary(0, &|i| -a[i]), |x, _| neg());
        both!("square", self.unary(1, &|i| a[i].square()), |x, _| square());
        both!("scale", self.unary(1, &|i| a[i] * F::from(SHIFT)), |x, _| scale(&factor));
        both!("pow", self.unary(exponentiation(30), &|i| a[i].pow([EXPONENT])), |x, _| pow(&exponent));
        let depth = INVERSION + 2 * levels(a.len());
        both!("inv", Answer { depth, ..self.unary(3, &|i| a[i].inverse().unwrap_or_default()) }, |x, _| inv());
        self.row("add-value", self.unary(0, &|i| a[i] + z), &|x, _| x.add_value(value).map(|_| None), None)?;
        self.row("sub-value", self.unary(0, &|i| a[i] - z), &|x, _| x.sub_value(value).map(|_| None), None)?;
        self.row("mul-value", self.unary(1, &|i| a[i] * z), &|x, _| x.mul_value(value).map(|_| None), None)?;
        if field.degree() > 1 {
            let bytes = &second[..second.len() / field.degree()];
            let base = self.timer.gpu.prime_field(field.modulus(), &FieldOptions::new())?.upload(bytes)?;
            let lifted = |index| F::from_base_prime_field(element_at(bytes, index));
            self.row("lift", self.unary(0, &lifted), &|_, _| field.lift(&base).map(Some), None)?;
            return self.row(
                "mul-by-base",
                self.unary(1, &|i| a[i] * lifted(i)),
                &|x, _| x.mul(&base).map(|_| None),
                None,
            );
        }
        both!("neg-lazy", self.unary(0, &|i| -a[i]), |x, _| neg_lazy());
        // Tonelli and Shanks's method takes about s²/4 more squarings, where 2^s divides p − 1.
        let products =
            exponentiation(F::BasePrimeField::MODULUS_BIT_SIZE as usize) + F::TWO_ADICITY.pow(2) as usize / 4;
        let root = |i: usize| a[i].sqrt().map_or(F::ZERO, |root| root.min(-root));
        self.row("sqrt", self.unary(products, &root), &|x, _| x.sqrt().map(|_| None), None)
    }

    fn polynomials(&mut self, z: F, value: &impl Value) -> Result<()> {
        let (a, field, n) = (self.a.clone(), self.field, self.a.len());
        let evaluate = |terms: &[F]| terms.iter().rfold(F::ZERO, |total, term| total * z + term);
        let (third, longer, depth) = (n / 3, n + n / 2, 2 * levels(n));
        self.row("prefix-sum", self.unary(0, &|i| a[..=i].iter().sum()), &|x, _| x.prefix_sum().map(|_| None), None)?;
        let product = |i: usize| a[..=i].iter().product();
        self.row(
            "prefix-product",
            Answer { depth, ..self.unary(2, &product) },
            &|x, _| x.prefix_product().map(|_| None),
            None,
        )?;
        let quotient = |i: usize| evaluate(&a[i + 1..]);
        self.row(
            "divide-by-linear",
            Answer { depth, ..self.unary(2, &quotient) },
            &|x, _| x.divide_by_linear(value).map(|_| None),
            None,
        )?;
        self.row("rotate", self.unary(0, &|i| a[(i + third) % n]), &|x, _| x.rotate(third as i64).map(|_| None), None)?;
        self.row(
            "slice",
            Answer { length: third, ..self.unary(0, &|i| a[3 * i]) },
            &|x, _| x.slice(..3 * third, 3).map(Some),
            None,
        )?;
        let padded = |i: usize| a.get(i).copied().unwrap_or_default();
        self.row(
            "resize",
            Answer { length: longer, ..self.unary(0, &padded) },
            &|x, _| x.resize(longer).map(Some),
            None,
        )?;
        self.row("clone", self.unary(0, &|i| a[i]), &|x, _| x.try_clone().map(Some), None)?;
        self.row(
            "fill",
            Answer { operands: 0, ..self.unary(0, &|_| z) },
            &|_, _| field.fill(n, value).map(Some),
            None,
        )?;
        let power = |i: usize| z.pow([i as u64]);
        self.row(
            "powers",
            Answer { operands: 0, depth, ..self.unary(1, &power) },
            &|_, _| field.powers(value, n).map(Some),
            None,
        )?;

        let [x, y] = &self.vectors;
        let dot = a.iter().zip(elements::<F>(&self.bytes[1])).map(|(a, b)| b * a).sum();
        type Reduce<'a> = &'a dyn Fn() -> primeshade::Result<Vec<BigUint>>;
        let reductions: [(&str, usize, usize, F, Reduce); 3] = [
            ("vector-sum", 1, 0, a.iter().sum(), &|| block_on(x.sum())),
            ("vector-dot", 2, n, dot, &|| block_on(x.dot(y))),
            ("vector-evaluate", 1, n, evaluate(&a), &|| block_on(x.evaluate(value))),
        ];
        for (operation, operands, products, expected, call) in reductions {
            let cost = Cost { waits: 1, moved: operands * self.bytes[0].len(), products, ..Cost::default() };
            self.timer.call(self.work(operation), cost, call, |result| Ok(result == numbers(expected)))?;
        }
        Ok(())
    }

    /// The other rows' yardsticks take their rates from `upload` and `read`, so those two stand beside the host's own copy.
    fn transfers(&mut self) -> Result<()> {
        let (a, field, gpu, bytes) = (self.a.clone(), self.field, self.timer.gpu, &self.bytes[0]);
        let holds = |read: &[u8]| few_indices(a.len()).all(|index| a[index] == element_at(read, index));
        let cost = Cost { waits: 1, ..self.timer.peer("a copy on the host", || bytes.clone())? };
        let upload = || field.upload(bytes).and_then(|vector| block_on(gpu.sync()).map(|()| vector));
        self.timer.call(self.work("upload"), cost, upload, |vector| Ok(holds(&block_on(vector.read())?)))?;
        self.timer.call(
            self.work("vector-read"),
            cost,
            || block_on(self.vectors[0].read()),
            |read| Ok(holds(&read)),
        )?;

        let (count, size) = (a.len().min(MOST_CONVERTED), field.byte_length() / field.degree());
        let values: Vec<BigUint> = a[..count].iter().copied().flat_map(numbers).collect();
        let (encoded, work) = (padded(&values, size), |operation| (format!("{}-{operation}", self.name), count));
        let cost = self.timer.peer("num-bigint", || padded(&values, size))?;
        self.timer.call(work("encode"), cost, || Ok(field.encode(&values)), |bytes| Ok(bytes == encoded))?;
        let cost =
            self.timer.peer("num-bigint", || encoded.chunks(size).map(BigUint::from_bytes_le).collect::<Vec<_>>())?;
        self.timer.call(work("decode"), cost, || field.decode(&encoded), |decoded| Ok(decoded == values))
    }

    fn transforms(&mut self, rows: usize, columns: usize) -> Result<()> {
        let (a, field, depth) = (self.a.clone(), self.field, levels(rows));
        let domain = |rows| Radix2EvaluationDomain::<F>::new(rows).expect("the field has such a domain");
        let (subgroup, doubled) = (domain(rows), domain(2 * rows));
        let values: Vec<Vec<F>> =
            (0..columns).map(|column| a[column..].iter().step_by(columns).copied().collect()).collect();
        let coefficients: Vec<Vec<F>> = values.iter().map(|column| subgroup.ifft(column)).collect();
        let at = |columns: &[Vec<F>], index: usize, x: F| {
            columns[index % columns.len()].iter().rfold(F::ZERO, |total, term| total * x + term)
        };
        let reversed = |index: usize| (index / columns).reverse_bits() >> (usize::BITS - rows.ilog2());
        // A root of unity lies in the base field, so a product by it costs about one `degree`th of a whole one.
        let products = depth.div_ceil(2 * field.degree());

        let plain = NttOptions::new().columns(columns);
        let coset = plain.clone().shift(SHIFT);
        let scrambled = coset.clone().output_order(Order::BitReversed);
        let on_subgroup = |i: usize| at(&values, i, subgroup.element(i / columns));
        let on_coset = |i: usize| at(&values, i, F::from(SHIFT) * subgroup.element(reversed(i)));
        for (name, options, expected) in
            [("ntt", &plain, &on_subgroup as &dyn Fn(usize) -> F), ("ntt-coset-reversed", &scrambled, &on_coset)]
        {
            let answer = Answer { depth, ..self.unary(products, expected) };
            self.row(
                name,
                answer,
                &|x, _| x.ntt(options).map(|_| None),
                Some(&|x, _| block_on(field.ntt(x, options))),
            )?;
        }
        let coefficient = |i: usize| coefficients[i % columns][i / columns];
        let answer = Answer { depth, ..self.unary(products, &coefficient) };
        self.row("intt", answer, &|x, _| x.intt(&plain).map(|_| None), Some(&|x, _| block_on(field.intt(x, &plain))))?;
        let extended = |i: usize| at(&coefficients, i, F::from(SHIFT) * doubled.element(i / columns));
        let answer = Answer { length: 2 * a.len(), depth: 2 * depth, ..self.unary(3 * products, &extended) };
        self.row("lde", answer, &|x, _| x.lde(1, &coset).map(Some), Some(&|x, _| block_on(field.lde(x, 1, &coset))))?;
        let moved = |i: usize| values[i % columns][reversed(i)];
        self.row("bit-reverse", self.unary(0, &moved), &|x, _| x.bit_reverse(columns).map(|_| None), None)
    }
}
