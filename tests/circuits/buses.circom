pragma circom 2.2.0;

bus Point() {
    signal x;
    signal y;
}

bus Line() {
    Point() ends[2];
    signal weights[2];
}

template Buses() {
    input Line() lines[2];
    input Point() grid[1][2];
    input Point() origin;
    signal output area;

    log("x is", lines[0].ends[1].x, "and y is", origin.y);
    log();
    area <== lines[0].ends[1].x * origin.y + lines[1].weights[1] + grid[0][1].x;
}

component main = Buses();
