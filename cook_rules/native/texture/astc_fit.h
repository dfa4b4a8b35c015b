// Fits one ASTC layout to each block of a group.
#pragma once

#include "astc_endpoints.h"
#include "astc_weights.h"
#include "subject.h"

typedef struct {
    Ints layout;
    Weighting weighting;
    Samples grids[2], weights[2];
    Endpoints endpoints[2];
} AstcFit;

#define EACH_PLANE(p, family) \
    UNROLL                    \
    for (int p = 0; p < planes_in(family); p++)

INLINE Plane plane_of(Family family, int channels, int plane) {
    if (family != DUAL_PLANE) return (Plane){0, channels};
    return plane ? (Plane){channels - 1, channels} : (Plane){0, channels - 1};
}

// Between the subject's order of channels and the real one, either way.
INLINE Line rotated(Family family, int channels, const Subject *subject, Line line) {
    if (family != DUAL_PLANE) return line;
    exchange_channel(line.low, subject->choice, channels - 1);
    exchange_channel(line.high, subject->choice, channels - 1);
    return line;
}

INLINE void round_weights(Family family, const Samples *places, AstcFit *fit) {
    EACH_PLANE (p, family) {
        round_grid(&fit->weighting, places[p], fit->grids[p]);
        fill_in(family, &fit->weighting, fit->grids[p], fit->weights[p]);
    }
}

// The first places on each lane's grid, which must reach both ends of the line as the texels' did.
INLINE void start_on_grid(Family family, const Subject *subject, const Weighting *weighting, const Samples *places,
                          Samples *on_grid) {
    EACH_PLANE (p, family) {
        for (int texel = 0; texel < TEXELS; texel++) on_grid[p][texel] = places[p][texel];
        if (family != DUAL_PLANE) continue;
        shrink_to_grid(weighting, on_grid[p]);
        stretch(subject->subsets, 1, on_grid[p]);
    }
}

// Finds the best lines for the weights. Gives how much of the subsets' spread they account for.
INLINE Floats want_lines(Family family, int channels, const Subject *subject, const Samples *weights, Wanted *wanted) {
    Line lines[2] = {0};
    Hessian hessian[2][2];
    Floats explained = floats(0);
    EACH_PLANE (p, family) {
        Plane plane = plane_of(family, channels, p);
        solve(subject->texels, plane, subject->subsets, subsets_in(family), weights[p], lines, hessian[p]);
        EACH_SUBSET (s, subsets_in(family)) {
            Hessian *own = &hessian[p][s];
            Floats spread = own->high - square(own->high + own->both) / subject->subsets->moments[s].count;
            EACH_CHANNEL (c, plane) explained += spread * square(lines[s].high[c] - lines[s].low[c]);
        }
    }
    EACH_SUBSET (s, subsets_in(family)) {
        wanted[s].line = rotated(family, channels, subject, lines[s]);
        EACH_CHANNEL (c, ((Plane){0, channels})) {
            const Hessian *shared = &hessian[0][s], *own = &hessian[planes_in(family) - 1][s];
            Mask is_apart = subject->choice == c;
            wanted[s].hessian[c] =
                (Hessian){choose(is_apart, own->low, shared->low), choose(is_apart, own->both, shared->both),
                          choose(is_apart, own->high, shared->high)};
        }
        wanted[s].held = (Held){0};
        if (channels == 4) wanted[s].held = pin_ends(subject->pins, subject->subsets->members[s], &wanted[s].line);
    }
    return explained;
}

// Finds the weights for the endpoints that `fit` has, and gives the error.
INLINE Floats fit_weights(Family family, int channels, const Subject *subject, AstcFit *fit) {
    int count = subsets_in(family);
    Line real[2], lines[2];
    Samples places[2];
    EACH_SUBSET (s, count) lines[s] = rotated(family, channels, subject, real[s] = fit->endpoints[s].line);
    EACH_PLANE (p, family) {
        project(subject->texels, plane_of(family, channels, p), subject->subsets, count, lines, places[p]);
        if (family == DUAL_PLANE) shrink_to_grid(&fit->weighting, places[p]);
    }
    round_weights(family, places, fit);
    Floats error = floats(0);
    EACH_PLANE (p, family) {
        error +=
            error_of(subject->texels, plane_of(family, channels, p), subject->subsets, count, lines, fit->weights[p]);
    }
    if (channels == 4 && any(has_pins(subject->pins))) {
        Samples of_alpha;
        for (int texel = 0; texel < TEXELS; texel++) {
            of_alpha[texel] =
                choose(subject->choice == ALPHA, fit->weights[planes_in(family) - 1][texel], fit->weights[0][texel]);
        }
        error += pin_error(subject->pins, subject->subsets, count, real, of_alpha);
    }
    return error;
}
