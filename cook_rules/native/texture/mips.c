// Builds a mip chain. Each texel is the mean of exactly the area that it covers in the unrounded level above.
//
// A level asks the one above for rows as it needs them, and holds only its latest in linear form. So the source is read
// once, and the floats stay in the processor's cache however large the picture is.
#include "alpha.h"
#include "light.h"

#define MAX_LEVELS 15

typedef struct {
    int width, height;
    int held;      // the number of the row in `row`
    Linear *row;   // as wide as this level
    Linear *sums;  // as wide as the level above
    size_t first;  // the place of its first texel in the outputs
} Level;

typedef struct {
    const void *source;
    Space space;
    const SrgbCurve *curve;
    void *stored;
    FineAlpha *alphas;
    Level levels[1 + MAX_LEVELS];  // the first gives only the source's size
} Chain;

// What a new texel covers along one axis. An old texel is `unit` long, which makes every edge a whole number.
typedef struct {
    int start, end, unit;
} Span;

// A span is never shorter than an old texel, so enlarging comes out as bilinear.
INLINE Span span_of(int texel, int old_size, int new_size) {
    int centre = (2 * texel + 1) * old_size, reach = old_size > new_size ? old_size : new_size;
    int unit = 2 * new_size, limit = unit * old_size;
    return (Span){centre > reach ? centre - reach : 0, centre + reach < limit ? centre + reach : limit, unit};
}

INLINE float share_of(Span span, int old_texel) {
    int start = old_texel * span.unit, end = start + span.unit;
    int overlap = (end < span.end ? end : span.end) - (start > span.start ? start : span.start);
    return (float)overlap / (float)(span.end - span.start);
}

static void add_row(const Linear *row, int width, float share, Linear *restrict sums) {
    for (int x = 0; x < width; x++) sums[x] += row[x] * share;
}

static void resize_row(const Linear *old_row, int old_width, Linear *restrict row, int width) {
    if (old_width == 2 * width) {
        for (int x = 0; x < width; x++) row[x] = (old_row[2 * x] + old_row[2 * x + 1]) * 0.5f;
        return;
    }
    for (int x = 0; x < width; x++) {
        Span span = span_of(x, old_width, width);
        Linear sum = {0};
        for (int tap = span.start / span.unit; tap * span.unit < span.end; tap++) {
            sum += old_row[tap] * share_of(span, tap);
        }
        row[x] = sum;
    }
}

static void add_source_row(const Chain *chain, int y, float share, Linear *sums) {
    int width = chain->levels[0].width;
    size_t first = (size_t)y * width;
    if (chain->space == HDR) {
        add_row((const Linear *)chain->source + first, width, share, sums);
    } else {
        add_linear((const Stored *)chain->source + first, width, chain->space, chain->curve, share, sums);
    }
}

static void store_row(const Chain *chain, const Level *level) {
    size_t first = level->first + (size_t)level->held * level->width;
    if (chain->space == HDR) {
        for (int x = 0; x < level->width; x++) ((Linear *)chain->stored)[first + x] = level->row[x];
    } else {
        store_linear(level->row, level->width, chain->space, chain->curve, (Stored *)chain->stored + first);
    }
    if (chain->alphas) {
        for (int x = 0; x < level->width; x++) chain->alphas[first + x] = fine_alpha(level->row[x][3]);
    }
}

static const Linear *make_row(const Chain *chain, Level *level, int y) {
    if (level->held == y) return level->row;  // at an odd ratio, two rows below share this one
    Level *above = level - 1;
    Span span = span_of(y, above->height, level->height);
    for (int x = 0; x < above->width; x++) level->sums[x] = (Linear){0};
    for (int tap = span.start / span.unit; tap * span.unit < span.end; tap++) {
        if (above == chain->levels) {
            add_source_row(chain, tap, share_of(span, tap), level->sums);
        } else {
            add_row(make_row(chain, above, tap), above->width, share_of(span, tap), level->sums);
        }
    }
    resize_row(level->sums, above->width, level->row, level->width);
    level->held = y;
    store_row(chain, level);
    return level->row;
}

// Writes `count` levels, from `width` by `height` down, one after another into `stored`, and into `alphas` unless that
// is null. No side is above 16384. `scratch` has room for a row of the source and two of each level.
EXPORT void build_mips(const void *source, int64_t source_width, int64_t source_height, int64_t space,
                       const SrgbCurve *curve, int64_t width, int64_t height, int64_t count, void *stored,
                       NULLABLE FineAlpha *alphas, Linear *scratch) {
    Chain chain = {source, (Space)space, curve, stored, alphas, {{.width = source_width, .height = source_height}}};
    size_t first = 0;
    for (int number = 1; number <= count; number++) {
        chain.levels[number] = (Level){width, height, .held = -1, .row = scratch, .sums = scratch + width, first};
        scratch += width + chain.levels[number - 1].width;
        first += width * height;
        width = width > 1 ? width / 2 : 1;
        height = height > 1 ? height / 2 : 1;
    }
    Level *last = &chain.levels[count];
    for (int y = 0; y < last->height; y++) make_row(&chain, last, y);
}
