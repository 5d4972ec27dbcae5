//! The few wasm instructions that circom's templates and functions use, with blocks turned into jumps.
//!
//! Every jump goes forward. A loop's body is followed by a [`Instruction::Repeat`], and a branch back to the loop's start
//! is a jump to that.

use wasmparser::{FunctionBody, Operator, Result};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum IntegerOperator {
    Add,
    Subtract,
    Multiply,
    Quotient,
    Remainder,
    ShiftLeft,
    And,
    Or,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

impl IntegerOperator {
    /// Gives nothing for a division by zero.
    pub fn apply(self, a: u32, b: u32) -> Option<u32> {
        Some(match self {
            Self::Add => a.wrapping_add(b),
            Self::Subtract => a.wrapping_sub(b),
            Self::Multiply => a.wrapping_mul(b),
            Self::Quotient => a.checked_div(b)?,
            Self::Remainder => a.checked_rem(b)?,
            Self::ShiftLeft => a.wrapping_shl(b),
            Self::And => a & b,
            Self::Or => a | b,
            Self::Equal => (a == b).into(),
            Self::NotEqual => (a != b).into(),
            Self::Less => (a < b).into(),
            Self::LessOrEqual => (a <= b).into(),
            Self::Greater => (a > b).into(),
            Self::GreaterOrEqual => (a >= b).into(),
        })
    }
}

/// A jump's operand is the place of another instruction, and that of a load or a store is added to its address.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Instruction {
    Constant(u32),
    Get(u32),
    Set(u32),
    Tee(u32),
    Drop,
    Integer(IntegerOperator),
    IsZero,
    Load(u32),
    LoadByte(u32),
    Store(u32),
    StoreByte(u32),
    Jump(u32),
    /// wasm's `if`, which jumps on zero.
    If(u32),
    /// wasm's `br_if`, with which circom tests the condition of a loop.
    JumpIf(u32),
    /// Has the place of its `Repeat`.
    Loop(u32),
    Repeat,
    Call(u32),
    CallIndirect,
    Return,
    /// Any other instruction. It is an error to reach one.
    Unknown,
}

/// A block whose end has not been reached.
#[derive(Default)]
struct Block {
    is_loop: bool,
    /// The instructions that are waiting for the place of its end.
    jumps: Vec<usize>,
    /// An `If` that is waiting for its `else`, or failing that for the end.
    test: Option<usize>,
}

/// Gives the count of the declared locals, and the code. The body must be valid.
pub fn decode(body: &FunctionBody) -> Result<(usize, Vec<Instruction>)> {
    let counts = body.get_locals_reader()?.into_iter().map(|group| group.map(|(count, _)| count as usize));
    let local_count = counts.sum::<Result<_>>()?;
    let (mut code, mut blocks) = (Vec::new(), vec![Block::default()]);
    for operator in body.get_operators_reader()? {
        let (operator, place, innermost) = (operator?, code.len(), blocks.len() - 1);
        match operator {
            Operator::Nop => {}
            // No jump that circom writes has operands to drop, and the evaluator checks that at the function's end.
            Operator::Block { .. } | Operator::Try { .. } | Operator::TryTable { .. } => {
                blocks.push(Block::default());
                code.extend((!matches!(operator, Operator::Block { .. })).then_some(Instruction::Unknown));
            }
            Operator::Loop { .. } => {
                blocks.push(Block { is_loop: true, jumps: vec![place], test: None });
                code.push(Instruction::Loop(0));
            }
            Operator::If { .. } => {
                blocks.push(Block { test: Some(place), ..Block::default() });
                code.push(Instruction::If(0));
            }
            Operator::Else => {
                blocks[innermost].jumps.push(place);
                code.push(Instruction::Jump(0));
                aim_here(&mut code, blocks[innermost].test.take());
            }
            Operator::Br { relative_depth } | Operator::BrIf { relative_depth } => {
                blocks[innermost - relative_depth as usize].jumps.push(place);
                let is_conditional = matches!(operator, Operator::BrIf { .. });
                code.push(if is_conditional { Instruction::JumpIf(0) } else { Instruction::Jump(0) });
            }
            Operator::End => {
                let block = blocks.swap_remove(innermost);
                code.extend(block.is_loop.then_some(Instruction::Jump(place as u32 + 2)));
                aim_here(&mut code, block.jumps.into_iter().chain(block.test));
                code.extend(block.is_loop.then_some(Instruction::Repeat));
            }
            _ => code.push(plain(&operator)),
        }
    }
    code.push(Instruction::Return);
    Ok((local_count, code))
}

fn aim_here(code: &mut [Instruction], jumps: impl IntoIterator<Item = usize>) {
    use Instruction::{If, Jump, JumpIf, Loop};
    let here = code.len() as u32;
    for place in jumps {
        if let Jump(target) | If(target) | JumpIf(target) | Loop(target) = &mut code[place] {
            *target = here;
        }
    }
}

fn plain(operator: &Operator) -> Instruction {
    use {Instruction::*, IntegerOperator::*};
    match *operator {
        Operator::I32Const { value } => Constant(value as u32),
        Operator::LocalGet { local_index } => Get(local_index),
        Operator::LocalSet { local_index } => Set(local_index),
        Operator::LocalTee { local_index } => Tee(local_index),
        Operator::Drop => Drop,
        Operator::I32Add => Integer(Add),
        Operator::I32Sub => Integer(Subtract),
        Operator::I32Mul => Integer(Multiply),
        Operator::I32DivU => Integer(Quotient),
        Operator::I32RemU => Integer(Remainder),
        Operator::I32Shl => Integer(ShiftLeft),
        Operator::I32And => Integer(And),
        Operator::I32Or => Integer(Or),
        Operator::I32Eq => Integer(Equal),
        Operator::I32Ne => Integer(NotEqual),
        Operator::I32LtU => Integer(Less),
        Operator::I32LeU => Integer(LessOrEqual),
        Operator::I32GtU => Integer(Greater),
        Operator::I32GeU => Integer(GreaterOrEqual),
        Operator::I32Eqz => IsZero,
        Operator::I32Load { memarg } => Load(memarg.offset as u32),
        Operator::I32Load8U { memarg } => LoadByte(memarg.offset as u32),
        Operator::I32Store { memarg } => Store(memarg.offset as u32),
        Operator::I32Store8 { memarg } => StoreByte(memarg.offset as u32),
        Operator::Call { function_index } => Call(function_index),
        Operator::CallIndirect { .. } => CallIndirect,
        Operator::Return => Return,
        _ => Unknown,
    }
}
