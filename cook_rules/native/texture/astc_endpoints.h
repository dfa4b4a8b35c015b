// Rounds lines to ASTC's endpoints.
#pragma once

#include "astc_format.h"
#include "cutout.h"

// The best line for some weights, and what it costs to move each channel.
typedef struct {
    Line line;
    Hessian hessian[4];
    Held held;
} Wanted;

typedef struct {
    Ints mode, stored[8];
    Line line;     // as it decodes, which may be the other way round
    Floats error;  // that rounding adds
} Endpoints;

// Each lane has its own layout.
void round_endpoints(const Layouts *list, Ints numbers, int channels, int subsets, const Wanted *wanted,
                     Endpoints *rounded);

// About how much error rounding would add, for far less work.
Floats estimate_rounding_error(const Layouts *list, int number, int channels, int subsets, const Wanted *wanted);
