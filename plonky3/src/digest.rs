//! The digest of a whole AIR, which a challenger observes before anything else.
//!
//! Plonky3's transcript has only an AIR's shape. With that alone, a prover who may choose a constant or a periodic column
//! could choose it after seeing the challenges, and so prove a false claim. The digest fixes all of them beforehand.
//! `docs/reference/plonky3.md` specifies it, and stored proofs depend on it, so it must never change.

use p3_air::Air;
use p3_air::symbolic::SymbolicAirBuilder;
use p3_blake3::Blake3;
use p3_symmetric::CryptographicHasher;
use primeshade_host::Result;

use crate::air_file::{AirFile, Element, Lookup, Node};
use crate::proof::Digest;
use crate::symbolic::TableBuilder;
use crate::{DataAir, GpuField, TableAir};

const LABEL: &[u8] = b"primeshade-air-digest-1";
const BATCH_LABEL: &[u8] = b"primeshade-batch-digest-1";

/// What the challenger of a proof of this AIR observes first, with each byte as one field element.
///
/// It covers the constraints, their constants, and the preprocessed and periodic columns. A Rust AIR and its file have the
/// same digest.
pub fn air_digest<F: GpuField>(air: &impl Air<SymbolicAirBuilder<F>>) -> Result<[u8; 32]> {
    Ok(DataAir::of_air(air)?.digest())
}

/// What the challenger of a batch of these AIRs observes first, with each byte as one field element.
///
/// It covers all that [`air_digest`] does for each AIR, their order, and each lookup with its bus and its bound.
pub fn batch_digest<F: GpuField>(airs: &[impl Air<TableBuilder<F>>]) -> Result<[u8; 32]> {
    Ok(digest_of_tables(&airs.iter().map(TableAir::new).collect::<Result<Vec<_>>>()?))
}

pub(crate) fn digest_of_tables<F: GpuField>(airs: &[TableAir<F>]) -> Digest {
    let mut bytes = [BATCH_LABEL, &number(airs.len())].concat();
    for TableAir(air) in airs {
        let expressions = air.folded();
        bytes.extend(air.digest_from(&expressions));
        bytes.extend(number(air.file.lookups().len()));
        // As Plonky3 orders them: local ones, global ones, and then exclusive ones.
        let kinds = [(false, false), (true, false), (true, true)];
        let of_kind =
            |kind| air.file.lookups().iter().filter(move |own| (own.bus.is_some(), own.flags.is_some()) == kind);
        bytes.extend(kinds.into_iter().flat_map(of_kind).flat_map(|lookup| digest_of_lookup(lookup, &expressions)));
    }
    hash(&[&bytes])
}

fn digest_of_lookup<F: GpuField>(lookup: &Lookup, expressions: &[Folded<F>]) -> Digest {
    let Lookup { bus, tuples, flags, bound } = lookup;
    let (kind, name) = (usize::from(bus.is_some()) + usize::from(flags.is_some()), bus.as_deref().unwrap_or_default());
    let numbers = [kind, *bound as usize, tuples.len(), tuples[0].values.len(), name.len()].map(number);
    let roots: Vec<Digest> = lookup.roots().map(|root| expressions[root as usize].digest()).collect();
    hash(&[numbers.as_flattened(), name.as_bytes(), roots.as_flattened()])
}

fn number(value: usize) -> [u8; 8] {
    (value as u64).to_le_bytes()
}

/// An expression with its constants folded, as Plonky3 folds them while it builds a Rust AIR's constraints. A file may
/// have such constants unfolded, and must keep its digest when it is imported.
#[derive(Clone, Copy)]
enum Folded<F> {
    Constant(F),
    Hashed(Digest),
}

impl<F: GpuField> Folded<F> {
    fn digest(self) -> Digest {
        match self {
            Self::Constant(value) => hash(&[b"constant", &value.as_canonical_u64().to_le_bytes()]),
            Self::Hashed(digest) => digest,
        }
    }

    fn is(self, constant: F) -> bool {
        matches!(self, Self::Constant(value) if value == constant)
    }

    fn negated(self) -> Self {
        match self {
            Self::Constant(value) => Self::Constant(-value),
            Self::Hashed(digest) => Self::Hashed(hash(&[b"neg", &digest])),
        }
    }

