// Finds the rows that are equal in several arrays, one array at a time. A row is `width` words of 32 bits.
//
// A row's leader is the first that has equalled it in every array so far. Most rows still equal their leader in the
// next array, so only those that stray from it are hashed.
#include "kernel.h"

#define STRAY (1u << 31)
#define EMPTY UINT32_MAX
#define LOOKAHEAD 16  // rows, to fetch from memory before they are needed

typedef uint32_t Word __attribute__((aligned(1), may_alias));  // of any type
typedef uint32_t Index __attribute__((aligned(1), may_alias));

typedef struct {
    const Word *words;
    int64_t width;
} Rows;

INLINE uint32_t word_at(Rows rows, int64_t row, int64_t column) { return rows.words[row * rows.width + column]; }

INLINE bool are_equal(Rows rows, int64_t a, int64_t b) {
    uint32_t difference = 0;
    for (int64_t column = 0; column < rows.width; column++) {
        difference |= word_at(rows, a, column) ^ word_at(rows, b, column);
    }
    return !difference;
}

INLINE uint64_t slot_of(Rows rows, int64_t row, uint32_t leader, uint64_t slots) {
    uint64_t hash = leader * 0x9E3779B97F4A7C15u;
    for (int64_t column = 0; column < rows.width; column++) {
        hash = (hash ^ hash >> 32 ^ word_at(rows, row, column)) * 0x9E3779B97F4A7C15u;
    }
    return (hash >> 32) * slots >> 32;
}

INLINE int64_t mark_strays(Rows rows, int64_t count, uint32_t *leaders) {
    int64_t strays = 0;
    for (int64_t row = 0; row < count; row++) {
        bool is_stray = !are_equal(rows, row, leaders[row]);
        leaders[row] |= is_stray ? STRAY : 0;
        strays += is_stray;
    }
    return strays;
}

// A stray that finds no equal enters the table, and keeps its mark and its old leader for others to compare.
INLINE void regroup_strays(Rows rows, int64_t count, uint32_t *leaders, uint32_t *table, uint64_t slots) {
    for (uint64_t slot = 0; slot < slots; slot++) table[slot] = EMPTY;
    for (int64_t row = 0; row < count; row++) {
        int64_t ahead = row + LOOKAHEAD;
        if (ahead < count && leaders[ahead] & STRAY)
            __builtin_prefetch(&table[slot_of(rows, ahead, leaders[ahead], slots)]);
        if (!(leaders[row] & STRAY)) continue;
        uint64_t slot = slot_of(rows, row, leaders[row], slots);
        while (table[slot] != EMPTY && !(leaders[table[slot]] == leaders[row] && are_equal(rows, row, table[slot]))) {
            slot = slot + 1 < slots ? slot + 1 : 0;
        }
        if (table[slot] == EMPTY) {
            table[slot] = row;
        } else {
            leaders[row] = table[slot];
        }
    }
    for (int64_t row = 0; row < count; row++) leaders[row] = leaders[row] & STRAY ? row : leaders[row];
}

INLINE void refine(Rows rows, int64_t count, uint32_t *leaders, uint32_t *table) {
    int64_t strays = mark_strays(rows, count, leaders);
    if (strays) regroup_strays(rows, count, leaders, table, 2 * strays);
}

// `table` has room for two words a row.
EXPORT void refine_leaders(const Word *words, int64_t count, int64_t width, uint32_t *leaders, uint32_t *table) {
    if (width == 1) return refine((Rows){words, 1}, count, leaders, table);
    if (width == 2) return refine((Rows){words, 2}, count, leaders, table);
    if (width == 3) return refine((Rows){words, 3}, count, leaders, table);
    refine((Rows){words, width}, count, leaders, table);
}

// Leads each row by the first with its index. `firsts` has a word for each index, and may hold anything: a word counts
// only if the row that it names bears it out. So a few rows cost little, however large their indices are.
EXPORT void lead_by_index(const Index *indices, int64_t count, uint32_t *firsts, uint32_t *leaders) {
    for (int64_t row = 0; row < count; row++) {
        uint32_t index = indices[row], first = firsts[index] < row ? firsts[index] : row;
        leaders[row] = firsts[index] = indices[first] == index ? first : row;
    }
}

// Lists the leaders, turns each row's leader into its place in that list, and returns how many there are.
EXPORT int64_t number_leaders(uint32_t *leaders, int64_t count, uint32_t *listed) {
    int64_t found = 0;
    for (int64_t row = 0; row < count; row++) {
        uint32_t leader = leaders[row];
        listed[found] = row;
        leaders[row] = found;  // which a row that leads itself reads back, with no branch
        leaders[row] = leaders[leader];
        found += leader == row;
    }
    return found;
}

INLINE void take(const Word *words, int64_t width, const Index *rows, int64_t count, Word *restrict taken) {
    for (int64_t at = 0; at < count; at++) {
        for (int64_t column = 0; column < width; column++) *taken++ = words[rows[at] * width + column];
    }
}

EXPORT void take_rows(const Word *words, int64_t width, const Index *rows, int64_t count, Word *taken) {
    if (width == 1) return take(words, 1, rows, count, taken);
    if (width == 2) return take(words, 2, rows, count, taken);
    if (width == 3) return take(words, 3, rows, count, taken);
    take(words, width, rows, count, taken);
}
