// Undoes the filters of an 8-bit PNG's rows, and widens its pixels to RGBA in the same pass.
#include "kernel.h"

typedef uint8_t Stored __attribute__((vector_size(4), aligned(1), may_alias));
typedef int16_t Channels __attribute__((vector_size(8)));

SHARED enum { SPARE_BYTES = 3 };  // past the last pixel, as four bytes are read for each

typedef enum { NONE, SUB, UP, AVERAGE, PAETH } Filter;

INLINE Channels widen(Stored texel) { return __builtin_convertvector(texel, Channels); }

// Grey goes to three channels, which then decode alike. A fourth that is not alpha holds whatever byte comes next.
INLINE Channels residual_at(const uint8_t *bytes, int channels) {
    Channels next = widen(*(const Stored *)bytes);
    return channels > 2 ? next : __builtin_shufflevector(next, next, 0, 0, 0, 1);
}

INLINE Channels pick(Channels mask, Channels yes, Channels no) { return (yes & mask) | (no & ~mask); }

// The neighbour that is nearest to `left + above - corner`. Ties go to the left, and then above.
INLINE Channels paeth(Channels left, Channels above, Channels corner) {
    Channels down = above - corner, across = left - corner;
    Channels from_left = __builtin_elementwise_abs(down), from_above = __builtin_elementwise_abs(across);
    Channels from_corner = __builtin_elementwise_abs(down + across);
    Channels nearer = pick(from_left > from_above, above, left);
    return pick(__builtin_elementwise_min(from_left, from_above) > from_corner, corner, nearer);
}

INLINE Channels predict(Filter filter, Channels left, Channels above, Channels corner) {
    if (filter == SUB) return left;
    if (filter == UP) return above;
    if (filter == AVERAGE) return (left + above) >> 1;
    return filter == PAETH ? paeth(left, above, corner) : (Channels){0};
}

INLINE void unfilter_row(const uint8_t *residuals, int64_t width, int channels, Filter filter, Stored *row) {
    Channels left = {0}, corner = {0}, opaque = {0, 0, 0, channels % 2 ? 255 : 0};
    for (int64_t x = 0; x < width; x++) {
        Channels above = widen(row[x - width]);
        left = (residual_at(residuals + x * channels, channels) + predict(filter, left, above, corner)) & 255;
        row[x] = __builtin_convertvector(left | opaque, Stored);
        corner = above;
    }
}

INLINE bool unfilter_rows(const uint8_t *filtered, int64_t width, int64_t height, int channels, Stored *texels) {
    for (int64_t y = 0; y < height; y++) {
        const uint8_t *residuals = filtered + y * (1 + width * channels) + 1;
        Stored *row = texels + y * width;
        switch (residuals[-1]) {
            case NONE:
                unfilter_row(residuals, width, channels, NONE, row);
                break;
            case SUB:
                unfilter_row(residuals, width, channels, SUB, row);
                break;
            case UP:
                unfilter_row(residuals, width, channels, UP, row);
                break;
            case AVERAGE:
                unfilter_row(residuals, width, channels, AVERAGE, row);
                break;
            case PAETH:
                unfilter_row(residuals, width, channels, PAETH, row);
                break;
            default:
                return false;
        }
    }
    return true;
}

// Returns 0 if a row names no filter. A row of zeros must precede `texels`, and SPARE_BYTES follow `filtered`.
// The two may overlap, if no texel lies over the residuals of a later one.
EXPORT int64_t unfilter_png(const uint8_t *filtered, int64_t width, int64_t height, int64_t channels, Stored *texels) {
    switch (channels) {
        case 1:
            return unfilter_rows(filtered, width, height, 1, texels);
        case 2:
            return unfilter_rows(filtered, width, height, 2, texels);
        case 3:
            return unfilter_rows(filtered, width, height, 3, texels);
        default:
            return unfilter_rows(filtered, width, height, 4, texels);
    }
}
