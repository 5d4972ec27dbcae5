//! Valid WGSL that some compiler rejects, miscompiles or stalls on.

use std::collections::{HashMap, HashSet};
use std::iter::successors;

use naga::valid::{FunctionInfo, ModuleInfo};
use naga::{AddressSpace, BinaryOperator, Block, Expression, Function, Module, ScalarKind, Statement, TypeInner};

const ALIASED_CONSTRUCTOR: &str = "Safari 26 miscompiles an array constructor named by an alias (WebKit bug 323543)";
const NESTED_CONSTANT: &str = "Safari 26 rejects a nested array type in a constant's value (WebKit bug 302750)";
const CALL_AS_FOR_CLAUSE: &str = "older WebKit does not parse a call as the first or last clause of a `for`";
const STEP_AS_FIRST_CLAUSE: &str = "the naga in Deno 2.8 does not parse `++` or `--` as the first clause of a `for`";
const UNINITIALISED: &str =
    "naga lets a variable with no initialiser keep its value from one turn of a loop to the next";
const SIGNED_OVERFLOW: &str = "Safari leaves i32 overflow undefined, so products and left shifts must be in u32";
const INDEXED_CONSTANT: &str = "a `const` array indexed at run time stalls lavapipe, and can overflow Safari's stack";
const INDEXED_VALUE: &str = "Deno 2.5 crashes on an array that is twice indexed at run time, and is not a variable";
const LARGE_VARIABLES: &str =
    "Safari allows a function 8,192 bytes of variables in all its blocks, and as many private";
const INDEXED_PRIVATE_TABLE: &str =
    "Adreno's driver has miscompiled a private array with an initialiser and a run-time index (wgpu issue 2252)";
const INDEXED_COMPONENT_STORE: &str =
    "Direct3D's FXC does not compile a store to a vector's component by a run-time index (wgpu issue 8334)";
/// Chromium starts each loop that it cannot prove finite with a `break` of its own. Mesa moves a loop's first `break` to its end
/// if the first turn is sure to pass it, or if some variable enters the next turn as a constant. That then holds for the two in turn.
const CONSTANT_BEFORE_BREAK: &str =
    "Mesa's compiler for Apple's GPUs never finishes a loop that sets a variable to a constant, and then may `break`";

const MOST_VARIABLE_BYTES: u32 = 8192;

/// The traps that a shader falls into. Sums of i32 are left to the ranges that its comments prove.
pub(super) fn find(source: &str, module: &Module, info: &ModuleInfo) -> Vec<&'static str> {
    let lines: Vec<&str> = source.lines().map(|line| line.split("//").next().unwrap().trim()).collect();
    let code = lines.join("\n");
    let helpers = module.functions.iter().map(|(handle, function)| (function, &info[handle]));
    let functions: Vec<_> = helpers.chain([(&module.entry_points[0].function, info.get_entry_point(0))]).collect();

    let size = |ty: naga::Handle<naga::Type>| module.types[ty].inner.size(module.to_ctx());
    let private = module.global_variables.iter().filter(|(_, global)| global.space == AddressSpace::Private);
    let local_bytes =
        functions.iter().map(|(function, _)| function.local_variables.iter().map(|(_, v)| size(v.ty)).sum());
    let mut variable_bytes = local_bytes.chain([private.map(|(_, global)| size(global.ty)).sum::<u32>()]);

    let mut constants = code.split("const ").skip(1).filter_map(|rest| rest.split(';').next());
    let checks = [
        (ALIASED_CONSTRUCTOR, has_aliased_constructor(&code)),
        (NESTED_CONSTANT, constants.any(|declaration| declaration.contains("array<array<"))),
        (CALL_AS_FOR_CLAUSE, lines.iter().any(|line| has_call_as_for_clause(line))),
        (STEP_AS_FIRST_CLAUSE, lines.iter().any(|line| has_step_as_first_clause(line))),
        (UNINITIALISED, lines.iter().any(|line| line.starts_with("var ") && !line.contains('='))),
        (SIGNED_OVERFLOW, functions.iter().any(|(function, info)| can_overflow_signed(function, info, module))),
        (INDEXED_CONSTANT, functions.iter().any(|(function, _)| indexes_a_constant(function))),
        (INDEXED_VALUE, functions.iter().any(|(function, info)| indexes_a_value_twice(function, info, module))),
        (LARGE_VARIABLES, variable_bytes.any(|bytes| bytes > MOST_VARIABLE_BYTES)),
        (INDEXED_PRIVATE_TABLE, functions.iter().any(|(function, _)| indexes_a_private_table(function, module))),
        (INDEXED_COMPONENT_STORE, functions.iter().any(|(function, info)| stores_by_component(function, info, module))),
        (CONSTANT_BEFORE_BREAK, functions.iter().any(|(function, _)| sets_a_constant_before_a_break(function, module))),
    ];
    checks.into_iter().filter(|(_, is_found)| *is_found).map(|(trap, _)| trap).collect()
}

