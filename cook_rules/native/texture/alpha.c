// Counts alpha values, and keeps a cut-out's coverage in its mips.
#include "alpha.h"

#define TALLIES 4
#define DIGIT_BITS 11  // three digits cover a 32-bit rank

// Adds to each of 256 `counts` the number of texels that have that alpha.
EXPORT void count_alphas(const uint8_t (*texels)[4], int64_t count, int64_t *counts) {
    // Neighbours mostly have one alpha, and with a single tally each would wait for the last one's increment.
    uint32_t tallies[256][TALLIES] = {0};
    for (int64_t at = 0; at < count; at++) tallies[texels[at][3]][at % TALLIES]++;
    for (int alpha = 0; alpha < 256; alpha++) {
        for (int tally = 0; tally < TALLIES; tally++) counts[alpha] += tallies[alpha][tally];
    }
}

// A regular pattern leaves many texels with one alpha. Multiples of the golden ratio spread their ranks evenly.
INLINE uint32_t rank_of(const FineAlpha *alphas, int64_t at) {
    return (uint32_t)alphas[at] << 16 | ~((uint32_t)at * 0x9E3779B1u) >> 16;
}

// The rank of the texel that comes `place`th from the top, found a digit at a time.
static uint32_t rank_in_place(const FineAlpha *alphas, int64_t count, int64_t place) {
    uint64_t known = 0;
    for (int shift = 2 * DIGIT_BITS; shift >= 0; shift -= DIGIT_BITS) {
        uint32_t tally[1 << DIGIT_BITS] = {0};
        known <<= DIGIT_BITS;
        for (int64_t at = 0; at < count; at++) {
            uint64_t digit = (rank_of(alphas, at) >> shift) ^ known;
            if (digit < COUNT_OF(tally)) tally[digit]++;
        }
        int digit = COUNT_OF(tally) - 1;
        while (place > tally[digit]) place -= tally[digit--];
        known |= digit;
    }
    return (uint32_t)known;
}

// Scales alpha so that `wanted` texels, from 1 to all of them, reach `passing`. Transparent ones never do. Both sides
// keep `margin` clear of the cutoff.
EXPORT void keep_coverage(uint8_t (*texels)[4], const FineAlpha *alphas, int64_t count, int64_t wanted, int64_t passing,
                          int64_t margin) {
    uint32_t edge = rank_in_place(alphas, count, wanted);
    if (edge < 1 << 16) edge = 1 << 16;
    float scale = (float)passing / (float)(edge >> 16);
    int above = passing + margin, below = passing > margin ? passing - 1 - margin : 0;
    for (int64_t at = 0; at < count; at++) {
        int alpha = (int)(alphas[at] * scale + 0.5f);
        if (rank_of(alphas, at) >= edge) {
            alpha = alpha > above ? alpha : above;
        } else {
            alpha = alpha < below ? alpha : below;
        }
        texels[at][3] = alpha < 255 ? alpha : 255;
    }
}
