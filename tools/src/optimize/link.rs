//! Joins the runtime, the program and, if the program can bail out, the original code in one module.
//!
//! The functions are the original's imports, the runtime's functions, the original's, and last the *glue*: a small function for
//! each import of either that the host does not serve. The memory has the runtime's stack and statics, the program, the slots,
//! the inputs and the witness. The original's memory is added after those when it is first needed.

use std::convert::Infallible;

use primeshade_host::{Result, error};
use primeshade_runtime::bytecode::HostCall;
use wasm_encoder::reencode::{self, Reencode};
use wasm_encoder::{
    BlockType, CodeSection, ConstExpr, DataCountSection, DataSection, ElementSection, Elements, EntityType, ExportKind,
    ExportSection, Function, FunctionSection, GlobalSection, ImportSection, InstructionSink, MemArg, MemorySection,
    MemoryType, Module, RefType, TableSection, TableType, TypeSection,
};
use wasmparser::{ExternalKind, Operator};

use super::assemble::Assembly;
use super::circom::{Circuit, Sections, VERSION_EXPORTS, host_call};
use super::image::Image;

const PAGE_BYTES: u32 = 1 << 16;
/// circom's code for a memory that cannot grow.
const OUT_OF_MEMORY: i32 = 5;
/// The runtime's export that takes the original's calls to the host.
const FORWARD: &str = "forward";
/// circom 2.0.3 does not export it.
const INPUT_SIZE: &str = "getInputSignalSize";

/// Moves a module's code to its place in the joint one.
struct Relocation {
    /// The new number of each function.
    functions: Vec<u32>,
    first_type: u32,
    /// It is added to the offset of each access. An address that was past the end of the memory then still is.
    first_page: u32,
}

impl Reencode for Relocation {
    type Error = Infallible;

    fn function_index(&mut self, function: u32) -> Result<u32, reencode::Error> {
        Ok(self.functions[function as usize])
    }

    fn type_index(&mut self, index: u32) -> Result<u32, reencode::Error> {
        Ok(self.first_type + index)
    }

    fn mem_arg(&mut self, access: wasmparser::MemArg) -> Result<MemArg, reencode::Error> {
        let offset = access.offset + u64::from(self.first_page * PAGE_BYTES);
        Ok(MemArg { offset, align: access.align.into(), memory_index: 0 })
    }
}

struct Linker<'a> {
    circuit: &'a Circuit<'a>,
    runtime: Sections<'a>,
    has_original: bool,
    image: Image,
    /// The size of the memory without the original's.
    pages: u32,
    glue: Vec<(u32, Function)>,
}

pub fn link(circuit: &Circuit, runtime: &[u8], assembly: &Assembly) -> Result<Vec<u8>> {
    let runtime = Sections::read(runtime)?;
    let image = Image::new(circuit, assembly, runtime.memory_pages * PAGE_BYTES)?;
    let (pages, has_original) = (image.end.div_ceil(PAGE_BYTES.into()) as u32, !assembly.bail_outs.is_empty());
    let mut linker = Linker { circuit, runtime, has_original, image, pages, glue: Vec::new() };
    let module = linker.module().map_err(|cause| error!(Internal, "the circuit was not linked: {cause}"))?;
    wasmparser::validate(&module).map_err(|cause| error!(Internal, "the linked circuit is not valid: {cause}"))?;
    Ok(module)
}

impl<'a> Linker<'a> {
    fn original(&self) -> &'a Sections<'a> {
        &self.circuit.sections
    }

    fn runtime_function(&self, function: u32) -> u32 {
        function - self.runtime.imports.len() as u32 + self.original().imports.len() as u32
    }

    fn original_function(&self, function: u32) -> u32 {
        function + self.runtime.bodies.len() as u32
    }

    fn host_import(&self, name: &str) -> Option<u32> {
        self.original().imports.iter().position(|import| import.name == name).map(|place| place as u32)
    }

    /// The original's types come first.
    fn runtime_type(&self, function: u32) -> u32 {
        self.original().types.len() as u32 + self.runtime.function_types[function as usize]
    }

