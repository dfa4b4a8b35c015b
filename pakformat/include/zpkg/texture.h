/* Reads a KTX 2.0 file's header, as the Khronos specification lays it out. */

/* The value of one of a file's keys, if it has `size` bytes. The header has been checked. */
static inline const uint8_t *zpkg_metadata_(const uint8_t *file, const char *key, size_t size) {
    const uint8_t *pairs = file + zpkg_u32_(file + 56);
    uint64_t left = zpkg_u32_(file + 60);
    size_t key_size = strlen(key) + 1;
    while (left >= 4 && zpkg_u32_(pairs) <= left - 4) {
        uint64_t pair_size = zpkg_u32_(pairs), step = 4 + (pair_size + 3) / 4 * 4;
        if (pair_size == key_size + size && !memcmp(pairs + 4, key, key_size)) return pairs + 4 + key_size;
        if (step > left) break;
        pairs += step;
        left -= step;
    }
    return NULL;
}

static inline void zpkg_read_metadata_(zpkg_texture *t, const uint8_t *file) {
    const uint8_t *alpha = zpkg_metadata_(file, "ZPKGalpha", 7);
    const uint8_t *harmonics = zpkg_metadata_(file, "ZPKGharmonics", sizeof t->harmonics);
    t->alpha = ZPKG_ALPHA_BLENDED;
    if (alpha && !memcmp(alpha, "opaque", 7)) t->alpha = ZPKG_ALPHA_OPAQUE;
    if (alpha && !memcmp(alpha, "cutout", 7)) t->alpha = ZPKG_ALPHA_CUTOUT;
    t->has_harmonics = harmonics != NULL;
    memset(t->harmonics, 0, sizeof t->harmonics);
    if (harmonics) memcpy(t->harmonics, harmonics, sizeof t->harmonics);
}

static inline zpkg_result zpkg_texture_header(zpkg_texture *t, const void *head, size_t size) {
    const uint8_t *p = (const uint8_t *)head;
    if (p && !zpkg_may_start_(p, size, "\xABKTX 20\xBB\r\n\x1A\n")) return ZPKG_WRONG_KIND;
    if (!p || size < 80) return ZPKG_BAD_BUFFER;
    t->vk_format = zpkg_u32_(p + 12);
    t->width = zpkg_u32_(p + 20);
    t->height = zpkg_u32_(p + 24);
    t->depth = zpkg_u32_(p + 28);
    t->layers = zpkg_u32_(p + 32);
    t->faces = zpkg_u32_(p + 36);
    t->level_count = zpkg_u32_(p + 40);
    uint64_t descriptor = zpkg_u32_(p + 48);
    uint64_t pairs = zpkg_u32_(p + 56);
    const zpkg_block_ *block = zpkg_block_of_(t->vk_format);
    if (!block || zpkg_u32_(p + 44)) return ZPKG_WRONG_VERSION; /* a later format, or supercompression */
    t->block_width = block->width, t->block_height = block->height, t->block_size = block->size;
    ZPKG_REQUIRE_(t->faces == 1 || t->faces == 6);
    ZPKG_REQUIRE_(!t->depth || (t->depth <= 65536 && t->faces == 1 && !t->layers));
    ZPKG_REQUIRE_(t->width - 1 < 65536 && t->height - 1 < 65536 && t->layers <= 65536 && t->level_count - 1 < 32);
    ZPKG_REQUIRE_((t->width | t->height | t->depth) >> (t->level_count - 1) && zpkg_u32_(p + 52) >= 28);
    if (80 + 24 * (size_t)t->level_count > size) return ZPKG_BAD_BUFFER;
    if (descriptor + zpkg_u32_(p + 52) > size || pairs + zpkg_u32_(p + 60) > size) return ZPKG_BAD_BUFFER;
    t->premultiplied = p[descriptor + 15] & 1;
    zpkg_read_metadata_(t, p);
    for (uint32_t n = 0; n < t->level_count; n++) {
        zpkg_level *level = &t->levels[n];
        uint64_t offset = zpkg_u64_(p + 80 + 24 * n), expected = (uint64_t)t->block_size * t->faces;
        level->width = t->width >> n ? t->width >> n : 1;
        level->height = t->height >> n ? t->height >> n : 1;
        level->depth = t->depth >> n ? t->depth >> n : 1;
        expected *= (level->width + t->block_width - 1) / t->block_width;
        expected *= (level->height + t->block_height - 1) / t->block_height;
        expected *= t->layers ? t->layers : level->depth;
        ZPKG_REQUIRE_(zpkg_u64_(p + 88 + 24 * n) == expected && offset <= SIZE_MAX && expected <= SIZE_MAX - offset);
        level->data = NULL;
        level->offset = (size_t)offset;
        level->size = (size_t)expected;
    }
    return ZPKG_OK;
}

static inline zpkg_result zpkg_texture_view(zpkg_texture *t, const void *payload, size_t size) {
    ZPKG_TRY_(zpkg_texture_header(t, payload, size));
    for (uint32_t n = 0; n < t->level_count; n++) {
        if (t->levels[n].offset + t->levels[n].size > size) return ZPKG_BAD_BUFFER;
        t->levels[n].data = (const uint8_t *)payload + t->levels[n].offset;
    }
    return ZPKG_OK;
}
