// Products of the cells of poseidon2_goldilocks.wgsl, on the integer and the float units at once.

// 1.5·2^39. Within 2^38 of it, floats are 2^16 apart, so the bits of one count its distance in those units.
const ANCHOR = 0x1.8p39f;
const ANCHOR_BITS = 0x53400000u;
// Every estimate is made too low by about this much, so that what it leaves behind is positive.
const SHORTFALL = 18 * 0x8000;
const EMPTY_ESTIMATE = ANCHOR - SHORTFALL;

// What stays behind in a limb of a product is positive and below 2^22, so the low 22 bits of its operands decide it. Narrow
// products (see narrow.wgsl) take only those. Sums of up to four of them are still narrow.
const OPERAND_MASK = 0xffffffffu >> (10 * NARROW);

// Takes sizes α and β with αβ < 42, and gives size 28 + 5αβ.
//
// Each limb is a sum of four products, of at most 6αβ·2^30, which with SHORTFALL is below 2^38. Integers give its low bits,
// and floats estimate its carry. In any order and rounding, each addition errs by less than 2^16 and each product by less
// than 2^14. So what stays behind is within 10·2^15 of SHORTFALL. The third limb gains the most: two carries, of at most
// 2αβ and 3αβ.
fn times(left: Cell, right: Cell) -> Cell {
    let a = left & vec4(OPERAND_MASK);
    let b = right & vec4(OPERAND_MASK);
    let sums = b.xy + b.zw;
    let low = vec4(
        a.x * b.x - (a.y * b.w + a.z * b.z + a.w * sums.y),
        a.x * b.y + a.y * b.x - (a.z * b.w + a.w * b.z),
        a.x * b.z + a.y * sums.y + a.z * sums.x + a.w * b.y,
        a.x * b.w + a.y * b.z + a.z * sums.y + a.w * sums.x,
    );
    let x = vec4f(vec4i(left));
    let y = vec4f(vec4i(right));
    let float_sums = y.xy + y.zw;
    var estimate = fma(x.xxxx, y, vec4(EMPTY_ESTIMATE));
    estimate = fma(x.yyyy, vec4(-y.w, y.x, float_sums.y, y.z), estimate);
    estimate = fma(x.zzzz, vec4(-y.zw, float_sums), estimate);
    estimate = fma(x.wwww, vec4(-float_sums.y, -y.z, y.y, float_sums.x), estimate);
    let bits = bitcast<vec4u>(estimate);
    return ((low - (bits << vec4(16u))) & vec4(OPERAND_MASK)) + times_x(bits) - times_x(vec4(ANCHOR_BITS));
}

// `times(cell, cell)` for a tight cell, in 9 products. Its carries are less than what stays behind, which is at least 8·2^15.
// So the result is positive too, and one mask at the end serves both this product and the next.
fn squared(cell: Cell) -> Cell {
    let a = cell & vec4(OPERAND_MASK);
    let twice = a.xz + a.xz;
    let odd = a.y + a.w;
    let low = vec4(
        a.x * a.x - (a.z * a.z + a.w * (odd + a.y)),
        twice.x * a.y - twice.y * a.w,
        a.z * (twice.x + a.z) + a.y * (odd + a.w),
        twice.x * a.w + twice.y * odd,
    );
    let x = vec4f(vec4i(cell));
    let float_twice = x.xz + x.xz;
    let float_odd = x.y + x.w;
    let estimate = vec4(
        fma(x.x, x.x, fma(-x.z, x.z, fma(-x.w, float_odd + x.y, EMPTY_ESTIMATE))),
        fma(float_twice.x, x.y, fma(-float_twice.y, x.w, EMPTY_ESTIMATE)),
        fma(x.z, float_twice.x + x.z, fma(x.y, float_odd + x.w, EMPTY_ESTIMATE)),
        fma(float_twice.x, x.w, fma(float_twice.y, float_odd, EMPTY_ESTIMATE)),
    );
    let bits = bitcast<vec4u>(estimate);
    return (low - (bits << vec4(16u)) + times_x(bits) - times_x(vec4(ANCHOR_BITS & OPERAND_MASK))) & vec4(OPERAND_MASK);
}
