// The radix-2 kernel's twiddles are canonical elements in Montgomery form.

alias Twiddle = Stored;

fn to_twiddle(value: Element) -> Twiddle {
    return pack_product(value);
}