/// `Alias()` is safe. naga forgets how a constructor was spelt, so this reads the text.
fn has_aliased_constructor(code: &str) -> bool {
    let declarations = code.split("alias ").skip(1).filter_map(|rest| rest.split(';').next()?.split_once(" = "));
    let aliases: HashMap<&str, &str> = declarations.collect();
    let is_array =
        |name: &&&str| successors(Some(*name), |name| aliases.get(**name)).any(|ty| ty.starts_with("array<"));
    aliases.keys().filter(is_array).any(|alias| {
        code.match_indices(&format!("{alias}(")).any(|(start, call)| {
            let is_whole_name = !code[..start].ends_with(|last: char| last.is_alphanumeric() || last == '_');
            is_whole_name && !code[start + call.len()..].starts_with(')')
        })
    })
}

fn has_call_as_for_clause(line: &str) -> bool {
    let Some(header) = line.strip_prefix("for (") else { return false };
    header.split(';').step_by(2).any(|clause| clause.contains('(') && !clause.contains(['=', '+', '-']))
}

fn has_step_as_first_clause(line: &str) -> bool {
    let first_clause = line.strip_prefix("for (").and_then(|header| header.split(';').next());
    first_clause.is_some_and(|clause| clause.ends_with("++") || clause.ends_with("--"))
}

/// naga has already folded the operations on constants.
fn can_overflow_signed(function: &Function, info: &FunctionInfo, module: &Module) -> bool {
    function.expressions.iter().any(|(handle, expression)| {
        matches!(expression, Expression::Binary { op: BinaryOperator::Multiply | BinaryOperator::ShiftLeft, .. })
            && info[handle].ty.inner_with(&module.types).scalar_kind() == Some(ScalarKind::Sint)
    })
}

fn indexes_a_constant(function: &Function) -> bool {
    indexed_at_run_time(function).any(|base| is_constant(function, base))
}

fn indexes_a_value_twice(function: &Function, info: &FunctionInfo, module: &Module) -> bool {
    let mut seen = HashSet::new();
    indexed_at_run_time(function)
        .any(|base| matches!(info[base].ty.inner_with(&module.types), TypeInner::Array { .. }) && !seen.insert(base))
}

/// An initialiser of zeros is the same as none.
fn indexes_a_private_table(function: &Function, module: &Module) -> bool {
    indexed_at_run_time(function).any(|base| match *variable_of(function, base) {
        Expression::GlobalVariable(global) => {
            let initialiser = module.global_variables[global].init.map(|value| &module.global_expressions[value]);
            !matches!(initialiser, None | Some(Expression::ZeroValue(_)))
        }
        _ => false,
    })
}

