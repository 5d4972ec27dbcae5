//! Known answers for the scheme's kernels, from each formula in its plainest form.

use futures_util::future::{try_join, try_join3};
use primeshade_host::Result;

use super::bytecode::{Bytecode, Node, Rotation};
use super::codeword::Codeword;
use super::commitment::Group;
use super::field::{Challenge, ProofField, reversed};
use super::fractions::divide;
use super::level::{Level, Placement};
use super::machine::{Batch, Domain, Machine, Values, View};
use super::masks::{Masks, SaltPlaces};
use super::points::{Claim, Points};
use super::quotient::finish_chunks;
use crate::gpu::{Chunking, Chunks, Matrix};

/// The extension by the schoolbook's method, which checks the kernels' results.
impl ProofField {
    fn plus(&self, a: Challenge, b: Challenge) -> Challenge {
        std::array::from_fn(|place| self.add(a[place], b[place]))
    }

    fn minus(&self, a: Challenge, b: Challenge) -> Challenge {
        std::array::from_fn(|place| self.sub(a[place], b[place]))
    }

    fn times(&self, a: Challenge, b: Challenge) -> Challenge {
        let (degree, mut product) = (self.degree as usize, [0; 4]);
        let non_residue = self.base.prime.extension.map_or(0, |extension| extension.non_residue.into());
        for (i, j) in (0..degree).flat_map(|i| (0..degree).map(move |j| (i, j))) {
            let term = self.mul(self.mul(a[i], b[j]), if i + j < degree { 1 } else { non_residue });
            product[(i + j) % degree] = self.add(product[(i + j) % degree], term);
        }
        product
    }
}

fn lift(scalar: u64) -> Challenge {
    [scalar, 0, 0, 0]
}

fn samples(field: &ProofField, seed: u64, count: u32) -> Vec<u64> {
    (0..count.into())
        .map(|index: u64| !(index + (seed << 16)).wrapping_mul(0x9e37_79b9_7f4a_7c15) % field.modulus)
        .collect()
}

fn challenge(field: &ProofField, seed: u64) -> Challenge {
    field.challenges(&samples(field, seed, field.degree))[0]
}

/// In buffers of four rows.
fn upload(field: &ProofField, values: &[u64], columns: u32) -> Result<Matrix> {
    let chunking = Chunking { length: values.len() as u32, item_bytes: field.value_bytes(), per_chunk: 4 * columns };
    let words: Vec<u32> = field.words(values.iter().copied()).collect();
    let buffers = field.gpu().upload(bytemuck::cast_slice::<u32, u8>(&words), &chunking.sizes())?;
    Ok(Matrix::new(Chunks { chunking, buffers }, columns))
}

/// The point at a place in the bit-reversed coset of the generator.
fn point(field: &ProofField, place: u32, log_size: u32) -> u64 {
    field.mul(field.generator, field.pow(field.root(log_size), reversed(place, log_size)))
}

/// Every kind of node, in a chain that takes several segments and passes. Gives each link as a term.
fn sample_sum() -> (Vec<Node>, Vec<u32>) {
    let column = |matrix, rotation, column| Node::Column { matrix, rotation: Rotation(rotation), column };
    let mut nodes = vec![Node::IsFirstRow, Node::IsLastRow, Node::IsTransition, Node::Constant(1)];
    nodes.extend([column(0, 0, 1), column(0, 1, 0), column(1, 0, 0), Node::Mul(4, 5)]);
    let (leaves, first_link) = (7, nodes.len() as u32);
    for link in first_link..first_link + 28 {
        let (last, leaf) = (link - 1, link % leaves);
        nodes.push(
            [Node::Add(last, leaf), Node::Sub(leaf, last), Node::Mul(last, leaf), Node::Sub(last, link - 3)]
                [link as usize % 4],
        );
    }
    let terms = (first_link..nodes.len() as u32).collect();
    (nodes, terms)
}

