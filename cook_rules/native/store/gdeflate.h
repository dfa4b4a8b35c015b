// What the GDeflate encoder's files share: DEFLATE64's alphabets, and a tile as a walk of literals and matches.
#pragma once

#include "kernel.h"

SHARED enum { TILE_SIZE = 65536 };

#define MIN_MATCH 3
#define MAX_CODE_BITS 15

// Both alphabets share one array: literals, the end of a block, lengths, and then distances.
enum { END_OF_BLOCK = 256, FIRST_LENGTH, LONG_LENGTH = 285, FIRST_DISTANCE = 288, SYMBOLS = FIRST_DISTANCE + 32 };

// A literal has the length 1.
typedef struct {
    uint16_t length, distance;
} Step;

typedef struct {
    int32_t of[SYMBOLS];
} Counts;

// A symbol, and the plain bits that follow its code.
typedef struct {
    uint16_t symbol, extra, extra_bits;
} Token;

// Symbols come in groups of 2^`group_bits`, and each group after the second has one more extra bit.
INLINE Token grouped_token(int first, uint32_t value, int group_bits) {
    int extra_bits = 31 - __builtin_clz(value | 1u << group_bits) - group_bits;
    return (Token){first + (extra_bits << group_bits) + (value >> extra_bits), value & ((1u << extra_bits) - 1),
                   extra_bits};
}

INLINE Token length_token(int length) {
    if (length > 258) return (Token){LONG_LENGTH, length - MIN_MATCH, 16};
    return grouped_token(FIRST_LENGTH, length - MIN_MATCH, 2);
}

INLINE Token distance_token(int distance) { return grouped_token(FIRST_DISTANCE, distance - 1, 1); }

// gdeflate_parse.c

#define HASH_BITS 16
#define MATCHES_A_PLACE 4

typedef struct {
    // Places count from 1 in these three, so that 0 is none.
    uint16_t latest_three[1 << HASH_BITS], latest_four[1 << HASH_BITS];  // by the hash of so many bytes
    uint16_t earlier[TILE_SIZE];                                         // the place before, with that hash of four
    Step matches[TILE_SIZE * MATCHES_A_PLACE];                           // each place's, growing longer and further
    int32_t first_match[TILE_SIZE + 1];                                  // at the last place of a gap, minus its length
    uint32_t bits_to_end[TILE_SIZE + 1];
    Step steps[TILE_SIZE];  // what to do on reaching each place
} Parse;

// Also sets the steps to a greedy walk.
void find_matches(const uint8_t *data, int size, Parse *parse);
// Sets the steps from `start` to `end` to the walk that is shortest with these code lengths.
void choose_steps(const uint8_t *data, int start, int end, const uint8_t *lengths, Parse *parse);

// gdeflate_codes.c

// A complete Huffman code, so at least two symbols get a length.
void choose_code_lengths(const int32_t *counts, int symbols, int max_bits, uint8_t *lengths);
// The codes are reversed, as the stream holds them.
void assign_codes(const uint8_t *lengths, int symbols, uint16_t *codes);
