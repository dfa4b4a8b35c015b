// Writes a GDeflate tile: DEFLATE64 blocks, whose codes are dealt to 32 lanes. docs/pak-format.md has the layout.
#include "gdeflate.h"

#include "bytes.h"

#define LANE_COUNT 32
#define STRETCH 4096  // a block may end after each so many bytes: fewer let the codes follow the data, and take longer
#define MAX_STORED 65535

typedef enum { STORED, FIXED, DYNAMIC } BlockType;

// The alphabet in which a dynamic block gives its code lengths.
enum { REPEAT = 16, FEW_ZEROS, MANY_ZEROS, RUN_SYMBOLS, MAX_RUN_CODE_BITS = 7 };
static const uint8_t RUN_ORDER[RUN_SYMBOLS] = {16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15};

typedef struct {
    int literal_count, distance_count, order_count, run_count;
    Token runs[SYMBOLS];
    uint8_t run_lengths[RUN_SYMBOLS];
} Header;

typedef struct {
    int start, end;
    Counts counts;
    int extra_bits;
    // What `plan` chooses.
    BlockType type;
    int bits;
    uint8_t lengths[SYMBOLS];
    Header header;
} Block;

// Planning a block

// The steps from `start` until one reaches `limit`.
static void tally(Block *block, const uint8_t *data, const Step *steps, int start, int limit) {
    block->counts = (Counts){0};
    block->extra_bits = 0;
    int at = start;
    for (; at < limit; at += steps[at].length) {
        if (steps[at].length == 1) {
            block->counts.of[data[at]]++;
            continue;
        }
        Token length = length_token(steps[at].length), distance = distance_token(steps[at].distance);
        block->counts.of[length.symbol]++;
        block->counts.of[distance.symbol]++;
        block->extra_bits += length.extra_bits + distance.extra_bits;
    }
    block->counts.of[END_OF_BLOCK] = 1;
    block->start = start;
    block->end = at;
}

static int coded_bits(const int32_t *counts, const uint8_t *lengths, int symbols) {
    int bits = 0;
    for (int symbol = 0; symbol < symbols; symbol++) bits += counts[symbol] * lengths[symbol];
    return bits;
}

static int list_runs(const uint8_t *lengths, int count, Token *runs) {
    Token *out = runs;
    for (int at = 0, run; at < count; at += run) {
        int length = lengths[at], limit = lesser(length ? 6 : 138, count - at);
        for (run = 1; run < limit && lengths[at + run] == length;) run++;
        if (run >= 3 && !length) {
            *out++ = run < 11 ? (Token){FEW_ZEROS, run - 3, 3} : (Token){MANY_ZEROS, run - 11, 7};
        } else if (run >= 3 && at && lengths[at - 1] == length) {
            *out++ = (Token){REPEAT, run - 3, 2};
        } else {
            *out++ = (Token){length, 0, 0};
            run = 1;
        }
    }
    return out - runs;
}

// Returns its bits.
static int plan_header(const uint8_t *lengths, Header *header) {
    int literals = FIRST_DISTANCE, distances = SYMBOLS - FIRST_DISTANCE, ordered = RUN_SYMBOLS, extra_bits = 0;
    while (!lengths[literals - 1]) literals--;
    while (!lengths[FIRST_DISTANCE + distances - 1]) distances--;
    uint8_t listed[SYMBOLS];
    for (int at = 0; at < literals + distances; at++)
        listed[at] = lengths[at < literals ? at : at - literals + FIRST_DISTANCE];
    header->run_count = list_runs(listed, literals + distances, header->runs);
    int32_t counts[RUN_SYMBOLS] = {0};
    for (const Token *run = header->runs; run < header->runs + header->run_count; run++) {
        counts[run->symbol]++;
        extra_bits += run->extra_bits;
    }
    choose_code_lengths(counts, RUN_SYMBOLS, MAX_RUN_CODE_BITS, header->run_lengths);
    while (!header->run_lengths[RUN_ORDER[ordered - 1]]) ordered--;
    header->literal_count = literals;
    header->distance_count = distances;
    header->order_count = ordered;
    return 14 + 3 * ordered + coded_bits(counts, header->run_lengths, RUN_SYMBOLS) + extra_bits;
}

