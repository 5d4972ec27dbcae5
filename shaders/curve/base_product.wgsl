fn times(a: Coordinate, b: Coordinate) -> Coordinate {
    return Coordinate(mul(a[0], b[0]));
}
