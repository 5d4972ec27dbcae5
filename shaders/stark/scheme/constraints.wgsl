// Interprets an AIR's constraints, on a batch of rows. A thread runs one segment of the program for one row.
//
// The machine has an accumulator, and a sum in the extension of the terms so far, each times its weight. All else is in slots. A
// slot has a value for each row of the batch, so that neighbouring threads read neighbouring words.
//
// A long segment takes several passes. After each, it leaves its sum and accumulator in DEGREE + 1 slots of its own.

// @kernel

struct Params {
    first_group: u32,
    count: u32,
    log_batch: u32,
    // Where `program` lists the start of each segment, and the end of the last.
    segment_starts: u32,
    first_state_slot: u32,
    // This pass's part of each segment.
    first_step: u32,
    end_step: u32,
}

// An instruction has one of these in its low three bits. The fourth says that its operand, which is the rest, is
// one of `constants` and not a slot.
const LOAD = 0u;
const ADD = 1u;
const SUBTRACT = 2u;
const SUBTRACT_FROM = 3u;
const MULTIPLY = 4u;
const STORE = 5u;
// Adds the accumulator to the sum. Its operand is where its weight starts in `constants`. Weights are plain, and so the sum is.
const ADD_TERM = 6u;

@group(0) @binding(1) var<storage, read> program: array<u32>;
@group(0) @binding(2) var<storage, read> constants: array<Scalar>;
@group(0) @binding(3) var<storage, read_write> slots: array<Scalar>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let index = thread_index(id);
    if index >= params.count {
        return;
    }
    let lane = index & ((1u << params.log_batch) - 1u);
    let segment = index >> params.log_batch;
    let state = ((params.first_state_slot + segment * (DEGREE + 1)) << params.log_batch) + lane;
    var sum = Element();
    var accumulator = Scalar();
    if params.first_step > 0u {
        // @unroll
        for (var i = 0; i < DEGREE; i++) {
            sum[i] = slots[state + (u32(i) << params.log_batch)];
        }
        accumulator = slots[state + (u32(DEGREE) << params.log_batch)];
    }

    let start = program[params.segment_starts + segment];
    let end = min(start + params.end_step, program[params.segment_starts + segment + 1u]);
    for (var step = start + params.first_step; step < end; step++) {
        let instruction = program[step];
        let operation = instruction & 7u;
        let operand = instruction >> 4u;
        let slot = (operand << params.log_batch) + lane;
        if operation == STORE {
            slots[slot] = accumulator;
        } else if operation == ADD_TERM {
            // @unroll
            for (var i = 0; i < DEGREE; i++) {
                sum[i] = scalar_add(sum[i], scalar_mul(accumulator, constants[operand + i]));
            }
        } else {
            var value = Scalar();
            if (instruction & 8u) == 0u {
                value = slots[slot];
            } else {
                value = constants[operand];
            }
            if operation == MULTIPLY {
                accumulator = scalar_mul(accumulator, value);
            } else if operation == LOAD {
                accumulator = value;
            } else if operation == ADD {
                accumulator = scalar_add(accumulator, value);
            } else if operation == SUBTRACT {
                accumulator = scalar_sub(accumulator, value);
            } else {
                accumulator = scalar_sub(value, accumulator);
            }
        }
    }

    // @unroll
    for (var i = 0; i < DEGREE; i++) {
        slots[state + (u32(i) << params.log_batch)] = sum[i];
    }
    slots[state + (u32(DEGREE) << params.log_batch)] = accumulator;
}