static void set_fixed_lengths(uint8_t *lengths) {
    for (int at = 0; at < SYMBOLS; at++)
        lengths[at] = at < 144 ? 8 : at < 256 ? 9 : at < 280 ? 7 : at < FIRST_DISTANCE ? 8 : 5;
}

// Chooses the type that takes the fewest bits, and its codes.
static void plan(Block *block) {
    const int32_t *counts = block->counts.of;
    uint8_t *lengths = block->lengths, fixed_lengths[SYMBOLS];
    choose_code_lengths(counts, FIRST_DISTANCE, MAX_CODE_BITS, lengths);
    choose_code_lengths(counts + FIRST_DISTANCE, SYMBOLS - FIRST_DISTANCE, MAX_CODE_BITS, lengths + FIRST_DISTANCE);
    set_fixed_lengths(fixed_lengths);
    int size = block->end - block->start;
    int dynamic = 3 + plan_header(lengths, &block->header) + coded_bits(counts, lengths, SYMBOLS) + block->extra_bits;
    int fixed = 3 + coded_bits(counts, fixed_lengths, SYMBOLS) + block->extra_bits;
    int stored = (3 + 16) * (1 + (size > MAX_STORED)) + 8 * size;
    block->bits = lesser(stored, lesser(fixed, dynamic));
    block->type = block->bits == stored ? STORED : block->bits == fixed ? FIXED : DYNAMIC;
    if (block->type == FIXED) set_fixed_lengths(lengths);
}

// Adds `next` to the block, if they are smaller as one.
static bool join(Block *block, const Block *next) {
    Block both = *block;
    both.end = next->end;
    both.extra_bits += next->extra_bits;
    for (int symbol = 0; symbol < SYMBOLS; symbol++) both.counts.of[symbol] += next->counts.of[symbol];
    both.counts.of[END_OF_BLOCK] = 1;
    plan(&both);
    if (both.bits > block->bits + next->bits) return false;
    *block = both;
    return true;
}

// Dealing bits to the lanes

// A decoder's lane fetches the tile's next word when it has under 32 bits left. So each lane here claims a word at that
// moment, and fills it later.
typedef struct {
    uint64_t bits;
    int used;  // of `current`, from 1 to 32
    FourBytes *current, *next;
} Lane;

typedef struct {
    Lane lanes[LANE_COUNT];
    FourBytes *unclaimed;
} Writer;

INLINE void put(Writer *writer, unsigned turn, uint32_t bits, int count) {
    Lane *lane = &writer->lanes[turn % LANE_COUNT];
    lane->bits |= (uint64_t)bits << lane->used;
    lane->used += count;
    if (lane->used <= 32) return;
    *lane->current = (uint32_t)lane->bits;
    *lane = (Lane){lane->bits >> 32, lane->used - 32, lane->next, writer->unclaimed++};
}

INLINE void put_token(Writer *writer, unsigned turn, Token token, const uint16_t *codes, const uint8_t *lengths) {
    int length = lengths[token.symbol];
    put(writer, turn, codes[token.symbol] | (uint32_t)token.extra << length, length + token.extra_bits);
}

static void write_stored(Writer *writer, const uint8_t *data, int size, bool is_last) {
    int count = lesser(size, MAX_STORED);
    put(writer, 0, (is_last && count == size) | STORED << 1 | count << 3, 3 + 16);
    for (int at = 0; at < count; at++) put(writer, at, data[at], 8);
    if (count < size) write_stored(writer, data + count, size - count, is_last);
}

