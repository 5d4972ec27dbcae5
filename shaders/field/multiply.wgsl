fn mul(a: Element, b: Element) -> Element {
    var left = Factors();
    var right = Factors();
    left[0] = a;
    right[0] = b;
    return sum_of_products(left, right);
}
