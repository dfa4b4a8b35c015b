// The ASTC 4x4 encoder. A block ranks each family's layouts by a guess at their error, and fits only the best.
#include "astc_reuse.h"

typedef struct {
    float good_enough;          // a block with no more error than this is searched no further
    int rounds;                 // of endpoints and weights, for each candidate
    int layouts[FAMILY_COUNT];  // how many to fit
    int rotations;              // how many channels to set apart in turn
    int partitions, halvings;   // how many to rank, and to fit
} Effort;

// For the tiers fast, default and best.
static const Effort EFFORTS[] = {
    {24, 1, {1, 1, 0}, 1, 0, 0}, {4, 1, {1, 1, 1}, 1, 192, 1}, {0, 2, {3, 4, 3}, 3, 437, 4}};

typedef struct {
    const AstcTables *tables;
    Effort effort;
    bool is_cutout;
    float rdo;
    AstcCatalogues *catalogues;
} Settings;

typedef struct {
    const AstcTables *tables;
    Effort effort;
    bool keeps_each_family;         // or else only the best of all, as the first
    AstcBlocks best[FAMILY_COUNT];  // so far
} Search;

INLINE Mask unfinished(const Search *search) {
    return search->keeps_each_family ? ints(-1) : search->best[0].error > search->effort.good_enough;
}

// Each layout's error, less an amount that they all share.
INLINE void guess_errors(Family family, int channels, const Subject *subject, const Samples *places,
                         const Layouts *list, Floats errors[MAX_LAYOUTS]) {
    AstcFit fit;
    Samples on_grid[2];
    Wanted wanted[2];
    Floats explained = floats(0);
    for (int n = 0; n < list->count; n++) {
        const Layout *layout = &list->layouts[n];
        bool has_new_grid = !n || layout->grid != layout[-1].grid;
        if (has_new_grid || layout->weight_range != layout[-1].weight_range) {
            fit.weighting = weighting_of(list, ints(n));
            if (has_new_grid) start_on_grid(family, subject, &fit.weighting, places, on_grid);
            round_weights(family, on_grid, &fit);
            explained = want_lines(family, channels, subject, fit.weights, wanted);
        }
        errors[n] = guess_strain(list, n, channels, subsets_in(family), wanted) - explained;
        if (layout->grid != GRID_4X4) errors[n] += only(needs_alpha_plane(subject->pins), floats(BROKEN_PIN));
    }
}

static void keep_if_better(Family family, Ints choice, const AstcFit *fit, Floats error, Search *search) {
    AstcBlocks *best = &search->best[search->keeps_each_family ? family : 0];
    // A finished block ignores what its neighbours in the group go on to try.
    Mask better = unfinished(search) & (error < best->error);
    if (!any(better)) return;
    best->error = choose(better, error, best->error);
    best->family = choose_ints(better, ints(family), best->family);
    best->layout = choose_ints(better, fit->layout, best->layout);
    best->choice = choose_ints(better, choice, best->choice);
    for (int s = 0; s < subsets_in(family); s++) {
        best->modes[s] = choose_ints(better, fit->endpoints[s].mode, best->modes[s]);
        for (int c = 0; c < 4; c++) {
            best->lines[s].low[c] = choose(better, fit->endpoints[s].line.low[c], best->lines[s].low[c]);
            best->lines[s].high[c] = choose(better, fit->endpoints[s].line.high[c], best->lines[s].high[c]);
        }
        for (int n = 0; n < 8; n++) {
            best->endpoints[s][n] = choose_ints(better, fit->endpoints[s].stored[n], best->endpoints[s][n]);
        }
    }
    for (int p = 0; p < planes_in(family); p++) {
        for (int texel = 0; texel < TEXELS; texel++) {
            best->grids[p][texel] = choose(better, fit->grids[p][texel], best->grids[p][texel]);
        }
    }
}