    fn add_glue(&mut self, signature: u32, write: impl FnOnce(&Self, &mut InstructionSink)) -> u32 {
        let mut function = Function::new([]);
        write(self, &mut function.instructions());
        function.instructions().end();
        self.glue.push((signature, function));
        let original_count = if self.has_original { self.original().bodies.len() } else { 0 };
        (self.original().imports.len() + self.runtime.bodies.len() + original_count + self.glue.len() - 1) as u32
    }

    /// The function that serves one of the runtime's imports.
    fn resolve_for_runtime(&mut self, index: u32) -> u32 {
        let name = self.runtime.imports[index as usize].name;
        let exported = name.strip_prefix("original_").and_then(|name| self.original().exported(name));
        let in_original = exported.filter(|_| self.has_original).map(|function| self.original_function(function));
        self.host_import(name).or(in_original).unwrap_or_else(|| {
            self.add_glue(self.runtime_type(index), |linker, code| {
                match name {
                    "program" => code.i32_const(linker.image.address as i32),
                    "divide_by_zero" => code.i64_const(0).i64_const(0).i64_div_u().drop(),
                    "load_original" if linker.has_original => linker.load_original(code),
                    _ => code.unreachable(),
                };
            })
        })
    }

    fn load_original<'s, 'c>(&self, code: &'s mut InstructionSink<'c>) -> &'s mut InstructionSink<'c> {
        code.memory_size(0).i32_const(self.pages as i32).i32_eq().if_(BlockType::Empty);
        code.i32_const(self.original().memory_pages as i32).memory_grow(0).i32_const(-1).i32_eq().if_(BlockType::Empty);
        self.host_import("exceptionHandler").map(|handler| code.i32_const(OUT_OF_MEMORY).call(handler));
        code.unreachable().end().else_();
        code.i32_const((self.pages * PAGE_BYTES) as i32).i32_const(0);
        code.memory_size(0).i32_const(self.pages as i32).i32_sub().i32_const(PAGE_BYTES as i32).i32_mul();
        code.memory_fill(0).end();
        for (&(address, bytes), segment) in self.original().data.iter().zip(0..) {
            let address = address.wrapping_add(self.pages * PAGE_BYTES);
            code.i32_const(address as i32).i32_const(0).i32_const(bytes.len() as i32).memory_init(0, segment);
        }
        code
    }

    /// The function that serves one of the original's imports.
    fn resolve_for_original(&mut self, index: u32) -> u32 {
        let Some(call) = host_call(self.original().imports[index as usize].name) else { return index };
        let forward = self.runtime_function(self.runtime.exported(FORWARD).expect("the runtime forwards calls"));
        self.add_glue(self.original().function_types[index as usize], |_, code| {
            code.i32_const(call as i32);
            if call == HostCall::ExceptionHandler { code.local_get(0) } else { code.i32_const(0) }.call(forward);
        })
    }

