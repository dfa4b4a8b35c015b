// Rounds places along a line to ASTC's weights. Each lane has its own layout.
#pragma once

#include "astc_quantizer.h"

typedef struct {
    Quantizer quantizer;
    Mask is_narrow, is_short;
} Weighting;

INLINE Weighting weighting_of(const Layouts *list, Ints numbers) {
    Ints ranges, grids;
    for (int lane = 0; lane < LANES; lane++) {
        ranges[lane] = list->layouts[numbers[lane]].weight_range;
        grids[lane] = list->layouts[numbers[lane]].grid;
    }
    return (Weighting){quantizer_of(WEIGHT_SPACINGS, ranges), grids == GRID_3X4, grids == GRID_4X3};
}

// By "Weight Infill", a grid of three decodes to the four weights g0, (5·g0 + 11·g1) / 16, (11·g1 + 5·g2) / 16 and g2.
// This finds the three that fit best, and keeps g1 twice.
INLINE void shrink_line(Mask lanes, Floats *line, int step) {
    const float outer = 5 / 16.0f;
    Floats first = line[0], second = line[step], third = line[2 * step], last = line[3 * step];
    Floats misfit = only(lanes, (second - third + outer * (last - first)) * (outer / (2 + 2 * outer * outer)));
    line[0] = first + misfit;
    line[3 * step] = last - misfit;
    Floats middle = (second + third - outer * (first + last)) * (8 / 11.0f);
    line[step] = choose(lanes, middle, second);
    line[2 * step] = choose(lanes, middle, third);
}

INLINE void fill_line(Mask lanes, Floats *line, int step) {
    Floats middle = 11 * line[step] + 8;
    line[step] = choose(lanes, round_down((5 * line[0] + middle) * 0x1p-4f), line[step]);
    line[2 * step] = choose(lanes, round_down((5 * line[3 * step] + middle) * 0x1p-4f), line[2 * step]);
}

INLINE void shrink_to_grid(const Weighting *weighting, Samples places) {
    for (int n = 0; n < 4; n++) shrink_line(weighting->is_narrow, places + 4 * n, 1);
    for (int n = 0; n < 4; n++) shrink_line(weighting->is_short, places + n, 4);
}

INLINE void round_grid(const Weighting *weighting, const Samples places, Samples grid) {
    for (int texel = 0; texel < TEXELS; texel++) grid[texel] = quantize(&weighting->quantizer, places[texel], 64);
}

// Each texel's weight. Only two planes ever have a smaller grid.
INLINE void fill_in(Family family, const Weighting *weighting, const Samples grid, Samples weights) {
    for (int texel = 0; texel < TEXELS; texel++) weights[texel] = grid[texel];
    if (family != DUAL_PLANE) return;
    if (any(weighting->is_narrow)) {
        for (int n = 0; n < 4; n++) fill_line(weighting->is_narrow, weights + 4 * n, 1);
    }
    if (any(weighting->is_short)) {
        for (int n = 0; n < 4; n++) fill_line(weighting->is_short, weights + n, 4);
    }
}
