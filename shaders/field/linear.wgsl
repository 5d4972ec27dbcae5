// Addition, subtraction and negation, in place. They are the same in every encoding.

struct Params {
    first_group: u32,
    first: u32,
    end: u32,
    // What takes a value's index to its operand's, with wrap-around.
    operand_offset: u32, // @optional
    operation: u32,
    // WebGPU cannot bind one buffer as both `values` and `operands`.
    operand_is_self: u32,
}

const ADD = 0u;
const NEGATE = 2u;

@group(0) @binding(2) var<storage, read> operands: array<Stored>; // @optional

fn result_at(index: u32) -> Stored {
    var left = value_at(index);
    var right = left;
    if params.operand_is_self == 0u {
        right = operands[index + params.operand_offset];
    }
    if params.operation == NEGATE {
        left = Stored();
    }
    var result = Element();
    if params.operation == ADD {
        result = add(unpack(left), unpack(right));
    } else {
        result = sub(unpack(left), unpack(right));
    }
    return pack(result);
}
