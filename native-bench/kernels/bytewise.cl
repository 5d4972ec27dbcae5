// Big-integer arithmetic in radix 2^8, one work-item to a number.
//
// In a buffer a number is BYTES big-endian bytes. In private memory it is one limb to a uint, least
// significant first. The host defines BYTES, up to 256. Modular operands are below the modulus m.

enum { ADD = 1, SUB, ADD_MOD, SUB_MOD, MUL_OPERAND_SCANNING, MUL_PRODUCT_SCANNING, MONTGOMERY_MUL, ADD_CHAIN };

// Short numbers stay in registers, which takes literal indices. Long ones would only compile slowly.
#if BYTES <= 48
#define FOR _Pragma("unroll") for
#else
#define FOR _Pragma("unroll 1") for
#endif

// A product's outer loop stays a loop, as in the WGSL twin: unrolled, it takes a driver long to compile.
// What it indexes is a copy, so that the other operations keep their operands in registers.
#define FOR_ROUNDS _Pragma("unroll 1") for

#define INLINE static inline __attribute__((always_inline))

INLINE void load(uint* limbs, global const uchar* bytes) {
    FOR (int i = 0; i < BYTES; i++) {
#if BYTES % 4 == 0 && defined(__ENDIAN_LITTLE__)
        limbs[BYTES - 1 - i] = (((global const uint*)bytes)[i / 4] >> (8 * (i % 4))) & 0xff;
#else
        limbs[BYTES - 1 - i] = bytes[i];
#endif
    }
}

INLINE void store(global uchar* bytes, const uint* limbs) {
#if BYTES % 4 == 0 && defined(__ENDIAN_LITTLE__)
    FOR (int i = 0; i < BYTES; i += 4) {
        const int top = BYTES - 1 - i;
        ((global uint*)bytes)[i / 4] = limbs[top] | limbs[top - 1] << 8 | limbs[top - 2] << 16 | limbs[top - 3] << 24;
    }
#else
    FOR (int i = 0; i < BYTES; i++) {
        bytes[i] = limbs[BYTES - 1 - i];
    }
#endif
}

INLINE void copy(uint* to, const uint* from) {
    FOR (int i = 0; i < BYTES; i++) {
        to[i] = from[i];
    }
}

// Gives the carry.
INLINE uint add(uint* sum, const uint* a, const uint* b) {
    uint carry = 0;
    FOR (int i = 0; i < BYTES; i++) {
        carry += a[i] + b[i];
        sum[i] = carry & 0xff;
        carry >>= 8;
    }
    return carry;
}

// Gives the borrow.
INLINE uint sub(uint* difference, const uint* a, const uint* b) {
    uint borrow = 0;
    FOR (int i = 0; i < BYTES; i++) {
        const uint column = a[i] - b[i] - borrow;
        difference[i] = column & 0xff;
        borrow = column >> 31;
    }
    return borrow;
}

// Reduces top·2^(8·BYTES) + value, which is below 2·m. A value equal to m becomes 0.
INLINE void reduce(uint* value, uint top, const uint* m) {
    uint difference[BYTES];
    const bool is_below = sub(difference, value, m) > top;
    FOR (int i = 0; i < BYTES; i++) {
        // With ?: or select, NVIDIA's compiler overflows its stack on the chain of additions.
        value[i] = bitselect(difference[i], value[i], -(uint)is_below);
    }
}

INLINE void add_mod(uint* sum, const uint* a, const uint* b, const uint* m) {
    reduce(sum, add(sum, a, b), m);
}

// Each row gives one low limb, and moves the high ones down. Takes a product of zeros.
INLINE void multiply_by_rows(uint* product, const uint* a, const uint* b) {
    uint low[BYTES];
    uint* high = product + BYTES;
    copy(low, a);
    FOR_ROUNDS (int i = 0; i < BYTES; i++) {
        const uint limb = low[i];
        uint carry = high[0] + limb * b[0];
        low[i] = carry & 0xff;
        FOR (int j = 1; j < BYTES; j++) {
            carry = (carry >> 8) + high[j] + limb * b[j];
            high[j - 1] = carry & 0xff;
        }
        high[BYTES - 1] = carry >> 8;
    }
    copy(product, low);
}