INLINE void try_family(Family family, int channels, const Subject *subject, Search *search) {
    const Layouts *list = &search->tables->layouts[channels == 4][family];
    Samples places[2], on_grid[2];
    Floats errors[MAX_LAYOUTS];
    EACH_PLANE (p, family) {
        place_on_axes(subject->texels, plane_of(family, channels, p), subject->subsets, subsets_in(family), places[p]);
    }
    guess_errors(family, channels, subject, places, list, errors);
    for (int tried = 0; tried < search->effort.layouts[family] && any(unfinished(search)); tried++) {
        AstcFit fit;
        fit.layout = take_least(errors, list->count);
        fit.weighting = weighting_of(list, fit.layout);
        start_on_grid(family, subject, &fit.weighting, places, on_grid);
        round_weights(family, on_grid, &fit);
        for (int round = 0; round < search->effort.rounds; round++) {
            Wanted wanted[2];
            want_lines(family, channels, subject, fit.weights, wanted);
            round_endpoints(list, fit.layout, channels, subsets_in(family), wanted, fit.endpoints);
            keep_if_better(family, subject->choice, &fit, fit_weights(family, channels, subject, &fit), search);
        }
    }
}

INLINE void try_two_planes(const Subject *whole, int channels, Search *search) {
    Floats errors[4];
    Scatter scatter = scatter_of(&whole->subsets->moments[0], (Plane){0, channels});
    judge_planes(&scatter, channels, errors);
    for (int tried = 0; tried < search->effort.rotations && any(unfinished(search)); tried++) {
        Texels turned;
        Subsets subsets;
        Ints apart = choose_ints(needs_alpha_plane(whole->pins), ints(ALPHA), take_least(errors, channels));
        set_apart(whole->texels, apart, channels - 1, &turned);
        keep_whole(&turned, (Plane){0, channels}, &subsets);
        try_family(TWO_PLANES, channels, &(Subject){&turned, &subsets, whole->pins, apart}, search);
    }
}

INLINE void try_two_lines(const Subject *whole, int channels, Search *search) {
    const AstcTables *tables = search->tables;
    PartitionSums sums;
    Ints ranked[MAX_RANKED];
    sum_partitions(whole->texels, channels, &whole->subsets->moments[0], &sums);
    rank_partitions(&sums, tables->partitions, search->effort.partitions, 0.02f, search->effort.halvings, ranked);
    for (int rank = 0; rank < search->effort.halvings; rank++) {
        Subsets subsets;
        find_members(tables->partitions, ranked[rank], &subsets);
        divide(whole->texels, (Plane){0, channels}, whole->subsets, 2, &subsets);
        try_family(TWO_LINES, channels, &(Subject){whole->texels, &subsets, whole->pins, ranked[rank]}, search);
    }
}

INLINE void search_families(const Texels *texels, int channels, const Pins *pins, Search *search) {
    Subsets subsets;
    keep_whole(texels, (Plane){0, channels}, &subsets);
    Subject whole = {texels, &subsets, pins, ints(0)};
    try_family(ONE_LINE, channels, &whole, search);
    try_two_planes(&whole, channels, search);
    if (search->effort.halvings && any(unfinished(search))) try_two_lines(&whole, channels, search);
}

static void encode_group(const void *given, const Group *group) {
    const Settings *settings = given;
    Search search = {.tables = settings->tables, .effort = settings->effort, .keeps_each_family = settings->rdo > 0};
    for (Family family = 0; family < FAMILY_COUNT; family++) search.best[family].error = floats(WORST);
    Pins pins = group->opaque ? (Pins){0} : find_pins(&group->texels, settings->is_cutout);
    if (group->opaque) {
        search_families(&group->texels, 3, &pins, &search);
    } else {
        search_families(&group->texels, 4, &pins, &search);
    }
    if (search.keeps_each_family) {
        reuse_astc(settings->tables, group, &pins, search.best, settings->rdo, settings->catalogues);
        return;
    }
    for (int lane = 0; lane < group->count; lane++) {
        group->encoded[group->positions[lane]] = pack_astc(settings->tables, &search.best[0], group->opaque, lane);
    }
}

// The catalogues start as zeros. They are needed only if `rdo` is above 0.
EXPORT void encode_astc(const uint8_t *texels, int64_t width, int64_t height, int64_t tier, int64_t is_cutout,
                        double rdo, NULLABLE AstcCatalogues *catalogues, Block *encoded, const AstcTables *tables) {
    Settings settings = {tables, EFFORTS[tier], is_cutout, (float)rdo, catalogues};
    encode_blocks(&(Image){texels, width, height}, &(BlockEncoder){&settings, pack_solid_astc, encode_group}, encoded);
}
