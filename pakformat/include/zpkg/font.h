/* A font's view, its lookups, and a line of text as quads. */

#define ZPKG_NO_CHARACTER_ 0xFFFFFFFFu

static inline uint64_t zpkg_pair_(uint32_t first, uint32_t second) { return (uint64_t)first << 32 | second; }

static inline zpkg_result zpkg_font_view(zpkg_font *font, const void *payload, size_t size) {
    ZPKG_TRY_(zpkg_open_font_(font, payload, size));
    ZPKG_REQUIRE_(font->glyph_count && !font->glyphs[0].character);
    for (uint32_t n = 0; n < font->glyph_count; n++) {
        const zpkg_glyph *glyph = &font->glyphs[n];
        ZPKG_REQUIRE_(!n || glyph[-1].character < glyph->character);
        ZPKG_REQUIRE_((uint32_t)glyph->x + glyph->width <= font->pages[glyph->page].width);
        ZPKG_REQUIRE_((uint32_t)glyph->y + glyph->height <= font->pages[glyph->page].height);
    }
    for (uint32_t n = 1; n < font->kerning_count; n++) {
        const zpkg_kerning *pair = &font->kernings[n];
        ZPKG_REQUIRE_(zpkg_pair_(pair[-1].first, pair[-1].second) < zpkg_pair_(pair->first, pair->second));
    }
    return ZPKG_OK;
}

static inline const zpkg_glyph *zpkg_font_glyph(const zpkg_font *font, uint32_t character) {
    uint32_t low = 0, high = font->glyph_count;
    while (low < high) {
        const uint32_t middle = low + (high - low) / 2;
        if (font->glyphs[middle].character == character) return &font->glyphs[middle];
        if (font->glyphs[middle].character < character)
            low = middle + 1;
        else
            high = middle;
    }
    return NULL;
}

static inline float zpkg_font_kerning(const zpkg_font *font, uint32_t first, uint32_t second) {
    const uint64_t wanted = zpkg_pair_(first, second);
    uint32_t low = 0, high = font->kerning_count;
    while (low < high) {
        const uint32_t middle = low + (high - low) / 2;
        const uint64_t pair = zpkg_pair_(font->kernings[middle].first, font->kernings[middle].second);
        if (pair == wanted) return font->kernings[middle].amount;
        if (pair < wanted)
            low = middle + 1;
        else
            high = middle;
    }
    return 0;
}

/* Takes one character. Where the bytes are not UTF-8, it takes as many as could begin one, and gives U+FFFD. */
static inline uint32_t zpkg_next_character_(const uint8_t *text, size_t length, size_t *at) {
    const uint32_t lead = text[(*at)++];
    if (lead < 0x80) return lead;
    if (lead < 0xC2 || lead > 0xF4) return 0xFFFD;
    int following = lead < 0xE0 ? 1 : lead < 0xF0 ? 2 : 3;
    uint32_t character = lead & (0x3Fu >> following);
    /* The second byte's range rules out overlong forms, surrogates, and all past U+10FFFF. */
    uint32_t least = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
    uint32_t most = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
    for (; following; following--, least = 0x80, most = 0xBF) {
        if (*at == length || text[*at] < least || text[*at] > most) return 0xFFFD;
        character = character << 6 | (text[(*at)++] & 0x3Fu);
    }
    return character;
}

static inline zpkg_quad zpkg_quad_of_(const zpkg_font *font, const zpkg_glyph *glyph, float pen, float scale) {
    const float width = (float)font->pages[glyph->page].width, height = (float)font->pages[glyph->page].height;
    zpkg_quad quad;
    quad.left = (pen + glyph->left) * scale, quad.right = quad.left + (float)glyph->width * scale;
    quad.top = glyph->top * scale, quad.bottom = quad.top + (float)glyph->height * scale;
    quad.u0 = (float)glyph->x / width, quad.u1 = (float)(glyph->x + glyph->width) / width;
    quad.v0 = (float)glyph->y / height, quad.v1 = (float)(glyph->y + glyph->height) / height;
    quad.page = glyph->page;
    return quad;
}

static inline size_t zpkg_font_line(const zpkg_font *font, const char *text, size_t length, float size, zpkg_quad *out,
                                    size_t capacity, float *advance) {
    const float scale = size / (float)font->info->size;
    uint32_t before = ZPKG_NO_CHARACTER_;
    size_t count = 0;
    float pen = 0;
    for (size_t at = 0; at < length;) {
        const uint32_t character = zpkg_next_character_((const uint8_t *)text, length, &at);
        if (character < 0x20 || (character >= 0x7F && character < 0xA0)) continue;
        const zpkg_glyph *glyph = zpkg_font_glyph(font, character);
        if (!glyph) glyph = &font->glyphs[0];
        if (glyph->advance > 0) { /* kerning reaches across a mark */
            pen += zpkg_font_kerning(font, before, glyph->character);
            before = glyph->character;
        }
        if (glyph->width && glyph->height && count++ < capacity)
            out[count - 1] = zpkg_quad_of_(font, glyph, pen, scale);
        pen += glyph->advance;
    }
    if (advance) *advance = pen * scale;
    return count;
}
