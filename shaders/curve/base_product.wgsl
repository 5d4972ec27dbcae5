fn times(a: Coordinate, b: Coordinate) -> Coordinate {
    return Coordinate(sum_of_products(a, b));
}
