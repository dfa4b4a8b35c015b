// The part of ASTC 4x4 that the encoder writes: one or two subsets, or two planes, with LDR endpoints.
//
// What ASTC calls a partition is a subset in the code that BC7 shares. Names in quotes, here and in the other ASTC
// files, are from the Khronos Data Format Specification 1.4, "ASTC Compressed Texture Image Formats".
#pragma once

#include "partitions.h"

// How many levels a stored number has. Weights use the first twelve.
// clang-format off
typedef enum {
    OF_2, OF_3, OF_4, OF_5, OF_6, OF_8, OF_10, OF_12, OF_16, OF_20, OF_24, OF_32,
    OF_40, OF_48, OF_64, OF_80, OF_96, OF_128, OF_160, OF_192, OF_256, RANGE_COUNT
} Range;
// clang-format on

// "Integer Sequence Encoding": a number is some low bits, alone (base 1) or under a trit (3) or a quint (5).
typedef struct {
    uint8_t bits, base;
} Digits;

// By range, in order.
static const Digits DIGITS[RANGE_COUNT] = {{1, 1}, {0, 3}, {2, 1}, {0, 5}, {1, 3}, {3, 1}, {1, 5},
                                           {2, 3}, {4, 1}, {2, 5}, {3, 3}, {5, 1}, {3, 5}, {4, 3},
                                           {6, 1}, {4, 5}, {5, 3}, {7, 1}, {5, 5}, {6, 3}, {8, 1}};

INLINE int levels_of(Range range) { return DIGITS[range].base << DIGITS[range].bits; }

// Five digits of base 3 take 8 bits, and three of base 5 take 7.
INLINE int sequence_bits(Range range, int count) {
    int base = DIGITS[range].base;
    return count * DIGITS[range].bits + (base == 3 ? (8 * count + 4) / 5 : base == 5 ? (7 * count + 2) / 3 : 0);
}

typedef enum { ONE_PARTITION, DUAL_PLANE, TWO_PARTITIONS, FAMILY_COUNT } Family;

INLINE int subsets_in(Family family) { return family == TWO_PARTITIONS ? 2 : 1; }
INLINE int planes_in(Family family) { return family == DUAL_PLANE ? 2 : 1; }

// A smaller grid of weights leaves more bits for each.
typedef enum { GRID_4X4, GRID_3X4, GRID_4X3 } Grid;

// Of the "ASTC color endpoint modes": luminance; RGB base+scale; RGB direct; and RGB base+offset, whose line is short
// and more precise. Each has a twin with alpha, 4 further on.
typedef enum { GREY_MODE = 0, SCALED_MODE = 6, DIRECT_MODE = 8, OFFSET_MODE = 9, WITH_ALPHA = 4 } EndpointMode;

INLINE int values_in(int endpoint_mode) { return 2 * (endpoint_mode / 4 + 1); }

typedef enum {
    NO_FORM,
    GREY,
    SCALED,  // points at black
    FREE,    // direct or offset
    MIXED,   // spends two bits, so that one line may be direct and the other offset
} Form;

// One way to share out a block's bits. The endpoints get what the weights leave.
typedef struct {
    uint8_t grid, weight_range, form;
} Layout;

INLINE int weight_bits(Family family, const Layout *layout) {
    return sequence_bits(layout->weight_range, planes_in(family) * (layout->grid == GRID_4X4 ? 16 : 12));
}

// Where the endpoints start: "ASTC single-partition block layout" and "ASTC multi-partition block layout".
enum { ONE_PARTITION_HEADER_BITS = 17, TWO_PARTITIONS_HEADER_BITS = 29 };

#define MAX_LAYOUTS 16

typedef struct {
    int count;
    Layout layouts[MAX_LAYOUTS];
    uint8_t endpoint_ranges[MAX_LAYOUTS];
} Layouts;

#define SEED_COUNT 1024

// Holds no pointers, so that it may be copied.
typedef struct {
    Layouts layouts[2][FAMILY_COUNT];                                       // for opaque blocks, and for others
    uint8_t endpoint_codes[RANGE_COUNT][256], weight_codes[OF_32 + 1][65];  // by the values that they decode to
    uint8_t packed_trits[243], packed_quints[125];
    int partition_count;
    Partition partitions[SEED_COUNT];
    uint16_t seeds[SEED_COUNT];
} AstcTables;

// A group's blocks, with endpoints and weights as they decode.
typedef struct {
    Floats error;
    Ints family, layout;
    Ints choice;  // the partition's place in the tables, or the channel that has its own plane
    Ints modes[2], endpoints[2][8];
    Line lines[2];
    Samples grids[2];  // a grid of three skips the third column or row
} AstcBlocks;

Block pack_astc(const AstcTables *tables, const AstcBlocks *blocks, bool opaque, int lane);

// Another block's endpoints, with a lane's weights. `choice` matters only as a partition.
Block repack_astc(const AstcTables *tables, Block earlier, Family family, const Layout *layout, int choice,
                  const Samples *grids, int lane);
Block pack_solid_astc(uint32_t color);
