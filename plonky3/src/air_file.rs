//! The AIR file: JSON with a version, which users store. `docs/reference/plonky3.md` describes it.

use std::borrow::Cow;

use primeshade_host::{Result, ensure, error};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

const FORMAT: &str = "primeshade-air";

const MOST_BYTES: usize = 64 << 20;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct AirFile {
    #[serde(rename = "format")]
    _format: String,
    version: u64,
    pub(crate) field: String,
    pub(crate) columns: usize,
    pub(crate) public_values: usize,
    pub(crate) next_row_columns: Vec<usize>,
    // By default serde takes a missing key for a null, and these two shape the proof.
    #[serde(deserialize_with = "Option::deserialize")]
    pub(crate) max_constraint_degree: Option<usize>,
    #[serde(deserialize_with = "Option::deserialize")]
    pub(crate) preprocessed: Option<Preprocessed>,
    pub(crate) periodic: Vec<Vec<Element>>,
    pub(crate) nodes: Vec<Node>,
    pub(crate) constraints: Vec<u32>,
    /// Version 2 has this key, and version 1 does not.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    lookups: Option<Vec<Lookup>>,
}

/// Tuples that each row puts on one bus. On each bus, every tuple's counts must add up to zero over all rows and tables.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Lookup {
    /// A local lookup has none, since it is a bus of its own.
    #[serde(deserialize_with = "Option::deserialize")]
    pub(crate) bus: Option<String>,
    pub(crate) tuples: Vec<Tuple>,
    /// An exclusive lookup has a flag for each tuple. In each row at most one is 1, and only that tuple counts.
    #[serde(deserialize_with = "Option::deserialize")]
    pub(crate) flags: Option<Vec<u32>>,
    /// The most that one row's counts can add up to, leaving out those of a table that provides.
    pub(crate) bound: u32,
}

/// Indices of nodes.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Tuple {
    pub(crate) values: Vec<u32>,
    pub(crate) count: u32,
}

impl Lookup {
    /// All the nodes that it names.
    pub(crate) fn roots(&self) -> impl Iterator<Item = u32> {
        let of_tuples = self.tuples.iter().flat_map(|tuple| tuple.values.iter().chain([&tuple.count]));
        of_tuples.chain(self.flags.iter().flatten()).copied()
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct Preprocessed {
    pub(crate) columns: usize,
    pub(crate) next_row_columns: Vec<usize>,
    /// Row-major.
    pub(crate) values: Vec<Element>,
}

/// An operation names earlier nodes, so the graph has no cycle and the file no nesting.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Node {
    IsFirstRow,
    IsLastRow,
    IsTransition,
    Row(u32),
    Next(u32),
    Preprocessed(u32),
    PreprocessedNext(u32),
    Periodic(u32),
    PublicValue(u32),
    Constant(Element),
    /// The X of the extension F[X]/(X^d − W). Every other constant of the extension is a polynomial in it.
    ExtensionGenerator,
    Add(u32, u32),
    Sub(u32, u32),
    Mul(u32, u32),
    Neg(u32),
}

impl Node {
    pub(crate) fn operands(self) -> impl Iterator<Item = u32> {
        let (left, right) = match self {
            Self::Add(left, right) | Self::Sub(left, right) | Self::Mul(left, right) => (Some(left), Some(right)),
            Self::Neg(operand) => (Some(operand), None),
            _ => (None, None),
        };
        left.into_iter().chain(right)
    }
}

/// A plain value. It is a string, since JavaScript rounds a large number as it parses it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Element(pub(crate) u64);

impl Serialize for Element {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&self.0)
    }
}

impl<'de> Deserialize<'de> for Element {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = Cow::<str>::deserialize(deserializer)?;
        let value = match text.trim().split_at_checked(2) {
            Some(("0x" | "0X", digits)) => u64::from_str_radix(digits, 16),
            _ => text.trim().parse(),
        };
        let refusal = |_| de::Error::custom(format_args!("\"{text:.40}\" is not a field element in decimal or 0x hex"));
        value.map(Self).map_err(refusal)
    }
}

/// What every version starts with.
#[derive(Deserialize)]
#[serde(expecting = "a JSON object")]
struct Header {
    format: Option<String>,
    version: Option<u64>,
}

impl AirFile {
    /// With no constraints, and no columns of other kinds.
    pub(crate) fn new(field: &str, columns: usize, public_values: usize, next_row_columns: Vec<usize>) -> Self {
        Self {
            _format: FORMAT.into(),
            version: 1,
            field: field.into(),
            columns,
            public_values,
            next_row_columns,
            max_constraint_degree: None,
            preprocessed: None,
            periodic: Vec::new(),
            nodes: Vec::new(),
            constraints: Vec::new(),
            lookups: None,
        }
    }

    /// What it gives is yet to be checked.
    pub(crate) fn parse(text: &str) -> Result<Self> {
        check_size(text)?;
        let text = text.trim_start_matches('\u{feff}');
        let malformed = |cause| error!(InvalidInput, "the AIR is malformed: {:.300}", format!("{cause}"));
        let Header { format, version } = serde_json::from_str(text).map_err(malformed)?;
        ensure!(
            format.is_some_and(|format| format == FORMAT),
            InvalidInput,
            "the AIR lacks \"format\": \"{FORMAT}\"; expected the JSON of defineAir or export_air"
        );
        let version = version.ok_or_else(|| error!(InvalidInput, "the AIR has no version; expected 1 or 2"))?;
        ensure!(
            (1..=2).contains(&version),
            InvalidInput,
            "the AIR has version {version}; expected 1 or 2, so a later one needs a later primeshade"
        );
        let file: Self = serde_json::from_str(text).map_err(malformed)?;
        ensure!(
            file.lookups.is_some() == (version == 2) && (version == 2 || !file.uses_extension()),
            InvalidInput,
            "the AIR has version {version}; expected 2 with the key \"lookups\", or 1 with neither that nor an \
             extensionGenerator"
        );
        Ok(Self { field: file.field.trim().to_ascii_lowercase(), ..file })
    }

    pub(crate) fn to_text(&self) -> Result<String> {
        let text = serde_json::to_string(self).expect("every key is a string");
        check_size(&text).map(|()| text)
    }

    pub(crate) fn lookups(&self) -> &[Lookup] {
        self.lookups.as_deref().unwrap_or_default()
    }

    /// Whether any constraint may lie outside the prime field.
    pub(crate) fn uses_extension(&self) -> bool {
        self.nodes.contains(&Node::ExtensionGenerator)
    }

    /// Adds lookups after its own. It becomes version 2 if it then has anything that version 1 lacks.
    pub(crate) fn add_lookups(&mut self, lookups: Vec<Lookup>) {
        if !lookups.is_empty() || self.uses_extension() {
            self.version = 2;
            self.lookups.get_or_insert_default().extend(lookups);
        }
    }

    pub(crate) fn longest_period(&self) -> usize {
        self.periodic.iter().map(Vec::len).max().unwrap_or(0)
    }
}

fn check_size(text: &str) -> Result<()> {
    ensure!(text.len() <= MOST_BYTES, TooLarge, "the AIR has {} bytes; expected at most 64 MiB", text.len());
    Ok(())
}
