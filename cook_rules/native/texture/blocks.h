// An image as 4x4 blocks, which an encoder takes a group at a time: one block in each lane.
#pragma once

#include "lanes.h"

#define TEXELS 16
#define ALPHA 3

// The setting `quality`.
SHARED enum { FAST, DEFAULT, BEST };

// Rows of RGBA bytes.
typedef struct {
    const uint8_t *texels;
    int64_t width, height;
} Image;

// An encoded block. Every processor that we build for is little-endian, as both formats are.
typedef struct {
    uint32_t words[4];
} Block;

typedef unsigned __int128 Wide;

INLINE Wide to_wide(Block block) {
    Wide bits;
    __builtin_memcpy(&bits, &block, sizeof bits);
    return bits;
}

INLINE Block to_block(Wide bits) {
    Block block;
    __builtin_memcpy(&block, &bits, sizeof bits);
    return block;
}

// One value for each texel, in reading order.
typedef Floats Samples[TEXELS];

typedef struct {
    Samples channel[4];
} Texels;

// Lanes past `count` hold earlier blocks, or zeros.
typedef struct {
    Texels texels;
    bool opaque;  // either every block is, or none is
    int count;
    int64_t positions[LANES];  // in `encoded`
    Block *encoded;
} Group;

typedef struct {
    const void *settings;
    Block (*encode_solid)(uint32_t color);
    void (*encode_group)(const void *settings, const Group *group);
} BlockEncoder;

void encode_blocks(const Image *image, const BlockEncoder *encoder, Block *encoded);
