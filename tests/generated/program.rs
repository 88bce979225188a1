//! Random kernels with branches, loops, barriers and shuffles, whose results CUDA defines.

use fastrand::Rng;
use std::ops::Range;

pub const SEEDS: Range<u64> = 0..48;
/// Each thread's variables, which are its results.
pub const VARIABLES: usize = 4;
pub const INPUT_LEN: u32 = 1024;
pub const PRIVATE_LEN: u32 = 4;

#[derive(Clone, Copy)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Xor,
    And,
    Or,
    ShiftRight,
    Divide,
    Remainder,
    Less,
    SignedMin,
}

pub enum Value {
    Constant(u32),
    Variable(usize),
    /// The thread's number in its block.
    Thread,
    ThreadAlong(usize),
    Block,
    Input(Box<Value>),
    Private(Box<Value>),
    Binary(Operator, Box<Value>, Box<Value>),
}

pub enum Step {
    Assign(usize, Value),
    SetPrivate(Value, Value),
    If(Value, Vec<Step>, Vec<Step>),
    /// Runs its body as often as the value's low two bits say.
    Loop(Value, Vec<Step>),
    BreakIf(Value),
    ContinueIf(Value),
    ExitIf(Value),
    /// Takes the variable from another thread, through shared memory.
    Exchange(usize, Value),
    Count(usize, Value),
    /// Takes the variable from another lane, if that lane is there.
    Shuffle(usize, Value),
    Ballot(usize, Value),
}

#[allow(dead_code, reason = "the source needs no block size, and the reference no masks")]
pub struct Program {
    pub block: (u32, u32, u32),
    /// Whether the source keeps the mask of each warp's lanes up to date.
    pub uses_warps: bool,
    pub steps: Vec<Step>,
}

/// What the code at some place may do.
#[derive(Clone, Copy)]
struct Place {
    depth: u32,
    /// Whether all threads of the block that have not exited are here.
    is_uniform: bool,
    knows_mask: bool,
    can_break: bool,
}

fn binary(operator: Operator, left: Value, right: Value) -> Value {
    Value::Binary(operator, left.into(), right.into())
}

/// Indices and small constants are common, since they lead to the lowering's guesses of linearity.
fn value(rng: &mut Rng, depth: u32) -> Value {
    use Operator::*;
    match rng.u32(..if depth == 0 { 7 } else { 18 }) {
        0 => Value::Constant(
            [rng.u32(..), 1 << rng.u32(..7), (1 << rng.u32(..8)) - 1, rng.u32(..50)]
                [rng.usize(..4)],
        ),
        1..=3 => Value::Variable(rng.usize(..VARIABLES)),
        4 => Value::Thread,
        5 => Value::ThreadAlong(rng.usize(..4) % 3),
        6 => Value::Block,
        7 | 8 => Value::Input(value(rng, depth - 1).into()),
        9 => Value::Private(value(rng, depth - 1).into()),
        kind => {
            let operator = [
                Add, Add, Subtract, Multiply, Xor, And, Or, ShiftRight, Divide, Remainder, Less,
                SignedMin,
            ][rng.usize(..12)];
            let right =
                if kind < 14 { Value::Constant(rng.u32(..70)) } else { value(rng, depth - 1) };
            binary(operator, value(rng, depth - 1), right)
        }
    }
}

fn condition(rng: &mut Rng) -> Value {
    match rng.bool() {
        true => binary(Operator::And, value(rng, 2), Value::Constant(1 << rng.u32(..5))),
        false => binary(Operator::Less, value(rng, 1), Value::Constant(rng.u32(..100))),
    }
}

fn step(rng: &mut Rng, place: Place) -> Step {
    let variable = rng.usize(..VARIABLES);
    let is_uniform = place.is_uniform && rng.bool();
    let inner = Place { depth: place.depth + 1, is_uniform, ..place };
    let by_block =
        |rng: &mut Rng| binary(Operator::Add, Value::Block, Value::Constant(rng.u32(..4)));
    match rng.u32(..16) {
        0..=2 if place.depth < 3 => {
            let test = if is_uniform {
                binary(Operator::And, by_block(rng), Value::Constant(1))
            } else {
                condition(rng)
            };
            Step::If(test, steps(rng, inner, 1..4), steps(rng, inner, 0..3))
        }
        3 | 4 if place.depth < 3 => {
            let can_break = !is_uniform && (!place.knows_mask || rng.bool());
            let inner = Place { can_break, knows_mask: place.knows_mask && !can_break, ..inner };
            Step::Loop(
                if is_uniform { by_block(rng) } else { value(rng, 2) },
                steps(rng, inner, 1..5),
            )
        }
        5 | 6 if place.can_break => Step::BreakIf(condition(rng)),
        7 if place.can_break => Step::ContinueIf(condition(rng)),
        5 if place.depth == 0 => {
            Step::ExitIf(binary(Operator::And, condition(rng), condition(rng)))
        }
        6 | 7 if place.is_uniform => Step::Exchange(variable, value(rng, 2)),
        8 if place.is_uniform => Step::Count(variable, condition(rng)),
        9..=11 if place.knows_mask => Step::Shuffle(variable, value(rng, 2)),
        12 if place.knows_mask => Step::Ballot(variable, condition(rng)),
        13 => Step::SetPrivate(value(rng, 1), value(rng, 2)),
        _ => Step::Assign(
            variable,
            binary(Operator::Add, Value::Variable(rng.usize(..VARIABLES)), value(rng, 3)),
        ),
    }
}

fn steps(rng: &mut Rng, place: Place, count: Range<usize>) -> Vec<Step> {
    (0..rng.usize(count)).map(|_| step(rng, place)).collect()
}

impl Program {
    pub fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let block = [(128, 1, 1), (101, 1, 1), (10, 3, 3), (48, 2, 1), (32, 2, 2)][rng.usize(..5)];
        let uses_warps = !seed.is_multiple_of(3);
        Self {
            block,
            uses_warps,
            steps: steps(
                &mut rng,
                Place { depth: 0, is_uniform: true, knows_mask: uses_warps, can_break: false },
                8..14,
            ),
        }
    }
}
