/* The frame that the other payloads share. docs/payload-formats.md describes it. */

typedef struct zpkg_layout_ {
    const char *magic;
    uint32_t first_version, version; /* the first does not state its elements' sizes */
    uint32_t section_count;
    const uint32_t *head_sizes;
} zpkg_layout_;

typedef struct zpkg_section_ {
    const void *data;
    uint32_t count;
    uint64_t taken; /* by spans that may not overlap */
    zpkg_tails_ tails;
} zpkg_section_;

/* Sections past the payload's last are empty, and those past the layout's are passed over. */
static inline zpkg_result zpkg_sections_(const zpkg_layout_ *layout, const void *payload, size_t size,
                                         zpkg_section_ *sections) {
    const uint8_t *p = (const uint8_t *)payload;
    uint32_t version, count, place_size;
    if (p && !zpkg_may_start_(p, size, layout->magic)) return ZPKG_WRONG_KIND;
    if (!p || size < 16 || (uintptr_t)p % 4) return ZPKG_BAD_BUFFER;
    version = zpkg_u16_(p + 4), count = zpkg_u16_(p + 6);
    if (version != layout->version && version != layout->first_version) return ZPKG_WRONG_VERSION;
    if (size < zpkg_u32_(p + 8)) return ZPKG_BAD_BUFFER;
    size = zpkg_u32_(p + 8), place_size = version == layout->version ? 12 : 8;
    ZPKG_REQUIRE_(16 + place_size * count <= size);
    memset(sections, 0, layout->section_count * sizeof *sections);
    for (uint32_t n = 0; n < layout->section_count; n++) sections[n].data = p;
    for (uint32_t n = 0; n < layout->section_count && n < count; n++) {
        const uint8_t *place = p + 16 + place_size * n;
        uint64_t offset = zpkg_u32_(place), length = zpkg_u32_(place + 4);
        uint32_t head = layout->head_sizes[n], whole = place_size == 12 ? zpkg_u32_(place + 8) : head;
        ZPKG_REQUIRE_(whole >= head && (whole - head) % 4 == 0 && offset % 16 == 0 && offset + length * whole <= size);
        sections[n].data = p + offset;
        sections[n].count = (uint32_t)length;
        sections[n].tails.data = p + offset + length * head;
        sections[n].tails.size = whole - head;
    }
    ZPKG_REQUIRE_(sections[1].count == 1);
    return ZPKG_OK;
}

/* Where an added field of a record is, or else `absent` if the payload is older than the field. */
static inline const void *zpkg_added_(zpkg_tails_ tails, ptrdiff_t record, size_t offset, size_t size,
                                      const void *absent) {
    return offset + size <= tails.size ? tails.data + (size_t)record * tails.size + offset : absent;
}

static inline int zpkg_within_(zpkg_span span, const zpkg_section_ *section) {
    return (uint64_t)span.first + span.count <= section->count;
}

/* Spans that take their elements cannot add up to more than there are, so checking them all is one pass. */
static inline int zpkg_takes_(zpkg_span span, zpkg_section_ *section) {
    return zpkg_within_(span, section) && (section->taken += span.count) <= section->count;
}

static inline int zpkg_is_text_(zpkg_span span, const char *text, uint32_t size) {
    return (uint64_t)span.first + span.count < size && !text[span.first + span.count];
}

static inline int zpkg_is_index_(int64_t index, uint32_t count) { return index >= -1 && index < count; }
