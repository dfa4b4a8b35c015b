// Samples an equirectangular picture for a face of a cube map.
#include "cube.h"

#define PI 3.14159265f

// As atan2, for the ratio's series converges quickly once it is brought within a sixteenth of a turn.
static float angle_of(float y, float x) {
    float rise = __builtin_fabsf(y), run = __builtin_fabsf(x);
    if (rise + run == 0) return 0;
    float ratio = rise > run ? run / rise : rise / run, angle = 0;
    if (ratio > 0.41421356f) {  // tan(π / 8)
        ratio = (ratio - 1) / (ratio + 1);
        angle = PI / 4;
    }
    float series = 0;
    UNROLL
    for (int power = 13; power > 0; power -= 2) series = 1.0f / (float)power - ratio * ratio * series;
    angle += ratio * series;
    if (rise > run) angle = PI / 2 - angle;
    if (x < 0) angle = PI - angle;
    return y < 0 ? -angle : angle;
}

// A quadratic B-spline's three weights at a place that is not negative. Gives the first one's texel.
INLINE int spline(float place, float weights[3]) {
    float past = place - (float)(int)place;
    weights[0] = 0.5f * (1 - past) * (1 - past);
    weights[2] = 0.5f * past * past;
    weights[1] = 1 - weights[0] - weights[2];
    return (int)place - 1;
}

static Linear sample(const Linear *panorama, int width, int height, Linear direction) {
    float level = __builtin_sqrtf(direction[0] * direction[0] + direction[2] * direction[2]), across[3], down[3];
    // A whole turn is added, so that columns wrap with no negative numbers.
    int left = spline((angle_of(direction[2], direction[0]) * (0.5f / PI) + 1.5f) * (float)width, across);
    int top = spline(angle_of(level, direction[1]) * (1 / PI) * (float)height, down);
    int columns[3] = {left % width, (left + 1) % width, (left + 2) % width};
    Linear sum = {0};
    for (int tap = 0; tap < 3; tap++) {
        int y = top + tap < 0 ? 0 : top + tap < height ? top + tap : height - 1;
        const Linear *row = panorama + (size_t)y * width;
        sum += (row[columns[0]] * across[0] + row[columns[1]] * across[1] + row[columns[2]] * across[2]) * down[tap];
    }
    return sum;
}

// Writes the face's rows from `start` to `end`. Each texel is the mean of `samples` by `samples` directions.
EXPORT void project_panorama(const Linear *panorama, int64_t width, int64_t height, const Face *face, int64_t side,
                             int64_t samples, int64_t start, int64_t end, Linear *texels) {
    for (int64_t y = start; y < end; y++) {
        for (int64_t x = 0; x < side; x++) {
            Linear sum = {0};
            for (int64_t down = y * samples; down < (y + 1) * samples; down++) {
                for (int64_t across = x * samples; across < (x + 1) * samples; across++) {
                    sum += sample(panorama, width, height, through_texel(face, side * samples, across, down));
                }
            }
            *texels++ = sum / sum[3];  // the panorama's alpha is 1
        }
    }
}
