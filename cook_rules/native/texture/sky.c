// Convolves a sky with the GGX lobe, for a surface that is seen along its normal.
//
// Every direction is summed, so a sun leaves no noise. Far from the lobe's peak its weight changes slowly, and there
// a large patch of the sky's quadtree stands for all its texels.
#include "cube.h"
#include "lanes.h"

#define TILE 16
#define GROUPS (TILE / LANES)
// The widest that a patch may be, as a share of its distance from a tile, or of the lobe's width.
// A smaller share is more exact, and visits more patches.
#define COARSENESS 0.12f
#define HORIZON_CHORD 1.4143f  // between two directions at a right angle: the root of 2, rounded up

typedef struct {
    float direction[3], light[3], solid_angle;
} Patch;

// Four by four texels, which share one walk of the tree.
typedef struct {
    const Patch *tree;  // the faces at a side of 1, then of 2, and so on
    int finest;
    float alpha;
    Linear centre;
    float radius;
    Floats directions[3][GROUPS], sums[4][GROUPS];  // the last sum is of the weights
} Tile;

static void add_patch(Tile *tile, const Patch *patch) {
    float alpha_squared = tile->alpha * tile->alpha;
    for (int group = 0; group < GROUPS; group++) {
        Floats chord_squared = floats(0);
        UNROLL
        for (int c = 0; c < 3; c++) chord_squared += square(tile->directions[c][group] - patch->direction[c]);
        // The cosine, times the distribution at the half vector. Constant factors cancel.
        Floats weight = greater(1 - 0.5f * chord_squared, floats(0)) /
                        square(alpha_squared + (1 - alpha_squared) * 0.25f * chord_squared);
        UNROLL
        for (int c = 0; c < 3; c++) tile->sums[c][group] += weight * patch->light[c];
        tile->sums[3][group] += weight * patch->solid_angle;
    }
}

// `row` counts through all six faces.
static void visit(Tile *tile, int side, int row, int column) {
    const Patch *patch = &tile->tree[2 * (side * side - 1) + row * side + column];
    float gap = length_of(vector_of(patch->direction) - tile->centre) - tile->radius;
    float width = __builtin_sqrtf(patch->solid_angle);
    if (gap - 2 * width > HORIZON_CHORD) return;  // below every texel's horizon
    if (side == tile->finest || width <= COARSENESS * (gap > tile->alpha ? gap : tile->alpha)) {
        add_patch(tile, patch);
        return;
    }
    for (int child = 0; child < 4; child++) visit(tile, 2 * side, 2 * row + child / 2, 2 * column + child % 2);
}

static void aim(Tile *tile, const Face *face, int64_t side, int64_t left, int64_t top) {
    Linear directions[TILE], sum = {0};
    for (int texel = 0; texel < TILE; texel++) {
        Linear direction = through_texel(face, side, left + texel % 4 % side, top + texel / 4 % side);
        sum += directions[texel] = direction / length_of(direction);
    }
    tile->centre = sum / length_of(sum);
    for (int texel = 0; texel < TILE; texel++) {
        float distance = length_of(directions[texel] - tile->centre);
        if (distance > tile->radius) tile->radius = distance;
        for (int c = 0; c < 3; c++) tile->directions[c][texel / LANES][texel % LANES] = directions[texel][c];
    }
}

// Writes the face's rows from `start`, a multiple of 4, to `end`. `alpha` is the square of the roughness.
EXPORT void reflect_sky(const Patch *tree, int64_t finest, double alpha, const Face *face, int64_t side, int64_t start,
                        int64_t end, Linear *texels) {
    for (int64_t top = start; top < end; top += 4) {
        for (int64_t left = 0; left < side; left += 4) {
            Tile tile = {.tree = tree, .finest = (int)finest, .alpha = (float)alpha};
            aim(&tile, face, side, left, top);
            for (int root = 0; root < 6; root++) visit(&tile, 1, root, 0);
            for (int texel = 0; texel < TILE; texel++) {
                Linear sum;
                for (int c = 0; c < 4; c++) sum[c] = tile.sums[c][texel / LANES][texel % LANES];
                texels[(top + texel / 4 % side) * side + left + texel % 4 % side] = sum / sum[3];
            }
        }
    }
}
