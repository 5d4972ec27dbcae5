// Lazy negation in BLS12-381's base field: 9p − x, plus p if that borrowed, for any 384 bits x.
//
// The host defines THREADS, and MODULUS and NINE_TIMES_MODULUS as lists of six little-endian words.

typedef unsigned long long Word;

__device__ __forceinline__ void negate(Word (&x)[6]) {
    const Word p[6] = {MODULUS};
    const Word top[6] = {NINE_TIMES_MODULUS};
    // One block, so that nothing can come between the instructions that share the carry flag.
    asm("{\n"
        "  .reg .u32 borrow;\n"
        "  .reg .pred borrowed;\n"
        "  sub.cc.u64  %0, %6,  %0;\n"
        "  subc.cc.u64 %1, %7,  %1;\n"
        "  subc.cc.u64 %2, %8,  %2;\n"
        "  subc.cc.u64 %3, %9,  %3;\n"
        "  subc.cc.u64 %4, %10, %4;\n"
        "  subc.cc.u64 %5, %11, %5;\n"
        "  subc.u32 borrow, 0, 0;\n"
        "  setp.ne.u32 borrowed, borrow, 0;\n"
        "  @borrowed add.cc.u64  %0, %0, %12;\n"
        "  @borrowed addc.cc.u64 %1, %1, %13;\n"
        "  @borrowed addc.cc.u64 %2, %2, %14;\n"
        "  @borrowed addc.cc.u64 %3, %3, %15;\n"
        "  @borrowed addc.cc.u64 %4, %4, %16;\n"
        "  @borrowed addc.u64    %5, %5, %17;\n"
        "}"
        : "+l"(x[0]), "+l"(x[1]), "+l"(x[2]), "+l"(x[3]), "+l"(x[4]), "+l"(x[5])
        : "l"(top[0]), "l"(top[1]), "l"(top[2]), "l"(top[3]), "l"(top[4]), "l"(top[5]),
          "l"(p[0]), "l"(p[1]), "l"(p[2]), "l"(p[3]), "l"(p[4]), "l"(p[5]));
}

// `output` may be `input`. Results leave through shared memory, so that each store fills whole sectors.
extern "C" __global__ void neg_lazy(ulonglong2* output, const ulonglong2* input, Word count) {
    __shared__ ulonglong2 tile[3 * THREADS];
    const Word first = (Word)blockIdx.x * THREADS;
    if (first + threadIdx.x < count) {
        const ulonglong2* element = input + 3 * (first + threadIdx.x);
        const ulonglong2 low = element[0], middle = element[1], high = element[2];
        Word x[6] = {low.x, low.y, middle.x, middle.y, high.x, high.y};
        negate(x);
        for (int pair = 0; pair < 3; pair++) {
            tile[3 * threadIdx.x + pair] = make_ulonglong2(x[2 * pair], x[2 * pair + 1]);
        }
    }
    __syncthreads();
    for (int row = 0; row < 3; row++) {
        const unsigned place = row * THREADS + threadIdx.x;
        if (3 * first + place < 3 * count) {
            output[3 * first + place] = tile[place];
        }
    }
}