static void write_header(Writer *writer, const Header *header) {
    uint16_t codes[RUN_SYMBOLS];
    assign_codes(header->run_lengths, RUN_SYMBOLS, codes);
    put(writer, 0,
        (header->literal_count - FIRST_LENGTH) | (header->distance_count - 1) << 5 | (header->order_count - 4) << 10,
        14);
    for (int at = 0; at < header->order_count; at++) put(writer, at, header->run_lengths[RUN_ORDER[at]], 3);
    for (int at = 0; at < header->run_count; at++) put_token(writer, at, header->runs[at], codes, header->run_lengths);
}

// A match's distance takes its lane's next turn, so the block goes on for one round after its last step.
static void write_steps(Writer *writer, const Block *block, const uint8_t *data, const Step *steps) {
    uint16_t codes[SYMBOLS], distances_due[LANE_COUNT] = {0};
    assign_codes(block->lengths, FIRST_DISTANCE, codes);
    assign_codes(block->lengths + FIRST_DISTANCE, SYMBOLS - FIRST_DISTANCE, codes + FIRST_DISTANCE);
    int at = block->start;
    for (unsigned turn = 0, last_turn = UINT32_MAX; turn < last_turn; turn++) {
        uint16_t *due = &distances_due[turn % LANE_COUNT];
        if (*due) {
            put_token(writer, turn, distance_token(*due), codes, block->lengths);
            *due = 0;
        } else if (at < block->end) {
            Step step = steps[at];
            put_token(writer, turn, step.distance ? length_token(step.length) : (Token){data[at], 0, 0}, codes,
                      block->lengths);
            *due = step.distance;
            at += step.length;
        } else if (last_turn == UINT32_MAX) {
            put_token(writer, turn, (Token){END_OF_BLOCK, 0, 0}, codes, block->lengths);
            last_turn = turn + LANE_COUNT;
        }
    }
}

// The greedy walk's codes price a better walk, which gets codes of its own.
static void finish_block(Writer *writer, Block *block, const uint8_t *data, Parse *parse, bool is_last) {
    if (block->type != STORED) {
        choose_steps(data, block->start, block->end, block->lengths, parse);
        tally(block, data, parse->steps, block->start, block->end);
        plan(block);
    }
    if (block->type == STORED) {
        write_stored(writer, data + block->start, block->end - block->start, is_last);
        return;
    }
    put(writer, 0, is_last | block->type << 1, 3);
    if (block->type == DYNAMIC) write_header(writer, &block->header);
    write_steps(writer, block, data, parse->steps);
}

// The headers of the most blocks that a tile has, and the bits that the lanes fetch ahead.
SHARED enum { MAX_TILE_GROWTH = 320 };

// Returns the tile's size. No block is larger than if it were stored, so that is at most `size` + MAX_TILE_GROWTH.
EXPORT int64_t write_gdeflate_tile(const uint8_t *data, int64_t size, Parse *scratch, uint8_t *stored) {
    FourBytes *tile = (FourBytes *)stored;
    Writer writer = {.unclaimed = tile + LANE_COUNT};
    for (int lane = 0; lane < LANE_COUNT; lane++) writer.lanes[lane] = (Lane){0, 32, tile + lane, tile + lane};
    find_matches(data, size, scratch);
    Block block, next;
    tally(&block, data, scratch->steps, 0, lesser(STRETCH, size));
    plan(&block);
    while (block.end < size) {
        tally(&next, data, scratch->steps, block.end, lesser(block.end + STRETCH, size));
        plan(&next);
        if (join(&block, &next)) continue;
        finish_block(&writer, &block, data, scratch, false);
        block = next;
    }
    finish_block(&writer, &block, data, scratch, true);
    for (const Lane *lane = writer.lanes; lane < writer.lanes + LANE_COUNT; lane++) {
        *lane->next = 0;
        *lane->current = (uint32_t)lane->bits;
    }
    return 4 * (writer.unclaimed - tile);
}