    fn module(&mut self) -> Result<Vec<u8>, reencode::Error> {
        let original = self.original();
        let (mut functions, mut code) = (FunctionSection::new(), CodeSection::new());
        let numbers = (0..self.runtime.function_types.len() as u32).map(|index| {
            if (index as usize) < self.runtime.imports.len() {
                self.resolve_for_runtime(index)
            } else {
                self.runtime_function(index)
            }
        });
        let mut relocation =
            Relocation { functions: numbers.collect(), first_type: original.types.len() as u32, first_page: 0 };
        relocation.copy_functions(&self.runtime, &mut functions, &mut code)?;
        let mut globals = GlobalSection::new();
        self.runtime.globals.iter().try_for_each(|global| relocation.parse_global(&mut globals, global.clone()))?;

        let (mut tables, mut elements, mut data) = (TableSection::new(), ElementSection::new(), DataSection::new());
        if self.has_original {
            let numbers = (0..original.function_types.len() as u32).map(|index| {
                if (index as usize) < original.imports.len() {
                    self.resolve_for_original(index)
                } else {
                    self.original_function(index)
                }
            });
            let mut relocation = Relocation { functions: numbers.collect(), first_type: 0, first_page: self.pages };
            relocation.copy_functions(original, &mut functions, &mut code)?;
            let table: Vec<_> =
                original.table.iter().map(|&function| relocation.functions[function as usize]).collect();
            let minimum = table.len() as u64;
            tables.table(TableType {
                element_type: RefType::FUNCREF,
                minimum,
                maximum: None,
                table64: false,
                shared: false,
            });
            elements.active(None, &ConstExpr::i32_const(0), Elements::Functions(table.into()));
            original.data.iter().for_each(|(_, bytes)| _ = data.passive(bytes.iter().copied()));
        }
        for (address, bytes) in self.runtime.data.iter().copied().chain([(self.image.address, &self.image.bytes[..])]) {
            data.active(0, &ConstExpr::i32_const(address as i32), bytes.iter().copied());
        }

        let exports = self.exports();
        for (signature, function) in &self.glue {
            functions.function(*signature);
            code.function(function);
        }
        let mut types = TypeSection::new();
        for signature in original.types.iter().chain(&self.runtime.types) {
            types.ty().func_type(&relocation.func_type(signature.clone())?);
        }
        let mut imports = ImportSection::new();
        for (import, &signature) in original.imports.iter().zip(&original.function_types) {
            imports.import(import.module, import.name, EntityType::Function(signature));
        }
        let mut memories = MemorySection::new();
        let minimum = self.pages.into();
        memories.memory(MemoryType { minimum, maximum: None, memory64: false, shared: false, page_size_log2: None });

        let mut module = Module::new();
        module.section(&types).section(&imports).section(&functions).section(&tables).section(&memories);
        module.section(&globals).section(&exports).section(&elements).section(&DataCountSection { count: data.len() });
        module.section(&code).section(&data);
        Ok(module.finish())
    }

    /// A host's exception, or a trap, leaves the runtime's frames on its stack. So each witness starts with an empty one.
    fn resetting_stack(&mut self, init: u32) -> u32 {
        self.add_glue(self.runtime_type(init), |linker, code| {
            let start = linker.runtime.first_global_value().expect("Rust's first global is its stack pointer");
            code.i32_const(start as i32).global_set(0).local_get(0).call(linker.runtime_function(init));
        })
    }

    fn exports(&mut self) -> ExportSection {
        let mut exports = ExportSection::new();
        exports.export("memory", ExportKind::Memory, 0);
        let mut own = self.runtime.exports.clone();
        own.retain(|export| export.kind == ExternalKind::Func && export.name != FORWARD);
        for export in own {
            let function = match export.name {
                "init" => self.resetting_stack(export.index),
                _ => self.runtime_function(export.index),
            };
            exports.export(export.name, ExportKind::Func, function);
            if export.name == "getInputSignalCount" && self.original().exported(INPUT_SIZE).is_some() {
                exports.export(INPUT_SIZE, ExportKind::Func, function);
            }
        }
        // Hosts behave differently by which of these a circuit has.
        for (name, &part) in VERSION_EXPORTS.iter().zip(&self.circuit.version) {
            let signature =
                self.original().exported(name).map_or(0, |index| self.original().function_types[index as usize]);
            exports.export(name, ExportKind::Func, self.add_glue(signature, |_, code| _ = code.i32_const(part)));
        }
        exports
    }
}

impl Relocation {
    fn copy_functions(
        &mut self,
        from: &Sections,
        functions: &mut FunctionSection,
        code: &mut CodeSection,
    ) -> Result<(), reencode::Error> {
        for (body, &signature) in from.bodies.iter().zip(&from.function_types[from.imports.len()..]) {
            functions.function(self.first_type + signature);
            let mut function = self.new_function_with_parsed_locals(body)?;
            for operator in body.get_operators_reader()? {
                let operator = operator?;
                let is_size = matches!(operator, Operator::MemorySize { .. });
                function.instruction(&self.instruction(operator)?);
                if is_size {
                    function.instructions().i32_const(self.first_page as i32).i32_sub();
                }
            }
            code.function(&function);
        }
        Ok(())
    }
}
