// Moves a texel between its stored form, four bytes, and the linear form in which it is filtered.
#pragma once

#include "kernel.h"

// Red, green, blue and alpha, from 0 to 1 unless they are HDR. Arrays of them need only a float's alignment.
typedef float Linear __attribute__((vector_size(16), aligned(4)));
typedef uint8_t Stored __attribute__((vector_size(4), aligned(1)));
typedef int32_t Channels __attribute__((vector_size(16)));

// What the channels mean. The linear form of weighted colour is multiplied by its alpha.
// HDR texels are stored in linear form.
SHARED typedef enum { COLOR, WEIGHTED_COLOR, DATA, NORMAL, HDR } Space;

// Linear light is rounded to this many steps on its way to sRGB.
SHARED enum { SRGB_STEPS = 65535 };

typedef struct {
    // By channel and byte, with 0 in the other channels: adding four vectors is quicker than filling one's lanes.
    Linear to_linear[4][256];
    uint8_t from_linear[SRGB_STEPS + 1];
} SrgbCurve;

INLINE Linear linear_of(Stored texel, Space space, const SrgbCurve *curve) {
    if (space == DATA || space == NORMAL) {
        return __builtin_convertvector(__builtin_convertvector(texel, Channels), Linear) * (1.0f / 255);
    }
    Linear color = curve->to_linear[0][texel[0]] + curve->to_linear[1][texel[1]] + curve->to_linear[2][texel[2]];
    Linear alpha = curve->to_linear[3][texel[3]];
    return (space == WEIGHTED_COLOR ? color * alpha[3] : color) + alpha;
}

// Rounds channels that are not negative, and takes those above 1 as 1.
INLINE Channels to_steps(Linear texel, Linear steps) {
    Channels fits = texel < 1;
    Linear clipped = (Linear)(((Channels)texel & fits) | ((Channels)(Linear){1, 1, 1, 1} & ~fits));
    return __builtin_convertvector(clipped * steps + 0.5f, Channels);
}

INLINE Linear unit_normal(Linear texel) {
    Linear direction = texel - 0.5f, squares = direction * direction;
    float squared = squares[0] + squares[1] + squares[2];
    // Normals that cancel out leave no direction, so they point straight up.
    Linear unit = squared < 1e-4f ? (Linear){0.5f, 0.5f, 1} : direction * (0.5f / __builtin_sqrtf(squared)) + 0.5f;
    unit[3] = texel[3];
    return unit;
}

INLINE Stored stored_of(Linear texel, Space space, const SrgbCurve *curve) {
    if (space == DATA || space == NORMAL) {
        Channels steps = to_steps(space == NORMAL ? unit_normal(texel) : texel, (Linear){255, 255, 255, 255});
        return __builtin_convertvector(steps, Stored);
    }
    if (space == WEIGHTED_COLOR) {
        float alpha = texel[3] > 1e-12f ? texel[3] : 1e-12f;
        texel /= (Linear){alpha, alpha, alpha, 1};
    }
    Channels steps = to_steps(texel, (Linear){SRGB_STEPS, SRGB_STEPS, SRGB_STEPS, 255});
    const uint8_t *srgb = curve->from_linear;
    return (Stored){srgb[steps[0]], srgb[steps[1]], srgb[steps[2]], (uint8_t)steps[3]};
}

// Both take any space but HDR.
EXPORT void add_linear(const Stored *texels, int64_t count, int64_t space, const SrgbCurve *curve, double share,
                       Linear *sums);
EXPORT void store_linear(const Linear *texels, int64_t count, int64_t space, const SrgbCurve *curve, Stored *stored);
