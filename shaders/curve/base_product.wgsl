fn times(a: Coordinate, b: Coordinate) -> Coordinate {
    return array<Element, 1>(sum_of_products(a, b));
}