/// On the trace's own rows, and on the second of two cosets. The trace is the last two of a matrix's three columns.
pub(super) async fn finds_known_quotient(field: &ProofField) -> Result<bool> {
    const LOG_ROWS: u32 = 3;
    const ROWS: u32 = 1 << LOG_ROWS;
    let (nodes, terms) = sample_sum();
    let weights = field.challenges(&samples(field, 1, terms.len() as u32 * field.degree));
    let [trace, periodic, constants] = [(2, ROWS * 3), (3, 4), (4, 2)].map(|(seed, count)| samples(field, seed, count));
    let bytecode = Bytecode::compile(&nodes, &[&terms], field.degree, 20)?;
    let machine = Machine::new(field, &bytecode, Values { constants: &constants, weights: &weights }, LOG_ROWS)?;
    let (matrices, output) =
        ([upload(field, &trace, 3)?, upload(field, &periodic, 1)?], field.allocate(ROWS, 2 * field.degree)?);
    let coset = Domain::Coset { shift: point(field, ROWS, LOG_ROWS + 1), first_row: ROWS };
    for (domain, first_row, log_repeat, first_column) in [(Domain::Rows, 0, 1, 0), (coset, ROWS, 2, field.degree)] {
        let trace = View { matrix: matrices[0].clone(), first_row, first_column: 1, columns: 2, log_repeat: 0 };
        let views = [Some(trace), Some(View::whole(matrices[1].clone(), log_repeat))];
        machine.run(domain, &views, &output, &|batch| machine.store_sums(batch, 5, &output, first_column))?;
    }

    let last = field.inverse(field.root(LOG_ROWS));
    let expected_at = |x: u64, rows: [u32; 2], periodic: u64| {
        let geometric_sum = |ratio: u64| (0..ROWS).fold(0, |sum, power| field.add(sum, field.pow(ratio, power)));
        let mut values: Vec<u64> = Vec::new();
        for &node in &nodes {
            let at = |index: u32| values[index as usize];
            values.push(match node {
                Node::IsFirstRow => geometric_sum(x),
                Node::IsLastRow => field.mul(field.root(LOG_ROWS), geometric_sum(field.mul(x, field.root(LOG_ROWS)))),
                Node::IsTransition => field.sub(x, last),
                Node::Column { matrix: 1, .. } => periodic,
                Node::Column { rotation, column, .. } => trace[(3 * rows[rotation.0 as usize] + 1 + column) as usize],
                Node::Constant(index) => constants[index as usize],
                Node::Add(left, right) => field.add(at(left), at(right)),
                Node::Sub(left, right) => field.sub(at(left), at(right)),
                Node::Mul(left, right) => field.mul(at(left), at(right)),
            });
        }
        let weighted = terms.iter().zip(&weights).map(|(&term, &weight)| field.scale(weight, values[term as usize]));
        field.scale(weighted.fold(lift(0), |sum, term| field.plus(sum, term)), 5)
    };
    let expected = (0..ROWS).flat_map(|row| {
        let next = reversed(reversed(row, LOG_ROWS) + 1, LOG_ROWS);
        [
            expected_at(field.pow(field.root(LOG_ROWS), row), [row, (row + 1) % ROWS], periodic[row as usize % 4]),
            expected_at(point(field, ROWS + row, LOG_ROWS + 1), [row, next], periodic[(ROWS + row) as usize / 4]),
        ]
    });
    let (actual, has_right_chunks) = try_join(field.read_matrix(&output), finishes_known_chunks(field)).await?;
    Ok(has_right_chunks && expected.eq(field.challenges(&actual)))
}

/// Three fractions in two passes, on the last two of four rows.
pub(super) async fn divides_known_sums(field: &ProofField) -> Result<bool> {
    const FRACTIONS: usize = 3;
    let degree = field.degree as usize;
    // Two lanes of one spare slot, and then of each segment's state.
    let slots = samples(field, 1, (2 * (1 + 2 * FRACTIONS * (degree + 1))) as u32);
    let buffer = field.gpu().upload_words(&field.words(slots.iter().copied()).collect::<Vec<_>>())?;
    let filled = |columns: u32| upload(field, &samples(field, 2, 4 * columns), columns);
    let (output, totals) = (filled((FRACTIONS as u32 + 1) * field.degree)?, filled(field.degree)?);
    divide(field, Batch { first_row: 2, log_batch: 1, slots: &buffer }, 1, 2, &output, &totals);
    let (output, totals) = try_join(field.read_matrix(&output), field.read_matrix(&totals)).await?;

    let (output, totals) = (field.challenges(&output), field.challenges(&totals));
    Ok((0..2).all(|lane| {
        let sum_of = |segment: usize| {
            let coefficients = (0..degree).map(|place| slots[2 * (1 + segment * (degree + 1) + place) + lane]);
            field.challenges(&coefficients.collect::<Vec<_>>())[0]
        };
        let row = &output[(2 + lane) * (FRACTIONS + 1)..][..=FRACTIONS];
        row[0] == lift(0)
            && (0..FRACTIONS).all(|index| field.times(row[1 + index], sum_of(2 * index + 1)) == sum_of(2 * index))
            && row.iter().fold(lift(0), |sum, &fraction| field.plus(sum, fraction)) == totals[2 + lane]
    }))
}

