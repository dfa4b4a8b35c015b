/* Opens a pak, and fetches its bytes. docs/pak-format.md has the layout. */

enum { ZPKG_HEADER_SIZE_ = 20, ZPKG_ROW_SIZE_ = 32, ZPKG_DETAIL_SIZE_ = 20, ZPKG_FOOTER_SIZE_ = 200 };
enum { ZPKG_PARTIAL_ = 1, ZPKG_PATCH_ = 2, ZPKG_LISTS_DEPENDENCIES_ = 4, ZPKG_KINDS_AS_WRITTEN_ = 8 };

static inline zpkg_result zpkg_fetch_(const zpkg_pak *pak, uint64_t offset, void *out, size_t size) {
    ZPKG_REQUIRE_(offset <= pak->size && size <= pak->size - offset);
    if (!size) return ZPKG_OK;
    if (!pak->memory_) return pak->read_(pak->user_, offset, out, size) ? ZPKG_READ_FAILED : ZPKG_OK;
    memcpy(out, pak->memory_ + offset, size);
    return ZPKG_OK;
}

static inline zpkg_result zpkg_crc_range_(const zpkg_pak *pak, uint64_t offset, uint64_t size, uint32_t *crc) {
    uint8_t chunk[256];
    ZPKG_REQUIRE_(offset <= pak->size && size <= pak->size - offset);
    if (pak->memory_) *crc = (uint32_t)ZPKG_CRC32(*crc, pak->memory_ + offset, (size_t)size);
    while (!pak->memory_ && size) {
        size_t step = size < sizeof chunk ? (size_t)size : sizeof chunk;
        ZPKG_TRY_(zpkg_fetch_(pak, offset, chunk, step));
        *crc = (uint32_t)ZPKG_CRC32(*crc, chunk, step);
        offset += step;
        size -= step;
    }
    return ZPKG_OK;
}

static inline zpkg_result zpkg_open_index_(zpkg_pak *pak, const uint8_t *footer, uint64_t manifest) {
    uint64_t manifest_size = zpkg_u64_(footer + 24), buckets;
    if (zpkg_u16_(footer + 8) != 1) return ZPKG_WRONG_VERSION;
    pak->has_index = 1;
    pak->flags_ = zpkg_u16_(footer + 10);
    pak->is_partial = !!(pak->flags_ & ZPKG_PARTIAL_);
    pak->is_patch = !!(pak->flags_ & ZPKG_PATCH_);
    pak->bucket_bits_ = zpkg_u32_(footer + 12);
    pak->data_end_ = zpkg_u64_(footer + 16);
    pak->fold_count_ = zpkg_u32_(footer + 32);
    pak->removal_count_ = zpkg_u32_(footer + 36);
    pak->text_size_ = zpkg_u32_(footer + 40);
    memcpy(pak->fingerprint, footer + 44, 32);
    memcpy(pak->base_, footer + 76, 32);
    memcpy(pak->platform, footer + 108, 16);
    memcpy(pak->stamp, footer + 124, 64);
    ZPKG_REQUIRE_(pak->bucket_bits_ < 32 && pak->data_end_ <= manifest && manifest_size <= pak->size - manifest);
    buckets = 4 * (((uint64_t)1 << pak->bucket_bits_) + 1);
    pak->uuid_buckets_ = pak->data_end_ + (uint64_t)pak->count * ZPKG_DETAIL_SIZE_;
    pak->path_buckets_ = pak->uuid_buckets_ + buckets;
    pak->path_order_ = pak->path_buckets_ + buckets;
    pak->folds_ = pak->path_order_ + 4 * (uint64_t)pak->count;
    pak->removals_ = pak->folds_ + 8 * (uint64_t)pak->fold_count_;
    pak->text_ = pak->removals_ + 16 * (uint64_t)pak->removal_count_;
    ZPKG_REQUIRE_(pak->text_ + pak->text_size_ + ZPKG_FOOTER_SIZE_ == manifest);
    pak->size = manifest + manifest_size;
    return ZPKG_OK;
}

