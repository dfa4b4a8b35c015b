// Fits one BC7 mode to a group of blocks.
#pragma once

#include "bc7_format.h"
#include "subject.h"

// `channels` is 3 for opaque blocks, whose alpha needs no fitting unless it is rotated.
INLINE Plane plane_of(Mode mode, int channels, int plane) {
    if (!mode.index_bits[1]) return (Plane){0, channels};
    return plane ? (Plane){ALPHA, 4} : (Plane){0, 3};
}

INLINE Line round_ends(Mode mode, Plane plane, const Line *wanted, const Hessian *hessian, Held held, int low_p_bit,
                       int high_p_bit, Line rounded) {
    EACH_CHANNEL (c, plane) {
        rounded.low[c] = bc7_endpoint(wanted->low[c], stored_bits(mode, c), low_p_bit);
        Floats shift = (wanted->low[c] - rounded.low[c]) * compensation(hessian);
        if (c == ALPHA) shift = only(~held.high, shift);
        rounded.high[c] = bc7_endpoint(wanted->high[c] + shift, stored_bits(mode, c), high_p_bit);
    }
    return rounded;
}

// Rounds a line to the mode's endpoints, with the P-bits that add the least error.
INLINE void round_line(Mode mode, Plane plane, const Hessian *hessian, Held held, Line *line) {
    const Line wanted = *line;
    if (mode.p_bits == NO_P_BITS) {
        *line = round_ends(mode, plane, &wanted, hessian, held, -1, -1, wanted);
        return;
    }
    if (mode.alpha_bits && plane.end == 3) {  // alpha shares the P-bits, and only odd ends make it 255
        *line = round_ends(mode, plane, &wanted, hessian, held, 1, 1, wanted);
        line->low[ALPHA] = line->high[ALPHA] = floats(255);
        return;
    }
    Floats least = floats(WORST);
    UNROLL
    for (int p_bits = 0; p_bits < 4; p_bits += mode.p_bits == SHARED_P_BITS ? 3 : 1) {
        Line rounded = round_ends(mode, plane, &wanted, hessian, held, p_bits & 1, p_bits >> 1, wanted);
        Floats error = plane.end == 4 ? held_error(held, &wanted, &rounded) : floats(-0.0f);
        EACH_CHANNEL (c, plane) {
            error += added_error(hessian, rounded.low[c] - wanted.low[c], rounded.high[c] - wanted.high[c]);
        }
        EACH_CHANNEL (c, plane) {
            line->low[c] = p_bits ? choose(error < least, rounded.low[c], line->low[c]) : rounded.low[c];
            line->high[c] = p_bits ? choose(error < least, rounded.high[c], line->high[c]) : rounded.high[c];
        }
        least = lesser(error, least);
    }
}

// Finds the endpoints for the weights that `fit` has.
INLINE void fit_endpoints(Mode mode, int channels, const Subject *subject, Bc7Fit *fit) {
    EACH_PLANE (p, mode) {
        Plane plane = plane_of(mode, channels, p);
        Hessian hessian[MAX_SUBSETS];
        solve(subject->texels, plane, subject->subsets, mode.subsets, fit->weights[p], fit->lines, hessian);
        EACH_SUBSET (s, mode.subsets) {
            Held held = {0};
            if (plane.end == 4) held = pin_ends(subject->pins, subject->subsets->members[s], &fit->lines[s]);
            round_line(mode, plane, &hessian[s], held, &fit->lines[s]);
        }
    }
}

// Finds the weights for the endpoints that `fit` has.
INLINE void fit_weights(Mode mode, int channels, const Subject *subject, Bc7Fit *fit) {
    EACH_PLANE (p, mode) {
        Floats *weights = fit->weights[p];
        project(subject->texels, plane_of(mode, channels, p), subject->subsets, mode.subsets, fit->lines, weights);
        for (int texel = 0; texel < TEXELS; texel++) weights[texel] = bc7_weight(weights[texel], mode.index_bits[p]);
    }
}

INLINE Floats fit_error(Mode mode, int channels, const Subject *subject, const Bc7Fit *fit) {
    Floats error = floats(-0.0f);
    EACH_PLANE (p, mode) {
        Plane plane = plane_of(mode, channels, p);
        error += error_of(subject->texels, plane, subject->subsets, mode.subsets, fit->lines, fit->weights[p]);
        if (plane.end == 4 && any(has_pins(subject->pins))) {
            error += pin_error(subject->pins, subject->subsets, mode.subsets, fit->lines, fit->weights[p]);
        }
    }
    return error;
}