/// Buffers are exempt, since Direct3D addresses them by bytes.
fn stores_by_component(function: &Function, info: &FunctionInfo, module: &Module) -> bool {
    statements(&function.body).into_iter().any(|statement| {
        let Statement::Store { pointer, .. } = *statement else { return false };
        let Expression::Access { base, index } = function.expressions[pointer] else { return false };
        let TypeInner::Pointer { base: target, space } = *info[base].ty.inner_with(&module.types) else { return false };
        matches!(module.types[target].inner, TypeInner::Vector { .. })
            && !matches!(space, AddressSpace::Storage { .. })
            && !is_constant(function, index)
    })
}

/// Only a loop's first branch counts, and only what runs before it. In a `for` with a condition, that is nothing.
fn sets_a_constant_before_a_break(function: &Function, module: &Module) -> bool {
    let breaks = |block: &Block| matches!(in_sequence(block).last(), Some(Statement::Break));
    statements(&function.body).into_iter().any(|statement| {
        let Statement::Loop { body, continuing, break_if } = statement else { return false };
        let mut turn = [in_sequence(body), in_sequence(continuing)].concat();
        let first_branch = turn.iter().position(|statement| branches(statement, module));
        let rest = turn.split_off(first_branch.unwrap_or(turn.len()));
        let may_break = match rest.first() {
            Some(Statement::If { accept, reject, .. }) => breaks(accept) || breaks(reject),
            branch => branch.is_none() && break_if.is_some(),
        };
        may_break && turn.iter().any(|statement| sets_a_constant(statement, function, module, true))
    })
}

fn branches(statement: &Statement, module: &Module) -> bool {
    match *statement {
        Statement::Call { function, .. } => {
            in_sequence(&module.functions[function].body).into_iter().any(|inner| branches(inner, module))
        }
        _ => !blocks_of(statement).is_empty(),
    }
}

/// A called function's own variables do not last from one turn to the next, so `counts_locals` is false there.
fn sets_a_constant(statement: &Statement, function: &Function, module: &Module, counts_locals: bool) -> bool {
    match *statement {
        Statement::Store { pointer, value } => {
            is_constant(function, value)
                && (counts_locals || !matches!(variable_of(function, pointer), Expression::LocalVariable(_)))
        }
        Statement::Call { function: called, .. } => {
            let called = &module.functions[called];
            in_sequence(&called.body).into_iter().any(|statement| sets_a_constant(statement, called, module, false))
        }
        _ => false,
    }
}

/// The statements of a block, with those of its plain inner blocks in their places.
fn in_sequence(block: &Block) -> Vec<&Statement> {
    let opened = block.iter().flat_map(|statement| match statement {
        Statement::Block(inner) => in_sequence(inner),
        _ => vec![statement],
    });
    opened.collect()
}

/// The statements of a block, at any depth.
fn statements(block: &Block) -> Vec<&Statement> {
    let with_inner = |statement| blocks_of(statement).into_iter().flat_map(statements).chain([statement]);
    block.iter().flat_map(with_inner).collect()
}

fn blocks_of(statement: &Statement) -> Vec<&Block> {
    match statement {
        Statement::Block(block) => vec![block],
        Statement::If { accept, reject, .. } => vec![accept, reject],
        Statement::Loop { body, continuing, .. } => vec![body, continuing],
        Statement::Switch { cases, .. } => cases.iter().map(|case| &case.body).collect(),
        _ => Vec::new(),
    }
}

/// What a pointer points into.
fn variable_of(function: &Function, pointer: naga::Handle<Expression>) -> &Expression {
    match &function.expressions[pointer] {
        Expression::Access { base, .. } | Expression::AccessIndex { base, .. } => variable_of(function, *base),
        variable => variable,
    }
}

fn indexed_at_run_time(function: &Function) -> impl Iterator<Item = naga::Handle<Expression>> {
    function.expressions.iter().filter_map(|(_, expression)| match *expression {
        Expression::Access { base, index } if !is_constant(function, index) => Some(base),
        _ => None,
    })
}

