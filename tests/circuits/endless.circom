pragma circom 2.0.0;

function countUp(x) {
    log("counting");
    while (x == 0) log("again");
    while (x != 1) x++;
    return x;
}

// It ends at once for an x of 1, and for 2 it never does. For 0 it also logs for ever.
template Endless() {
    signal input x;
    signal output one <-- countUp(x);
}

component main = Endless();
