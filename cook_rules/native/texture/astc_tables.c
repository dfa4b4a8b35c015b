// Builds the encoder's tables, by running the specification's decoding steps over every code.
#include "astc_format.h"

// The layouts that real textures choose, for opaque blocks and for others. One more gives a block another choice, and
// costs every block the time to rank it. Neighbours with the same weights share their fit.
// clang-format off
static const Layout OPAQUE_LAYOUTS[FAMILY_COUNT][MAX_LAYOUTS] = {
    [ONE_PARTITION] = {
        {GRID_4X4, OF_12, FREE},   {GRID_4X4, OF_16, FREE},   {GRID_4X4, OF_24, FREE},   {GRID_4X4, OF_24, SCALED},
        {GRID_4X4, OF_32, FREE},   {GRID_4X4, OF_32, SCALED}, {GRID_4X4, OF_32, GREY},
    },
    [DUAL_PLANE] = {
        {GRID_4X4, OF_3, FREE},    {GRID_4X4, OF_4, FREE},    {GRID_4X4, OF_5, FREE},    {GRID_4X4, OF_6, FREE},
        {GRID_3X4, OF_6, FREE},    {GRID_3X4, OF_8, FREE},    {GRID_3X4, OF_10, FREE},   {GRID_3X4, OF_12, FREE},
        {GRID_4X3, OF_6, FREE},    {GRID_4X3, OF_8, FREE},    {GRID_4X3, OF_10, FREE},   {GRID_4X3, OF_12, FREE},
    },
    [TWO_PARTITIONS] = {
        {GRID_4X4, OF_3, FREE},    {GRID_4X4, OF_3, MIXED},   {GRID_4X4, OF_4, MIXED},   {GRID_4X4, OF_4, SCALED},
        {GRID_4X4, OF_5, FREE},    {GRID_4X4, OF_5, MIXED},   {GRID_4X4, OF_6, FREE},    {GRID_4X4, OF_6, MIXED},
        {GRID_4X4, OF_6, SCALED},  {GRID_4X4, OF_8, MIXED},   {GRID_4X4, OF_8, SCALED},  {GRID_4X4, OF_12, SCALED},
        {GRID_4X4, OF_16, GREY},   {GRID_4X4, OF_20, GREY},   {GRID_4X4, OF_24, GREY},
    },
};
static const Layout ALPHA_LAYOUTS[FAMILY_COUNT][MAX_LAYOUTS] = {
    [ONE_PARTITION] = {
        {GRID_4X4, OF_8, FREE},    {GRID_4X4, OF_10, FREE},   {GRID_4X4, OF_12, SCALED}, {GRID_4X4, OF_16, FREE},
        {GRID_4X4, OF_16, SCALED}, {GRID_4X4, OF_20, FREE},   {GRID_4X4, OF_24, GREY},   {GRID_4X4, OF_32, GREY},
    },
    [DUAL_PLANE] = {
        {GRID_4X4, OF_2, FREE},    {GRID_4X4, OF_3, FREE},    {GRID_4X4, OF_4, FREE},    {GRID_4X4, OF_4, SCALED},
        {GRID_4X4, OF_5, FREE},    {GRID_4X4, OF_5, SCALED},  {GRID_4X4, OF_5, GREY},    {GRID_4X4, OF_6, GREY},
        {GRID_3X4, OF_6, FREE},    {GRID_3X4, OF_8, FREE},    {GRID_3X4, OF_8, SCALED},  {GRID_4X3, OF_6, FREE},
        {GRID_4X3, OF_8, FREE},    {GRID_4X3, OF_8, SCALED},
    },
    [TWO_PARTITIONS] = {
        {GRID_4X4, OF_3, MIXED},   {GRID_4X4, OF_3, SCALED},  {GRID_4X4, OF_4, MIXED},   {GRID_4X4, OF_4, SCALED},
        {GRID_4X4, OF_5, MIXED},   {GRID_4X4, OF_5, SCALED},  {GRID_4X4, OF_6, SCALED},  {GRID_4X4, OF_8, GREY},
    },
};
// clang-format on

