// Gives transparent texels a colour, since a sampler blends them with their visible neighbours.
#include "kernel.h"

// A texel as one word, with alpha in its top byte.
typedef uint32_t Texel __attribute__((aligned(1)));

#define COLOR_BITS 0xFFFFFFu

INLINE uint32_t if_visible(uint32_t texel, uint32_t otherwise) { return texel > COLOR_BITS ? texel : otherwise; }

// Each takes the colour of a visible neighbour, one beside it before one at a corner. With none, it takes that of the
// next level, which has been bled already.
EXPORT void bleed(uint8_t *level, int64_t width, int64_t height, const uint8_t *coarser_level, int64_t coarser_width,
                  int64_t coarser_height) {
    Texel *texels = (Texel *)level;
    const Texel *coarser = (const Texel *)coarser_level;
    // In 32.32 fixed point. Rounded up, it gives the columns that division would.
    int64_t column_step = ((coarser_width << 32) + width - 1) / width;
    for (int64_t y = 0; y < height; y++) {
        Texel *row = texels + y * width;
        const Texel *above = y > 0 ? row - width : row, *below = y + 1 < height ? row + width : row;
        const Texel *coarse_row = coarser + y * coarser_height / height * coarser_width;
        for (int64_t x = 0; x < width; x++) {
            if (row[x] > COLOR_BITS) continue;
            int64_t left = x - (x > 0), right = x + (x + 1 < width);
            uint32_t color = coarse_row[x * column_step >> 32];
            color = if_visible(above[right], if_visible(above[left], color));
            color = if_visible(below[right], if_visible(below[left], color));
            color = if_visible(below[x], if_visible(above[x], color));
            color = if_visible(row[right], if_visible(row[left], color));
            row[x] = color & COLOR_BITS;
        }
    }
}
