pragma circom 2.0.0;

// The circuit behind the examples in the docs: the prover knows two factors of a public product.
template Factors() {
    signal input a;
    signal input b;
    signal output product <== a * b;
}

component main = Factors();