/// With hiding, for two rows of two chunks, each with one random column.
async fn finishes_known_chunks(field: &ProofField) -> Result<bool> {
    let (degree, columns) = (field.degree as usize, field.degree as usize + 1);
    let (input, random) = (samples(field, 5, 4 * field.degree), samples(field, 6, 8 * columns as u32));
    let output = upload(field, &random, 2 * columns as u32)?;
    finish_chunks(field, &upload(field, &input, 2 * field.degree)?, &output);
    let expected = (0..random.len()).map(|place| {
        let (row, is_high, chunk, column) =
            (place / (4 * columns), place / (2 * columns) % 2 == 1, place / columns % 2, place % columns);
        let twist = field.pow(field.inverse(field.root(2)), (chunk * row) as u32);
        let coefficient =
            if column < degree { field.mul(input[(2 * row + chunk) * degree + column], twist) } else { random[place] };
        // The second chunk's mask is the first's negative, and so is its vanishing polynomial's leading coefficient.
        let mask = random[(4 * row + 2) * columns + column];
        match (is_high, chunk) {
            (true, _) => mask,
            (false, 0) => field.sub(coefficient, mask),
            (false, _) => field.add(coefficient, mask),
        }
    });
    Ok(expected.eq(field.read_matrix(&output).await?))
}

/// Two polynomials of degree 7, on 32 points. They are the last two of a matrix's three columns.
pub(super) async fn opens_and_folds_known_polynomials(field: &ProofField) -> Result<bool> {
    const LOG_SIZE: u32 = 5;
    let [zeta, beta, ratio, first_weight, second_weight] = [1, 2, 3, 4, 5].map(|seed| challenge(field, seed));
    let (polynomials, weights) = ([6, 7].map(|seed| samples(field, seed, 8)), [first_weight, second_weight]);
    let values_at = |x: Challenge| {
        let horner = |sum, &coefficient| field.plus(field.times(sum, x), lift(coefficient));
        polynomials.each_ref().map(|coefficients| coefficients.iter().fold(lift(0), horner))
    };
    let combined_at = |x: Challenge| {
        let [first, second] = values_at(x);
        field.plus(field.times(first, weights[0]), field.times(second, weights[1]))
    };
    let xs: Vec<u64> = (0..1 << LOG_SIZE).map(|place| point(field, place, LOG_SIZE)).collect();
    let values: Vec<u64> =
        xs.iter().flat_map(|&x| [x].into_iter().chain(values_at(lift(x)).map(|value| value[0]))).collect();
    let (level, zs) = (Level::Whole(upload(field, &values, 3)?), [zeta, field.scale(zeta, field.root(3))]);
    let group = Group { level: &level, placement: Placement { first_column: 1, count: 1, columns: 2, salt: 0 } };
    let claims = [combined_at(zs[0]), field.times(combined_at(zs[1]), ratio)];

    let points = Points::new(field, zs, LOG_SIZE)?;
    let opened = points.evaluate(group, 2)?;
    let codeword = Codeword::allocate(field, 1 << LOG_SIZE, 1, 0)?;
    let folded = Codeword::allocate(field, 1 << (LOG_SIZE - 1), 0, 0)?;
    codeword.matrix.chunks().clear_from(field.gpu(), 0);
    points.add_quotient(
        group,
        &Claim { weights: &weights, first_sum: claims[0], second: Some((ratio, claims[1])) },
        &codeword,
    )?;
    codeword.fold(field, beta, &folded);
    let reads =
        try_join3(field.read_values(&opened), field.read_matrix(&codeword.matrix), field.read_matrix(&folded.matrix));
    let [opened, codeword, folded] = <[_; 3]>::from(reads.await?).map(|values| field.challenges(&values));

    let minus = |a, b| field.minus(a, b);
    // Both sides are multiplied by (z − x) for both points.
    let is_deep_quotient = |(&x, &value): (&u64, &Challenge)| {
        let ([first, second], combined) = (zs.map(|z| minus(z, lift(x))), combined_at(lift(x)));
        let first_term = field.times(minus(claims[0], combined), second);
        let second_term = field.times(minus(claims[1], field.times(combined, ratio)), first);
        field.times(value, field.times(first, second)) == field.plus(first_term, second_term)
    };
    let fold = |(pair, xs): (&[Challenge], &[u64])| {
        let odd = field.scale(minus(pair[0], pair[1]), field.mul(field.generator, field.inverse(xs[0])));
        field.scale(field.plus(field.plus(pair[0], pair[1]), field.times(odd, beta)), field.inverse(2))
    };
    let [at_first, at_second] = zs.map(values_at);
    Ok(opened == [at_first[0], at_second[0], at_first[1], at_second[1]]
        && xs.iter().zip(&codeword).all(is_deep_quotient)
        && codeword.chunks(2).zip(xs.chunks(2)).map(fold).eq(folded))
}

