pragma circom 2.0.0;

function countUp(x) {
    log("counting");
    while (x == 0) log("again");
    while (x != 1) x++;
    return x;
}

// It counts x up to 1. So it ends at once for an x of 1, slowly for a large negative x, and never for 2. For 0 it logs for ever.
template Endless() {
    signal input x;
    signal output one <-- countUp(x);
}

component main = Endless();