fn is_constant(function: &Function, handle: naga::Handle<Expression>) -> bool {
    match &function.expressions[handle] {
        Expression::Constant(_) | Expression::Literal(_) => true,
        Expression::AccessIndex { base, .. } => is_constant(function, *base),
        Expression::Compose { components, .. } => components.iter().all(|&part| is_constant(function, part)),
        _ => false,
    }
}

#[test]
fn each_trap_is_found_in_an_example_and_not_in_its_cure() {
    let examples = [
        (ALIASED_CONSTRUCTOR, "_ = Pair(i, i);", "_ = array(i, i); _ = Pair(); _ = Vector(i, i);"),
        (ALIASED_CONSTRUCTOR, "_ = Twin(\ni, i);", "_ = Twin();"),
        (NESTED_CONSTANT, "const C = array<array<u32, 1>, 1>();", "const C = array(array(1u));"),
        (CALL_AS_FOR_CLAUSE, "for (; i < 1u; nothing()) {}", "for (var j = i; j < 1u; j = abs(j)) {}"),
        (STEP_AS_FIRST_CLAUSE, "var j = i;\nfor (j--; j > 0u; j--) {}", "var j = i;\nfor (j -= 1u; j > 0u; j--) {}"),
        (UNINITIALISED, "var x: u32;", "var x = 0u;"),
        (SIGNED_OVERFLOW, "_ = i32(i) * 3;", "_ = i32(i * 3u) + 2 * 3;"),
        (SIGNED_OVERFLOW, "_ = vec2i(i32(i)) << vec2(1u);", "_ = vec2i(i32(i)) >> vec2(1u);"),
        (INDEXED_CONSTANT, "_ = TABLE[i];", "_ = TABLE[1];"),
        (INDEXED_CONSTANT, "_ = ABSTRACT_TABLE[i];", "var table = ABSTRACT_TABLE; _ = table[i];"),
        (INDEXED_VALUE, "let a = array(i, i); _ = a[i] + a[i / 2];", "var a = array(i, i); _ = a[i] + a[i / 2];"),
        (
            LARGE_VARIABLES,
            "{ var x = array<u32, 2048>(); x[i] = 1u; } { var y = i; y++; }",
            "var x = array<u32, 2048>();",
        ),
        (INDEXED_PRIVATE_TABLE, "_ = private_table[i];", "_ = private_table[1]; _ = private_zeros[i];"),
        (
            INDEXED_COMPONENT_STORE,
            "var v = array(vec2u()); v[0][i] |= 1u;",
            "var v = array(vec2u()); v[i].y = v[0][i];",
        ),
        (
            CONSTANT_BEFORE_BREAK,
            "var x = i; var y = i; loop { x += y; y = 0u; if x > 9u { break; } x++; }",
            "var x = i; var y = i; loop { x += y; y = x; if x > 9u { break; } x++; }",
        ),
        (
            CONSTANT_BEFORE_BREAK,
            "var x = i; loop { { clear(&x); } continuing { break if i > x; } }",
            "var x = i; for (; i > x; x++) { clear(&x); }",
        ),
    ];
    let traps_in = |body: &str| {
        let source = format!(
            "alias Pair = array<u32, 2>; alias Twin = Pair; alias Vector = vec2u; const TABLE = array(1u, 2u);
            const ABSTRACT_TABLE = array(1, 2); fn nothing() {{}} fn clear(x: ptr<function, u32>) {{ *x = 0u; }}
            var<private> private_table = array(1u, 2u); var<private> private_zeros: array<u32, 2>;
            @compute @workgroup_size(1) fn main(@builtin(local_invocation_index) i: u32) {{\n{body}\n}}"
        );
        let (module, info) = super::validated("the example", &source);
        find(&source, &module, &info)
    };
    for (trap, example, cure) in examples {
        assert_eq!([traps_in(example), traps_in(cure)], [vec![trap], vec![]], "{example}");
    }
}