/* A pak with only the engine's parts ends at its manifest's NUL, and is searched by UUID alone. */
static inline zpkg_result zpkg_open_unindexed_(zpkg_pak *pak, uint64_t manifest) {
    uint8_t chunk[256], previous[16] = {0};
    const uint8_t *end = NULL;
    uint64_t at = manifest;
    while (!end) {
        size_t step = pak->size - at < sizeof chunk ? (size_t)(pak->size - at) : sizeof chunk;
        ZPKG_REQUIRE_(step);
        ZPKG_TRY_(zpkg_fetch_(pak, at, chunk, step));
        ZPKG_REQUIRE_(at != manifest || (chunk[0] && strchr("{ \t\r\n", chunk[0])));
        end = (const uint8_t *)memchr(chunk, 0, step);
        at += end ? (uint64_t)(end - chunk) + 1 : step;
    }
    pak->size = at;
    pak->data_end_ = manifest;
    for (uint32_t row = 0; row < pak->count && !pak->unsorted_; row++) {
        ZPKG_TRY_(zpkg_fetch_(pak, ZPKG_HEADER_SIZE_ + (uint64_t)row * ZPKG_ROW_SIZE_, chunk, 16));
        pak->unsorted_ = memcmp(previous, chunk, 16) > 0;
        memcpy(previous, chunk, 16);
    }
    return ZPKG_OK;
}

static inline zpkg_result zpkg_parse_(zpkg_pak *pak) {
    uint8_t header[ZPKG_HEADER_SIZE_], footer[ZPKG_FOOTER_SIZE_];
    size_t held = pak->size < sizeof header ? (size_t)pak->size : sizeof header;
    if (!pak->memory_ && !pak->read_) return ZPKG_BAD_BUFFER;
    ZPKG_TRY_(zpkg_fetch_(pak, 0, header, held));
    if (!zpkg_may_start_(header, held, "GKPZ")) return ZPKG_NOT_A_PAK;
    ZPKG_REQUIRE_(held == sizeof header);
    if (zpkg_u16_(header + 4) != 1 || zpkg_u16_(header + 6)) return ZPKG_WRONG_VERSION;
    pak->count = zpkg_u32_(header + 8);
    uint64_t manifest = zpkg_u64_(header + 12);
    uint64_t table_end = ZPKG_HEADER_SIZE_ + (uint64_t)pak->count * ZPKG_ROW_SIZE_;
    ZPKG_REQUIRE_(table_end <= manifest && manifest < pak->size);
    if (manifest - table_end >= sizeof footer) {
        ZPKG_TRY_(zpkg_fetch_(pak, manifest - sizeof footer, footer, sizeof footer));
        int has_magic = !memcmp(footer, "ZPKGINDX", 8);
        int has_crc = ZPKG_CRC32(ZPKG_CRC32(0, header, sizeof header), footer + 8, 188) == zpkg_u32_(footer + 196);
        ZPKG_REQUIRE_(has_magic == has_crc);
        if (has_magic) return zpkg_open_index_(pak, footer, manifest);
    }
    return zpkg_open_unindexed_(pak, manifest);
}

static inline zpkg_result zpkg_open_(zpkg_pak *pak, const void *memory, zpkg_read_fn read, void *user, uint64_t size) {
    zpkg_result result;
    memset(pak, 0, sizeof *pak);
    pak->memory_ = (const uint8_t *)memory;
    pak->read_ = read;
    pak->user_ = user;
    pak->size = size;
    if ((result = zpkg_parse_(pak)) != ZPKG_OK) memset(pak, 0, sizeof *pak); /* an empty pak, safe to use */
    return result;
}

static inline zpkg_result zpkg_open_memory(zpkg_pak *pak, const void *memory, size_t size) {
    return zpkg_open_(pak, memory, NULL, NULL, size);
}

static inline zpkg_result zpkg_open_callback(zpkg_pak *pak, zpkg_read_fn read, void *user, uint64_t size) {
    return zpkg_open_(pak, NULL, read, user, size);
}
