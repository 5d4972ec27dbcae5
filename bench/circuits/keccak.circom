pragma circom 2.1.0;

// The permutation Keccak-f[1600] of FIPS 202, with a component for each gate on a lane, as published circuits have it.

template Xor() {
    signal input a[64], b[64];
    signal output out[64];
    for (var z = 0; z < 64; z++) out[z] <== a[z] + b[z] - 2 * a[z] * b[z];
}

template AndNot() {
    signal input a[64], b[64];
    signal output out[64];
    for (var z = 0; z < 64; z++) out[z] <== (1 - a[z]) * b[z];
}

template Rotate(count) {
    signal input in[64];
    signal output out[64];
    for (var z = 0; z < 64; z++) out[(z + count) % 64] <== in[z];
}

// The lane at x and y has the index x + 5y. This is a round without its constant.
template Round() {
    signal input in[25][64];
    signal output out[25][64];
    signal sums[5][5][64], effects[5][64], moved[25][64];

    for (var x = 0; x < 5; x++) {
        sums[x][0] <== in[x];
        for (var y = 1; y < 5; y++) sums[x][y] <== Xor()(sums[x][y - 1], in[x + 5 * y]);
    }
    for (var x = 0; x < 5; x++) effects[x] <== Xor()(sums[(x + 4) % 5][4], Rotate(1)(sums[(x + 1) % 5][4]));

    moved[0] <== Xor()(in[0], effects[0]);
    var lane = 1;
    for (var t = 0; t < 24; t++) {
        var target = lane \ 5 + 5 * ((2 * (lane % 5) + 3 * (lane \ 5)) % 5);
        moved[target] <== Rotate((t + 1) * (t + 2) \ 2)(Xor()(in[lane], effects[lane % 5]));
        lane = target;
    }
    for (var i = 0; i < 25; i++) {
        var row = i - i % 5;
        out[i] <== Xor()(moved[i], AndNot()(moved[row + (i + 1) % 5], moved[row + (i + 2) % 5]));
    }
}

template Keccak() {
    signal input in[25][64];
    signal output out[25][64];
    component rounds[24];
    var state[25][64] = in;
    var register = 1;
    for (var round = 0; round < 24; round++) {
        rounds[round] = Round();
        rounds[round].in <== state;
        state = rounds[round].out;
        for (var j = 0; j < 7; j++) {
            if (register & 1) state[0][2 ** j - 1] = 1 - state[0][2 ** j - 1];
            register = ((register << 1) ^ ((register >> 7) * 0x71)) & 0xff;
        }
    }
    out <== state;
}

component main = Keccak();
