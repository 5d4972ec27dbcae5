pragma circom 2.0.0;

template NotFive() {
    signal input x;
    assert(x != 5);
}

// Arrays, a log, an assert in an inner template, a constraint that inputs can break, and an integer division.
template Arrays() {
    signal input secret;
    signal input matrix[2][2];
    signal input bit;
    signal input divisor;
    signal output sum;
    signal quotient;

    log(matrix[0][1]);
    component check = NotFive();
    check.x <== secret;
    bit * (bit - 1) === 0;
    quotient <-- matrix[0][0] \ divisor;
    sum <== secret * matrix[1][0] + quotient + matrix[1][1];
}

component main {public [bit]} = Arrays();
