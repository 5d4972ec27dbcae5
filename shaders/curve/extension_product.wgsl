// (a₀ + a₁·i)·(b₀ + b₁·i) = (a₀b₀ − a₁b₁) + (a₀b₁ + a₁b₀)·i, as a loop around one copy of the multiplier.
//
// Four products with two reductions cost what Karatsuba's three with three do, and need no sums between.
// Takes a below R and b below 2·p. The negation is at most 2·R, which leaves both parts below 2·p.
fn times(a: Coordinate, b: Coordinate) -> Coordinate {
    var product = Coordinate();
    var factors = array<Element, 2>(b[1], b[0]);
    // This is false, but a compiler cannot know that, and so does not unroll the loop.
    var is_real_part = params.first_group == 0xffffffffu;
    loop {
        product[0] = sum_of_products(a, factors);
        if is_real_part {
            break;
        }
        product[1] = product[0];
        factors = array<Element, 2>(factors[1], sub(Element(), factors[0]));
        is_real_part = true;
    }
    return product;
}