// How a code with a trit or a quint becomes a value: a pattern of the code's bits, and a factor for its digit.
// They are the columns B and C of "ASTC color unquantization parameters" and "ASTC weight unquantization parameters".
typedef struct {
    char pattern[10];
    int factor;
} Unquantization;

static const Unquantization COLOR_UNQUANTIZATION[RANGE_COUNT] = {
    [OF_6] = {"", 204},          [OF_10] = {"", 113},         [OF_12] = {"b000b0bb0", 93}, [OF_20] = {"b0000bb00", 54},
    [OF_24] = {"cb000cbcb", 44}, [OF_40] = {"cb0000cbc", 26}, [OF_48] = {"dcb000dcb", 22}, [OF_80] = {"dcb0000dc", 13},
    [OF_96] = {"edcb000ed", 11}, [OF_160] = {"edcb0000e", 6}, [OF_192] = {"fedcb000f", 5}};
static const Unquantization WEIGHT_UNQUANTIZATION[RANGE_COUNT] = {[OF_6] = {"", 50},
                                                                  [OF_10] = {"", 28},
                                                                  [OF_12] = {"b000b0b", 23},
                                                                  [OF_20] = {"b0000b0", 13},
                                                                  [OF_24] = {"cb000cb", 11}};

// Gives a value of `width` bits.
static int unquantize(Range range, int code, int width, const Unquantization *parameters) {
    int bits = DIGITS[range].bits, value = 0;
    if (DIGITS[range].base == 1) {
        for (int shift = width - bits; shift > -bits; shift -= bits) value |= code << 8 >> (8 - shift);
        return value;
    }
    for (const char *letter = parameters[range].pattern; *letter; letter++) {
        value = value << 1 | (*letter != '0' && (code >> (*letter - 'a') & 1));
    }
    int inversion = code & 1 ? (2 << width) - 1 : 0;
    return (inversion & 1 << (width - 1)) | (((code >> bits) * parameters[range].factor + value) ^ inversion) >> 2;
}

static int weight_of(Range range, int code) {
    if (!DIGITS[range].bits) return 64 * code / (levels_of(range) - 1);
    int weight = unquantize(range, code, 6, WEIGHT_UNQUANTIZATION);
    return weight + (weight > 32);
}

// "Integer Sequence Encoding": the five trits, as a number in base 3.
static int unpack_trits(int packed) {
    int rest = packed & 31, upper = packed >> 5 & 3, top = packed >> 7;
    if ((packed >> 2 & 7) == 7) {
        rest = (packed >> 5) << 2 | (packed & 3);
        upper = 8;
    } else {
        upper = upper == 3 ? 6 + top : 3 * top + upper;
    }
    int low = rest & 3, middle = rest >> 2 & 3, high = rest >> 4;
    if (low == 3) return 27 * upper + 18 + 3 * high + (middle == 3 ? 2 : middle);
    return 27 * upper + (middle == 3 ? 24 : 9 * high + 3 * middle) + low;
}

// The three quints, as a number in base 5.
static int unpack_quints(int packed) {
    int rest = packed & 31, upper = packed >> 5;
    if ((packed & 6) == 6) {
        if (!upper) return 25 * (packed & 1 ? 4 : packed >> 3) + 24;
        rest = (packed & 25) | (3 - upper) << 1;
        upper = 4;
    }
    return 25 * upper + ((rest & 7) == 5 ? 20 + (rest >> 3) : 5 * (rest >> 3) + (rest & 7));
}

static uint32_t hash_seed(uint32_t seed) {
    seed ^= seed >> 15, seed -= seed << 17, seed += seed << 7, seed += seed << 4, seed ^= seed >> 5;
    seed += seed << 16, seed ^= seed >> 7, seed ^= seed >> 3, seed ^= seed << 6, seed ^= seed >> 17;
    return seed;
}

