pragma circom 2.0.0;

include "circomlib/circuits/poseidon.circom";

template PoseidonChain(length) {
    signal input seed;
    signal output digest;
    component hashes[length];
    for (var i = 0; i < length; i++) {
        hashes[i] = Poseidon(2);
        hashes[i].inputs[0] <== i == 0 ? seed : hashes[i - 1].out;
        hashes[i].inputs[1] <== seed;
    }
    digest <== hashes[length - 1].out;
}

component main = PoseidonChain(120);
