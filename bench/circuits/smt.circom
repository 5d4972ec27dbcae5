pragma circom 2.0.0;

include "circomlib/circuits/smt/smtprocessor.circom";

// An insertion into a sparse Merkle tree.
component main = SMTProcessor(64);
