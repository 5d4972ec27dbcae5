//! The parts of a valid wasm module, which is the original circuit or the runtime.

use primeshade_host::{Error, Result, ensure, error};
use rustc_hash::FxHashMap;
use wasmparser::{
    BinaryReaderError, ConstExpr, DataKind, ElementItems, ElementKind, Export, FuncType, FunctionBody, Global, Import,
    KnownCustom, Name, Operator, Parser, Payload, TypeRef, Validator,
};

use super::unknown;

pub fn damaged(cause: BinaryReaderError) -> Error {
    error!(InvalidInput, "the .wasm file is cut short or damaged: {cause}")
}

#[derive(Default)]
pub struct Sections<'a> {
    pub types: Vec<FuncType>,
    pub imports: Vec<Import<'a>>,
    /// The type of each function, imports first.
    pub function_types: Vec<u32>,
    pub bodies: Vec<FunctionBody<'a>>,
    pub names: FxHashMap<u32, &'a str>,
    pub exports: Vec<Export<'a>>,
    pub globals: Vec<Global<'a>>,
    /// The address and the bytes of each data segment. A later one overwrites an earlier one.
    pub data: Vec<(u32, &'a [u8])>,
    /// The functions in the table.
    pub table: Vec<u32>,
    pub memory_pages: u32,
    pub has_start: bool,
    /// Whether a segment is of a kind that the fields above cannot hold.
    has_other_segments: bool,
}

impl<'a> Sections<'a> {
    pub fn read(bytes: &'a [u8]) -> Result<Self> {
        ensure!(!bytes.is_empty(), InvalidInput, "the .wasm file is empty; expected a circuit");
        ensure!(bytes.starts_with(b"\0asm"), InvalidInput, "the .wasm file is not a WebAssembly module");
        Validator::new().validate_all(bytes).map_err(damaged)?;
        let mut sections = Self::default();
        for payload in Parser::new(0).parse_all(bytes) {
            payload.and_then(|payload| sections.add(payload)).map_err(damaged)?;
        }
        if sections.has_other_segments {
            return Err(unknown("is no circuit, to judge by its segments"));
        }
        Ok(sections)
    }

    fn add(&mut self, payload: Payload<'a>) -> wasmparser::Result<()> {
        match payload {
            Payload::TypeSection(types) => self.types = types.into_iter_err_on_gc_types().collect::<Result<_, _>>()?,
            Payload::ImportSection(imports) => {
                self.imports = imports.into_imports().collect::<Result<_, _>>()?;
                self.function_types.extend(self.imports.iter().filter_map(|import| match import.ty {
                    TypeRef::Func(index) => Some(index),
                    _ => None,
                }));
            }
            Payload::FunctionSection(types) => {
                self.function_types.extend(types.into_iter().collect::<Result<Vec<_>, _>>()?);
            }
            Payload::CodeSectionEntry(body) => self.bodies.push(body),
            Payload::ExportSection(exports) => self.exports = exports.into_iter().collect::<Result<_, _>>()?,
            Payload::GlobalSection(globals) => self.globals = globals.into_iter().collect::<Result<_, _>>()?,
            Payload::StartSection { .. } => self.has_start = true,
            Payload::MemorySection(memories) => {
                self.has_other_segments |= memories.count() != 1;
                for memory in memories {
                    self.memory_pages = memory?.initial as u32;
                }
            }
            Payload::DataSection(segments) => {
                for segment in segments {
                    let segment = segment?;
                    match segment.kind {
                        DataKind::Active { offset_expr, .. } if constant(&offset_expr).is_some() => {
                            self.data.extend(constant(&offset_expr).map(|address| (address, segment.data)));
                        }
                        _ => self.has_other_segments = true,
                    }
                }
            }
            Payload::ElementSection(segments) => {
                for segment in segments {
                    let segment = segment?;
                    match (segment.kind, segment.items) {
                        (ElementKind::Active { offset_expr, .. }, ElementItems::Functions(functions))
                            if constant(&offset_expr) == Some(0) && self.table.is_empty() =>
                        {
                            self.table = functions.into_iter().collect::<Result<_, _>>()?;
                        }
                        _ => self.has_other_segments = true,
                    }
                }
            }
            Payload::CustomSection(section) => {
                let KnownCustom::Name(subsections) = section.as_known() else { return Ok(()) };
                for subsection in subsections {
                    if let Name::Function(names) = subsection? {
                        let entries = names.into_iter().map(|naming| naming.map(|naming| (naming.index, naming.name)));
                        self.names = entries.collect::<Result<_, _>>()?;
                    }
                }
            }
            _ => {}
        }
        Ok(())
    }

    pub fn signature(&self, function: u32) -> &FuncType {
        &self.types[self.function_types[function as usize] as usize]
    }

    pub fn first_global_value(&self) -> Option<u32> {
        constant(&self.globals.first()?.init_expr)
    }

    pub fn exported(&self, name: &str) -> Option<u32> {
        self.exports.iter().find(|export| export.name == name).map(|export| export.index)
    }

    pub fn function_named(&self, name: &str) -> Result<u32> {
        let named = (0..self.function_types.len() as u32).find(|index| self.names.get(index) == Some(&name));
        named.ok_or_else(|| unknown(format!("has no function {name}")))
    }

    /// What the memory holds at first.
    pub fn initial_bytes<const N: usize>(&self, address: u32) -> [u8; N] {
        let mut bytes = [0; N];
        self.read_initial(address, &mut bytes);
        bytes
    }

    pub fn read_initial(&self, address: u32, bytes: &mut [u8]) {
        for &(segment_address, segment) in &self.data {
            let start = address.max(segment_address);
            let from = segment.get((start - segment_address) as usize..).unwrap_or_default();
            let to = bytes.get_mut((start - address) as usize..).unwrap_or_default();
            to.iter_mut().zip(from).for_each(|(to, from)| *to = *from);
        }
    }
}

fn constant(expression: &ConstExpr) -> Option<u32> {
    let mut operators = expression.get_operators_reader();
    match (operators.read(), operators.read()) {
        (Ok(Operator::I32Const { value }), Ok(Operator::End)) => Some(value as u32),
        _ => None,
    }
}
