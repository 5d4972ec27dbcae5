pragma circom 2.1.6;

include "@zk-email/circuits/lib/rsa.circom";

// ZK Email's check of an RSA-2048 signature, on 17 limbs of 121 bits.
component main {public [modulus]} = RSAVerifier65537(121, 17);