// In column k, window[i] is limb k − i of a. A column is below 2^24, so its carry takes two limbs.
INLINE void multiply_by_columns(uint* product, const uint* a, const uint* b) {
    uint limbs[2 * BYTES] = {0}, window[BYTES] = {0}, column = 0;
    copy(limbs, a);
    FOR_ROUNDS (int k = 0; k < 2 * BYTES; k++) {
        // Each limb is handed up to the next place. With `window[i - 1]` in a descending loop, NVIDIA's
        // compiler keeps the window in memory, which takes ten times as long.
        uint entering = limbs[k];
        FOR (int i = 0; i < BYTES; i++) {
            const uint leaving = window[i];
            window[i] = entering;
            column += entering * b[i];
            entering = leaving;
        }
        limbs[k] = column & 0xff;
        column >>= 8;
    }
    copy(product, limbs);
    copy(product + BYTES, limbs + BYTES);
}

// One limb of a to a round. Takes a result of zeros. Columns keep their carries until the end.
INLINE void montgomery_mul(uint* result, const uint* a, const uint* b, const uint* m, uint m_prime) {
    uint limbs[BYTES], carry = 0;
    copy(limbs, a);
    FOR_ROUNDS (int i = 0; i < BYTES; i++) {
        const uint limb = limbs[i];
        carry += result[0] + limb * b[0];
        const uint multiple = (carry * m_prime) & 0xff;
        carry = (carry + multiple * m[0]) >> 8;
        FOR (int j = 1; j < BYTES; j++) {
            result[j - 1] = result[j] + limb * b[j] + multiple * m[j];
        }
    }
    FOR (int i = 0; i < BYTES; i++) {
        carry += result[i];
        result[i] = carry & 0xff;
        carry >>= 8;
    }
    reduce(result, carry, m);
}

// `modulus` has one limb to a uint, and m_prime is −1/m mod 256.
kernel void bytewise(global uchar* results, global const uchar* a_numbers, global const uchar* b_numbers,
                     constant uint* modulus, uint m_prime, uint opcode, uint count) {
    const size_t index = get_global_id(0);
    if (index >= count) {
        return;
    }
    uint a[BYTES], b[BYTES], m[BYTES], result[2 * BYTES] = {0};
    load(a, a_numbers + index * BYTES);
    load(b, b_numbers + index * BYTES);
    FOR (int i = 0; i < BYTES; i++) {
        m[i] = modulus[i];
    }

    switch (opcode) {
    case ADD:
        add(result, a, b);
        break;
    case SUB:
        sub(result, a, b);
        break;
    case SUB_MOD:
        sub(b, m, b);
        add_mod(result, a, b, m);
        break;
    case MUL_OPERAND_SCANNING:
        multiply_by_rows(result, a, b);
        break;
    case MUL_PRODUCT_SCANNING:
        multiply_by_columns(result, a, b);
        break;
    case MONTGOMERY_MUL:
        montgomery_mul(result, a, b, m, m_prime);
        break;
    case ADD_MOD:
    case ADD_CHAIN:
        add_mod(result, a, b, m);
        for (int round = 0; round < (opcode == ADD_CHAIN ? 1000 : 0); round++) {
            add_mod(result, result, a, m);
            add_mod(result, result, b, m);
            add_mod(result, result, result, m);
        }
    }

    if (opcode == MUL_OPERAND_SCANNING || opcode == MUL_PRODUCT_SCANNING) {
        store(results + 2 * index * BYTES, result + BYTES);
        store(results + (2 * index + 1) * BYTES, result);
    } else {
        store(results + index * BYTES, result);
    }
}
