//! A module from circom 2, read and checked.
//!
//! Its functions are a library of field arithmetic, a few that make up its interface, and those that circom compiled from
//! the circuit. Each template instance has a `_create` and a `_run`, and each circom function has one of its own. These compute
//! addresses with integer instructions, and pass them to the library. The addresses are those of *cells*, which are field
//! elements of 40 bytes.

mod code;
mod layout;
mod library;
mod sections;

use std::collections::BTreeSet;

use primeshade_host::{Error, Result, ensure, error};
use primeshade_runtime::bytecode::HostCall;
use primeshade_runtime::field::{Field, Operator};
use wasmparser::{FunctionBody, TypeRef};

pub use code::{Instruction, IntegerOperator};
pub use layout::{CELL_BYTES, Layout, STACK_POINTER};
pub use library::Intrinsic;
pub use sections::Sections;

/// Before 2.0.8 a module tells only its major version.
const NEWEST_VERSION: [i32; 3] = [2, 2, 3];
pub const VERSION_EXPORTS: [&str; 3] = ["getVersion", "getMinorVersion", "getPatchVersion"];
/// Only circom 2.2.0 imports this, for debugging the compiler itself.
const DEBUG_IMPORT: &str = "printDebug";

/// The error for a module that is not as circom writes them.
pub fn unknown(cause: impl std::fmt::Display) -> Error {
    error!(InvalidInput, "the .wasm file {cause}; expected one from circom 2.0.3 to 2.2.3, as its --wasm wrote it")
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// The evaluator knows what it does, and does not look inside.
    Intrinsic(Intrinsic),
    /// A template's `_run`. It takes the address of a component.
    Template,
    /// A circom function. It takes the address and the count of its results, and its arguments are on top of the stack.
    Function,
    /// Any other.
    Plain,
}

pub struct Function {
    pub role: Role,
    pub parameter_count: usize,
    /// Including the parameters.
    pub local_count: usize,
    pub has_result: bool,
    pub code: Vec<Instruction>,
    /// The variables that it adds a constant to or takes one from in place, by their cells' numbers in its frame.
    pub counters: Vec<u32>,
}

pub struct Circuit<'a> {
    pub sections: Sections<'a>,
    pub functions: Vec<Function>,
    pub field: Field,
    pub layout: Layout,
    /// The value of each of [`VERSION_EXPORTS`] that it has.
    pub version: Vec<i32>,
}

impl<'a> Circuit<'a> {
    pub fn read(bytes: &'a [u8]) -> Result<Self> {
        let sections = Sections::read(bytes)?;
        check_is_original(&sections)?;
        let mut functions = Vec::new();
        for index in 0..sections.function_types.len() as u32 {
            let body = (index as usize).checked_sub(sections.imports.len()).map(|place| &sections.bodies[place]);
            functions.push(read_function(&sections, index, body)?);
        }
        let code_of = |name: &str| Ok(&functions[sections.function_named(name)? as usize].code[..]);

        let exported = VERSION_EXPORTS.iter().take_while(|name| sections.exported(name).is_some());
        let version = exported.map(|name| layout::returned_constant(code_of(name)?)).collect::<Result<Vec<_>>>()?;
        if version.first() != Some(&2) || version[..] > NEWEST_VERSION[..] {
            let parts: Vec<_> = version.iter().map(i32::to_string).collect();
            return Err(unknown(format!("is from circom {}", parts.join("."))));
        }
        let field = library::checked_field(&sections, &code_of)?;
        let layout = Layout::read(&sections, &code_of)?;
        Ok(Self { sections, functions, field, layout, version })
    }

    /// The count of a template's inputs. Its `_create` comes just before its `_run`, and stores that in each component.
    pub fn input_count(&self, template: u32) -> u32 {
        let create = &self.functions[template.saturating_sub(1) as usize].code;
        let stored = create.windows(2).find_map(|pair| match *pair {
            [Instruction::Constant(count), Instruction::Store(8)] => Some(count),
            _ => None,
        });
        stored.unwrap_or(0).min(self.layout.signals.len() as u32 / CELL_BYTES)
    }

