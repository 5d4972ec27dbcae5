// Takes the slices' sums to one sum for each window, in three phases: merge.wgsl, fold.wgsl and weigh.wgsl. They are
// one kernel, since nearly all the time to compile each would go to the same addition of points.

struct Params {
    first_group: u32,
    count: u32,
    phase: u32,
    buckets: u32,
    slices: u32,
    shortest_slice: u32,
    // Of one window.
    log_buckets: u32,
    // For merging: how far apart the parts are that this pass adds, and how many it adds into one.
    stride: u32, // @optional
    radix: u32, // @optional
    // For folding: each half has 2^log_half slots.
    log_half: u32, // @optional
}

const MERGE = 0u;
const FOLD = 1u;
const WEIGH = 2u;

@group(0) @binding(3) var<storage, read_write> window_sums: array<Stored>;

// One thread's work: `length` operations on a sum that starts as infinity, and ends in `slot`. Merging and folding
// add the sum in `slot` itself, and then those in slots first + stride, first + 2·stride, and so on.
struct Job {
    slot: u32,
    length: u32,
    first: u32,
    stride: u32,
}

// ADD and the addend's slot, or DOUBLE.
struct Operation {
    formula: u32,
    slot: u32,
}

fn input_element(index: u32) -> Stored {
    return points[index];
}

fn holds_infinity(slot: u32) -> bool {
    return is_all_zero_bits(4u * slot + ZZ);
}

// The running sum and the addend may each be infinity.
fn apply(registers: ptr<function, Registers>, operation: Operation) {
    if operation.formula == ADD && holds_infinity(operation.slot) {
        return;
    }
    if !is_infinite {
        run_formula(registers, operation.formula, 4u * operation.slot, 1);
    } else if operation.formula == ADD {
        load(registers, X, 4u, 4u * operation.slot);
        is_infinite = false;
    }
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let index = thread_index(id);
    if index >= params.count {
        return;
    }
    var job = Job();
    switch params.phase {
        case MERGE: { job = merging_job(index); }
        case FOLD: { job = folding_job(index); }
        default: { job = weighing_job(index); }
    }
    if job.length == 0u {
        return;
    }
    var registers = Registers();
    for (var turn = 0u; turn < job.length; turn++) {
        var operation = Operation(ADD, select(job.first + turn * job.stride, job.slot, turn == 0u));
        if params.phase == WEIGH {
            operation = weighing_operation(job, turn);
        }
        apply(&registers, operation);
    }
    store_sum(&registers, job.slot);
    if params.phase == WEIGH {
        for (var i = 0u; i < opaque(4u * DEGREE); i++) {
            window_sums[4u * index * DEGREE + i] = points[4u * job.slot * DEGREE + i];
        }
    }
}