// "Partition Pattern Generation", for two partitions of a small block.
// Each subset has a sawtooth over the block, and takes the texels where its own is the higher.
static unsigned second_subset(int seed) {
    uint32_t random = hash_seed((uint32_t)seed + SEED_COUNT), slopes[4];
    for (int n = 0; n < 4; n++) {
        uint32_t nibble = random >> 4 * n & 15;
        slopes[n] = nibble * nibble >> ((seed ^ n) & 1 && seed & 2 ? 4 : 5);
    }
    unsigned members = 0;
    for (uint32_t texel = 0; texel < TEXELS; texel++) {
        uint32_t x = 2 * (texel % 4), y = 2 * (texel / 4);
        uint32_t first = (slopes[0] * x + slopes[1] * y + (random >> 14)) & 63;
        uint32_t second = (slopes[2] * x + slopes[3] * y + (random >> 10)) & 63;
        members |= (unsigned)(second > first) << texel;
    }
    return members;
}

// The number of neighbouring texels that a split parts.
static int boundary_length(unsigned members) {
    return __builtin_popcount((members ^ members >> 1) & 0x7777) + __builtin_popcount((members ^ members >> 4) & 0xFFF);
}

// Most seeds repeat another's split, or make none. The simplest splits come first, since pictures have more of them.
static void prepare_partitions(AstcTables *tables) {
    tables->partition_count = 0;
    for (int seed = 0; seed < SEED_COUNT; seed++) {
        unsigned members = second_subset(seed), others = members ^ WHOLE_BLOCK;
        bool is_new = members && others;
        for (int known = 0; known < tables->partition_count; known++) {
            is_new &= tables->partitions[known].second != members && tables->partitions[known].second != others;
        }
        if (!is_new) continue;
        int at = tables->partition_count++;
        for (; at && boundary_length(tables->partitions[at - 1].second) > boundary_length(members); at--) {
            tables->partitions[at] = tables->partitions[at - 1];
            tables->seeds[at] = tables->seeds[at - 1];
        }
        tables->partitions[at] = (Partition){(uint16_t)members, 0};
        tables->seeds[at] = (uint16_t)seed;
    }
}

// "Data Size Determination": the endpoints have the finest range that fits in the bits that are left.
static Range endpoint_range(const Layout *layout, Family family, bool has_alpha) {
    int header = family == TWO_PARTITIONS ? TWO_PARTITIONS_HEADER_BITS : ONE_PARTITION_HEADER_BITS;
    if (family == DUAL_PLANE || layout->form == MIXED) header += 2;  // for the selector, or the second endpoint mode
    int room = 128 - header - weight_bits(family, layout);
    int mode = layout->form == GREY ? GREY_MODE : layout->form == SCALED ? SCALED_MODE : DIRECT_MODE;
    Range range = OF_256;
    while (sequence_bits(range, subsets_in(family) * values_in(mode + has_alpha * WITH_ALPHA)) > room) range--;
    return range;
}

static void prepare_layouts(Family family, bool has_alpha, AstcTables *tables) {
    Layouts *list = &tables->layouts[has_alpha][family];
    list->count = 0;
    for (const Layout *layout = (has_alpha ? ALPHA_LAYOUTS : OPAQUE_LAYOUTS)[family]; layout->form != NO_FORM;
         layout++) {
        list->layouts[list->count] = *layout;
        list->endpoint_ranges[list->count++] = (uint8_t)endpoint_range(layout, family, has_alpha);
    }
}

EXPORT void prepare_astc(AstcTables *tables) {
    for (Family family = 0; family < FAMILY_COUNT; family++) {
        prepare_layouts(family, false, tables);
        prepare_layouts(family, true, tables);
    }
    for (Range range = OF_6; range < RANGE_COUNT; range++) {
        for (int code = 0; code < levels_of(range); code++) {
            tables->endpoint_codes[range][unquantize(range, code, 8, COLOR_UNQUANTIZATION)] = (uint8_t)code;
        }
    }
    for (Range range = 0; range <= OF_32; range++) {
        for (int code = 0; code < levels_of(range); code++) {
            tables->weight_codes[range][weight_of(range, code)] = (uint8_t)code;
        }
    }
    // The least packing wins, since a sequence that ends early has no room for its upper bits.
    for (int packed = 255; packed >= 0; packed--) tables->packed_trits[unpack_trits(packed)] = (uint8_t)packed;
    for (int packed = 127; packed >= 0; packed--) tables->packed_quints[unpack_quints(packed)] = (uint8_t)packed;
    prepare_partitions(tables);
}