    /// The size of the record of a template's component, by which its `_create` moves the pointer to the next free one.
    pub fn record_bytes(&self, template: u32) -> u32 {
        let create = &self.functions[template.saturating_sub(1) as usize].code;
        let moved = create.windows(3).find_map(|code| match *code {
            [Instruction::Constant(bytes), Instruction::Integer(IntegerOperator::Add), Instruction::Store(0)] => {
                Some(bytes)
            }
            _ => None,
        });
        moved.unwrap_or(0)
    }

    /// A function as the circuit's author knows it. circom adds a number to each name, and `_run` to a template's.
    pub fn describe(&self, function: u32) -> String {
        let name = self.sections.names.get(&function).copied().unwrap_or_default();
        let name = name.trim_end_matches("_run").rsplit_once('_').map_or(name, |(start, _)| start).escape_debug();
        let is_template = self.functions[function as usize].role == Role::Template;
        format!("{} {name}", if is_template { "template" } else { "function" })
    }
}

fn check_is_original(sections: &Sections) -> Result<()> {
    ensure!(
        sections.exported("getWitnessStart").is_none(),
        InvalidInput,
        "the .wasm file is already optimised; expected the one that circom wrote"
    );
    if sections.exported("setInputSignal").is_none() || sections.exported("getVersion").is_none() {
        return Err(unknown("is no circuit"));
    }
    if sections.names.is_empty() {
        return Err(unknown("has no names for its functions, as after wasm-opt or wasm-strip"));
    }
    let is_known = |name| host_call(name).is_some() || name == DEBUG_IMPORT;
    let mut imports = sections.imports.iter();
    match imports
        .find(|import| import.module != "runtime" || !is_known(import.name) || !matches!(import.ty, TypeRef::Func(_)))
    {
        Some(import) => Err(unknown(format!("imports {:?} from {:?}", import.name, import.module))),
        None if sections.has_start || !sections.globals.is_empty() => Err(unknown("has globals or a start function")),
        None => Ok(()),
    }
}

pub fn host_call(import: &str) -> Option<HostCall> {
    Some(match import {
        "exceptionHandler" => HostCall::ExceptionHandler,
        "printErrorMessage" => HostCall::PrintErrorMessage,
        "writeBufferMessage" => HostCall::WriteBufferMessage,
        "showSharedRWMemory" => HostCall::ShowSharedMemory,
        _ => return None,
    })
}

fn read_function(sections: &Sections, index: u32, body: Option<&FunctionBody>) -> Result<Function> {
    let signature = sections.signature(index);
    let (parameter_count, has_result) = (signature.params().len(), !signature.results().is_empty());
    let (declared_locals, code) = match body {
        Some(body) => code::decode(body).map_err(sections::damaged)?,
        None => (0, vec![Instruction::Unknown]),
    };
    let intrinsic = |index: u32| match sections.imports.get(index as usize) {
        Some(import) => host_call(import.name).map(Intrinsic::Host),
        None => library::intrinsic(sections.names.get(&index)?),
    };
    let has_frame = |step: &Instruction| matches!(*step, Instruction::Call(callee) if intrinsic(callee) == Some(Intrinsic::ReserveStack));
    let role = match intrinsic(index) {
        Some(intrinsic) => Role::Intrinsic(intrinsic),
        None if !code.iter().any(has_frame) => Role::Plain,
        None if parameter_count == 1 => Role::Template,
        None if parameter_count == 2 => Role::Function,
        None => return Err(unknown("has a function that is neither a template nor a circom function")),
    };
    let is_step = |callee| matches!(intrinsic(callee), Some(Intrinsic::Apply(Operator::Add | Operator::Subtract)));
    let counters = code.windows(15).filter_map(|statement| incremented(statement, is_step)).collect::<BTreeSet<_>>();
    let local_count = parameter_count + declared_locals;
    Ok(Function { role, parameter_count, local_count, has_result, code, counters: counters.into_iter().collect() })
}

/// The cell of `i`, if this is the start of `i = i ± constant`. A variable's address takes five instructions, and that of the
/// sum's temporary three.
fn incremented(statement: &[Instruction], is_step: impl Fn(u32) -> bool) -> Option<u32> {
    use Instruction::{Call, Constant};
    let [Constant(cell), Constant(CELL_BYTES), .., Constant(_), Call(callee)] = *statement else { return None };
    (statement[..5] == statement[8..13] && is_step(callee)).then_some(cell)
}
