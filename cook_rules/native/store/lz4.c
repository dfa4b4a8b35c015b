// Writes LZ4 blocks of textures, whose matches are mostly short, far back and thinly spread.
//
// LZ4 HC searches at every byte, and on such data spends its time on mispredicted branches. Here a pass without
// branches finds the places whose next four bytes have been seen before, and only those are searched.
#include "bytes.h"

SHARED enum { LZ4_MIN_MATCH = 4 };

#define MAX_DISTANCE 65535
// The format wants the last match to start this far from the end, and to leave this many literals.
#define LAST_MATCH_MARGIN 12
#define LAST_LITERALS 5

#define HASH_BITS 17  // more would collide less often, and take longer to clear
#define ATTEMPTS 4    // places tried along a hash chain: more find longer matches, and take longer
#define STRETCH 64    // places that are linked at a time, one for each bit of a mask

// Places are known by their low bits, so an old entry leads to a wrong place. It is never before the start, and every
// match is checked against the data.
typedef struct {
    uint16_t latest[1 << HASH_BITS];  // by the hash of four bytes: the last place that began with such
    uint16_t links[1 << 17];          // by place: how far back the one before it with that hash is; 0 for none
} Lz4Tables;

typedef struct {
    int32_t start, length, distance;
} Match;

INLINE int64_t link_at(const Lz4Tables *tables, uint64_t at) { return tables->links[at % COUNT_OF(tables->links)]; }

INLINE void link_places(const uint8_t *data, uint64_t start, uint64_t end, Lz4Tables *restrict tables) {
    for (uint64_t at = start; at < end; at++) {
        uint16_t *latest = &tables->latest[four_at(data + at) * 0x9E3779B1u >> (32 - HASH_BITS)];
        tables->links[at % COUNT_OF(tables->links)] = (uint16_t)(at - *latest);
        *latest = (uint16_t)at;
    }
}

// A bit for each place that begins as the one that it links to does.
INLINE uint64_t find_repeats(const uint8_t *data, int64_t start, int64_t end, const Lz4Tables *tables) {
    uint64_t repeats = 0;
    for (int64_t at = end - 1; at >= start; at--) {
        repeats = 2 * repeats + (four_at(data + at - link_at(tables, at)) == four_at(data + at));
    }
    return repeats;
}

// Its length is 0 if the place links to nothing.
INLINE Match longest_match(const uint8_t *data, int64_t at, int64_t limit, const Lz4Tables *tables) {
    Match best = {at, 0, 0};
    int64_t distance = link_at(tables, at);
    if (!distance) return best;
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        int64_t length = common_length(data, at, distance, limit);
        if (length > best.length) best = (Match){at, length, distance};
        // Past the end of the chain, trying the last place again costs less than a branch.
        int64_t further = distance + link_at(tables, at - distance);
        distance = further <= MAX_DISTANCE ? further : distance;
    }
    return best;
}

// `repeats` has a bit for `at` and each place after it. A match is put off while the next place has a longer one.
INLINE Match choose_match(const uint8_t *data, int64_t at, uint64_t repeats, int64_t limit, const Lz4Tables *tables) {
    Match best = {0};
    for (; repeats & 1; repeats >>= 1) {
        Match next = longest_match(data, at++, limit, tables);
        if (next.length <= best.length) break;
        best = next;
    }
    return best;
}

// A collision of hashes may have hidden where the match really begins.
INLINE Match extend_back(const uint8_t *data, Match match, int64_t limit) {
    while (match.start > limit && match.start > match.distance &&
           data[match.start - 1] == data[match.start - 1 - match.distance]) {
        match.start--;
        match.length++;
    }
    return match;
}

// Lists the matches from `first` to `end`, which may reach back before `first`, and returns how many. `tables` must be
// zeroed. Parts of one block may be searched at the same time.
EXPORT int64_t find_lz4_matches(const uint8_t *data, int64_t size, int64_t first, int64_t end, Lz4Tables *tables,
                                Match *matches) {
    int64_t count = 0, done = first, limit = lesser(end, size - LAST_LITERALS);
    int64_t last_start = greater(lesser(end - LZ4_MIN_MATCH, size - LAST_MATCH_MARGIN), 0);
    link_places(data, greater(first - MAX_DISTANCE, 0), lesser(first, last_start), tables);
    for (int64_t start = first, stop; start < last_start; start = stop) {
        start = greater(start, done - STRETCH);  // the inside of a long match has little that is new
        stop = lesser(start + STRETCH, last_start);
        link_places(data, start, stop, tables);
        int64_t at = greater(start, done);
        for (uint64_t repeats = find_repeats(data, at, stop, tables); repeats;) {
            int gap = __builtin_ctzll(repeats);
            Match match = choose_match(data, at + gap, repeats >> gap, limit, tables);
            if (!match.length) {
                repeats &= repeats - 1;
                continue;
            }
            matches[count++] = extend_back(data, match, done);
            done = match.start + match.length;
            repeats = done < stop ? repeats >> (done - at) : 0;
            at = done;
        }
    }
    return count;
}

// A length goes into half of a sequence's first byte, and any excess into further bytes.
INLINE int nibble(int64_t length) { return length < 15 ? (int)length : 15; }

INLINE uint8_t *write_excess(uint8_t *out, int64_t length) {
    if (length < 15) return out;
    for (length -= 15; length >= 255; length -= 255) *out++ = 255;
    *out++ = (uint8_t)length;
    return out;
}

// The literals from `start` to the match, and the match.
INLINE uint8_t *write_sequence(uint8_t *out, const uint8_t *data, int64_t start, Match match) {
    int64_t count = match.start - start;
    *out++ = nibble(count) << 4 | nibble(match.length - LZ4_MIN_MATCH);
    out = write_excess(out, count);
    // The margin at the end leaves room to read too far, and what is written too far is written over.
    for (int64_t at = 0; at < count; at += 8) *(EightBytes *)(out + at) = eight_at(data + start + at);
    out += count;
    *out++ = (uint8_t)match.distance;
    *out++ = (uint8_t)(match.distance >> 8);
    return write_excess(out, match.length - LZ4_MIN_MATCH);
}

// Both write what follows the first `done` bytes of the data, and return how many bytes that took.
EXPORT int64_t write_lz4_matches(const uint8_t *data, int64_t done, const Match *matches, int64_t count,
                                 uint8_t *block) {
    uint8_t *out = block;
    for (const Match *match = matches; match < matches + count; match++) {
        out = write_sequence(out, data, done, *match);
        done = match->start + match->length;
    }
    return out - block;
}

EXPORT int64_t write_lz4_end(const uint8_t *data, int64_t done, int64_t size, uint8_t *restrict block) {
    block[0] = nibble(size - done) << 4;
    uint8_t *out = write_excess(block + 1, size - done);
    while (done < size) *out++ = data[done++];
    return out - block;
}
