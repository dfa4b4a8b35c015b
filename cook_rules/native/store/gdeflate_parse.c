// Finds a tile's matches, and the cheapest walk through them.
//
// A tile's lanes cost it about 190 bytes that plain DEFLATE does not pay. Weighing every walk wins them back.
#include "bytes.h"
#include "gdeflate.h"

#define ATTEMPTS 16  // places tried along a hash chain: more find longer matches, and take longer
// The inside of so long a match is not searched, and it is not tried at shorter lengths.
#define LONG_MATCH 32
// Of a much longer match, a walk may visit only so many places at each end. That makes flat data quick.
#define MARGIN 128
#define UNREACHABLE (1u << 30)
// What a symbol that has no code yet is taken to cost.
#define UNUSED_BITS 12

static const Step LITERAL = {1, 0};

INLINE uint32_t hash(uint32_t bytes) { return bytes * 0x9E3779B1u >> (32 - HASH_BITS); }

// Returns the last place whose first three bytes had the same hash.
INLINE int link_place(const uint8_t *data, int at, Parse *parse) {
    uint32_t bytes = four_at(data + at);
    uint16_t *three = &parse->latest_three[hash(bytes << 8)], *four = &parse->latest_four[hash(bytes)];
    int last = *three;
    parse->earlier[at] = *four;
    *three = *four = at + 1;
    return last;
}

// Lists each match that is longer than all nearer ones, and returns how many.
INLINE int search(const uint8_t *data, int at, int size, Parse *parse, Step *matches) {
    int count = 0, longest = MIN_MATCH, place = link_place(data, at, parse);
    if (place && !((four_at(data + place - 1) ^ four_at(data + at)) << 8)) {
        longest = common_length(data, at, at + 1 - place, size);
        matches[count++] = (Step){longest, at + 1 - place};
    }
    place = parse->earlier[at];
    for (int left = ATTEMPTS; left && place && at + longest < size; left--, place = parse->earlier[place - 1]) {
        int distance = at + 1 - place;
        const uint8_t *ending = data + at + longest - 3;  // a longer match must have these four bytes
        if (four_at(ending - distance) != four_at(ending)) continue;
        int length = common_length(data, at, distance, size);
        if (length <= longest) continue;
        if (count < MATCHES_A_PLACE) count++;
        matches[count - 1] = (Step){longest = length, distance};
    }
    return count;
}

// No greedy step lands in a gap, as one from before its match is shorter than the margin. Returns `end`.
INLINE int leave_gap(int start, int end, int total, Parse *parse) {
    parse->first_match[start] = total;
    parse->first_match[end - 1] = start - end;
    return end;
}

void find_matches(const uint8_t *data, int size, Parse *parse) {
    for (int slot = 0; slot < 1 << HASH_BITS; slot++) parse->latest_three[slot] = parse->latest_four[slot] = 0;
    int total = 0;
    for (int at = 0; at < size;) {
        int count = at + 4 <= size ? search(data, at, size, parse, parse->matches + total) : 0;
        parse->first_match[at] = total;
        total += count;
        Step longest = count ? parse->matches[total - 1] : LITERAL;
        parse->steps[at++] = longest;
        if (longest.length < LONG_MATCH) continue;
        for (int start = at - 1, end = start + longest.length; at < end - MIN_MATCH; at++) {
            if (at == start + MARGIN && end - at > 2 * MARGIN) at = leave_gap(at, end - MARGIN, total, parse);
            link_place(data, at, parse);
            parse->first_match[at] = total;
            parse->steps[at] = parse->matches[total++] = (Step){end - at, longest.distance};
        }
    }
    parse->first_match[size] = total;
}

INLINE uint32_t price(Token token, const uint8_t *prices) { return prices[token.symbol] + token.extra_bits; }

void choose_steps(const uint8_t *data, int start, int end, const uint8_t *lengths, Parse *parse) {
    uint8_t prices[SYMBOLS], length_prices[LONG_MATCH];
    for (int symbol = 0; symbol < SYMBOLS; symbol++) prices[symbol] = lengths[symbol] ? lengths[symbol] : UNUSED_BITS;
    for (int length = MIN_MATCH; length < LONG_MATCH; length++)
        length_prices[length] = price(length_token(length), prices);
    uint32_t *bits_to_end = parse->bits_to_end;
    bits_to_end[end] = 0;
    for (int at = end - 1; at >= start; at--) {
        if (parse->first_match[at] < 0) {
            for (int before = at + parse->first_match[at]; at > before; at--) bits_to_end[at] = UNREACHABLE;
        }
        Step best = LITERAL;
        uint32_t least = prices[data[at]] + bits_to_end[at + 1];
        int length = MIN_MATCH;
        for (int match = parse->first_match[at]; match < parse->first_match[at + 1]; match++) {
            int distance = parse->matches[match].distance, limit = lesser(parse->matches[match].length, end - at);
            uint32_t distance_price = price(distance_token(distance), prices);
            if (limit >= LONG_MATCH) length = limit;
            for (; length <= limit; length++) {
                uint32_t bits = distance_price + bits_to_end[at + length] +
                                (length < LONG_MATCH ? length_prices[length] : price(length_token(length), prices));
                best = bits < least ? (Step){length, distance} : best;
                least = bits < least ? bits : least;
            }
        }
        parse->steps[at] = best;
        bits_to_end[at] = least;
    }
}
