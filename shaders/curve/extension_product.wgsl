// Karatsuba's rule, as a loop around one copy of the multiplier:
// (a₀ + a₁·i)·(b₀ + b₁·i) = (a₀b₀ − a₁b₁) + ((a₀ + a₁)·(b₀ + b₁) − a₀b₀ − a₁b₁)·i.
fn times(a: Coordinate, b: Coordinate) -> Coordinate {
    var sum = Coordinate();
    var left = a[0];
    var right = b[0];
    for (var term = 0u; ; term++) {
        let product = mul(left, right);
        let real_sign = select(1u - 2u * term, 0u, term == 2u);
        let imaginary_sign = select(0xffffffffu, 1u, term == 2u);
        // @unroll
        for (var i = 0; i < LIMBS; i++) {
            sum[0][i] += real_sign * product[i];
            sum[1][i] += imaginary_sign * product[i];
        }
        if term == 2u {
            break;
        }
        if term == 0u {
            left = a[1];
            right = b[1];
        } else {
            left = add(a[0], a[1]);
            right = add(b[0], b[1]);
        }
    }
    return settle(sum);
}