/// ChaCha20's block for a key, and the counter and nonce that follow it.
fn chacha_block(key: &[u32], counter_and_nonce: [u32; 4]) -> Vec<u32> {
    let start = [&crate::field::to_words(b"expand 32-byte k"), key, &counter_and_nonce].concat();
    let mut state = start.clone();
    for (round, column) in (0..20).flat_map(|round| (0..4).map(move |column| (round, column))) {
        let [a, b, c, d] = [0, 1, 2, 3].map(|row| 4 * row + (column + row * (round % 2)) % 4);
        for (sum, addend, mixed, rotation) in [(a, b, d, 16), (c, d, b, 12), (a, b, d, 8), (c, d, b, 7)] {
            state[sum] = state[sum].wrapping_add(state[addend]);
            state[mixed] = (state[mixed] ^ state[sum]).rotate_left(rotation);
        }
    }
    state.iter().zip(start).map(|(mixed, start)| mixed.wrapping_add(start)).collect()
}

/// Fills a matrix, and then salts each half of its rows as the later two of three matrices, from their fifth row.
pub(super) async fn masks_with_known_stream(field: &ProofField) -> Result<bool> {
    const COLUMNS: usize = 14;
    let key: Vec<u32> = (1..=8).collect();
    let mut masks = Masks::with_key(field, key.clone());
    let matrix = masks.random_matrix(16, COLUMNS as u32)?;
    masks.salts(3).fill(field, 1..3, SaltPlaces { matrix: &matrix, first_row: 4, first_column: 4, stride: 7, salt: 3 });

    let stream = |stream: u32, thread: u32| {
        let key = &key;
        let blocks = (0..).map(move |counter| chacha_block(key, [counter, thread, stream, 0]));
        let candidates = blocks.flat_map(|block| match field.value_bytes() {
            8 => crate::field::to_words::<u64>(bytemuck::cast_slice(&block)),
            _ => block.into_iter().map(|word| u64::from(word & 0x7fff_ffff)).collect(),
        });
        candidates.filter(|&candidate| candidate < field.modulus)
    };
    let runs = (0..).flat_map(|thread| stream(0, thread).take(masks.run_length() as usize));
    let mut expected: Vec<u64> = runs.take(16 * COLUMNS).collect();
    for (index, half) in (0..).zip(expected.chunks_mut(COLUMNS / 2)) {
        half[4..].iter_mut().zip(stream(2 + index % 2, 4 + index / 2)).for_each(|(salt, value)| *salt = value);
    }
    Ok(expected == field.read_matrix(&matrix).await?)
}

/// From RFC 8439, section 2.3.2.
#[test]
fn the_known_stream_is_chacha20() {
    let key = crate::field::to_words(&Vec::from_iter(0..32));
    let block = chacha_block(&key, [1, 0x0900_0000, 0x4a00_0000, 0]);
    assert_eq!([block[0], block[5], block[10], block[15]], [0xe4e7_f110, 0x0368_c033, 0x05d7_c214, 0x4e3c_50a2]);
}
