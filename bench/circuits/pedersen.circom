pragma circom 2.0.0;

include "circomlib/circuits/pedersen.circom";

component main = Pedersen(1600);