    /// `earlier` has the nodes before this one.
    fn of(node: Node, earlier: &[Self]) -> Self {
        let at = |index: u32| earlier[index as usize];
        let selector = |name: &[u8]| Self::Hashed(hash(&[name]));
        let variable = |name: &[u8], index: u32| Self::Hashed(hash(&[name, &u64::from(index).to_le_bytes()]));
        let operation = |name: &[u8], left, right, on_constants: fn(F, F) -> F| match (at(left), at(right)) {
            (Self::Constant(left), Self::Constant(right)) => Self::Constant(on_constants(left, right)),
            (left, right) => Self::Hashed(hash(&[name, &left.digest(), &right.digest()])),
        };
        match node {
            Node::IsFirstRow => selector(b"isFirstRow"),
            Node::IsLastRow => selector(b"isLastRow"),
            Node::IsTransition => selector(b"isTransition"),
            Node::ExtensionGenerator => selector(b"extensionGenerator"),
            Node::Row(column) => variable(b"row", column),
            Node::Next(column) => variable(b"next", column),
            Node::Preprocessed(column) => variable(b"preprocessed", column),
            Node::PreprocessedNext(column) => variable(b"preprocessedNext", column),
            Node::Periodic(column) => variable(b"periodic", column),
            Node::PublicValue(index) => variable(b"publicValue", index),
            Node::Constant(Element(value)) => Self::Constant(F::from_u64(value)),
            Node::Neg(operand) => at(operand).negated(),
            Node::Add(zero, other) | Node::Add(other, zero) | Node::Sub(other, zero) if at(zero).is(F::ZERO) => {
                at(other)
            }
            Node::Sub(zero, other) if at(zero).is(F::ZERO) => at(other).negated(),
            Node::Mul(zero, _) | Node::Mul(_, zero) if at(zero).is(F::ZERO) => at(zero),
            Node::Mul(one, other) | Node::Mul(other, one) if at(one).is(F::ONE) => at(other),
            Node::Add(left, right) => operation(b"add", left, right, |left, right| left + right),
            Node::Sub(left, right) => operation(b"sub", left, right, |left, right| left - right),
            Node::Mul(left, right) => operation(b"mul", left, right, |left, right| left * right),
        }
    }
}

impl<F: GpuField> DataAir<F> {
    /// Each constraint is hashed as a Merkle tree of its operations, so the order of a file's nodes does not matter, and
    /// nor do nodes that are repeated or unused.
    pub(crate) fn digest(&self) -> Digest {
        self.digest_from(&self.folded())
    }

    fn folded(&self) -> Vec<Folded<F>> {
        let mut expressions = Vec::with_capacity(self.file.nodes.len());
        for &node in &self.file.nodes {
            expressions.push(Folded::<F>::of(node, &expressions));
        }
        expressions
    }

    fn digest_from(&self, expressions: &[Folded<F>]) -> Digest {
        let constraints = self.file.constraints.iter().map(|&root| expressions[root as usize].digest());
        let numbers = numbers_of(&self.file, F::ORDER_U64);
        hash(&[LABEL, numbers.as_flattened(), constraints.collect::<Vec<_>>().as_flattened()])
    }
}

/// Everything but the constraints, as little-endian numbers. Each list starts with its length.
fn numbers_of(file: &AirFile, modulus: u64) -> Vec<[u8; 8]> {
    let (columns, values) = file.preprocessed.as_ref().map_or((0, &[][..]), |table| (table.columns, &table.values));
    let counts = [file.columns, file.public_values, columns, file.periodic.len(), file.constraints.len()];
    let mut numbers = vec![modulus.to_le_bytes()];
    numbers.extend(counts.map(number));
    for list in [values].into_iter().chain(file.periodic.iter().map(Vec::as_slice)) {
        numbers.push(number(list.len()));
        numbers.extend(list.iter().map(|value| value.0.to_le_bytes()));
    }
    numbers
}

fn hash(parts: &[&[u8]]) -> Digest {
    Blake3.hash_iter_slices(parts.iter().copied())
}

#[cfg(test)]
mod tests {
    use p3_koala_bear::KoalaBear;

    use super::*;

    /// [`air_digest`] sees constraints that Plonky3 has folded, and the npm package hashes a file as it stands.
    #[test]
    fn a_file_has_the_digest_of_the_air_that_plonky3_builds_from_it() {
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..1000 {
            let mut file = AirFile::new("koalabear", 1, 1, vec![0]);
            file.nodes = vec![Node::Row(0), Node::Next(0), Node::PublicValue(0), Node::IsLastRow];
            file.nodes.extend([0, 1, 2].map(|value| Node::Constant(Element(value))));
            for count in 7..14 {
                let operations = [Node::Add, Node::Sub, Node::Mul, |operand, _| Node::Neg(operand)];
                file.nodes.push(operations[random.usize(..4)](random.u32(..count), random.u32(..count)));
            }
            file.constraints = vec![13, 10, 12];
            let air = DataAir::<KoalaBear>::of_file(file).unwrap();
            assert_eq!(air.digest(), air_digest(&air).unwrap(), "{air:?}");
        }
    }
}
