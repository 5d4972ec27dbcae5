// Folds the values themselves.

@group(0) @binding(2) var<storage, read> values: array<Stored>;

fn term(index: u32, turn: u32) -> Element {
    return unpack(values[index]);
}
