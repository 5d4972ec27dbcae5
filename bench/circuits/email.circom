pragma circom 2.1.6;

include "@zk-email/circuits/email-verifier.circom";

// A header of up to 640 bytes, with an RSA signature of 17 limbs of 121 bits. The body is not checked.
component main {public [pubkey]} = EmailVerifier(640, 768, 121, 17, 1, 0, 0, 0);
