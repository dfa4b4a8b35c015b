/* Looks messages up in a GNU .mo file. Each of its two tables has a length and an offset for each message. */

enum { ZPKG_MO_HEADER_SIZE_ = 28, ZPKG_MO_ROW_SIZE_ = 8 };

static inline const char *zpkg_mo_string_(const zpkg_strings *strings, const uint8_t *table, uint32_t row) {
    return strings->data_ + zpkg_u32_(table + (size_t)row * ZPKG_MO_ROW_SIZE_ + 4);
}

static inline zpkg_result zpkg_mo_table_(const uint8_t *data, size_t size, uint32_t offset, uint32_t count,
                                         const uint8_t **table) {
    ZPKG_REQUIRE_(offset + (uint64_t)count * ZPKG_MO_ROW_SIZE_ <= size);
    *table = data + offset;
    for (const uint8_t *row = *table; count--; row += ZPKG_MO_ROW_SIZE_) {
        const uint64_t end = (uint64_t)zpkg_u32_(row) + zpkg_u32_(row + 4);
        ZPKG_REQUIRE_(end < size && !data[end]);
    }
    return ZPKG_OK;
}

static inline zpkg_result zpkg_strings_view(zpkg_strings *strings, const void *payload, size_t size) {
    const uint8_t *data = (const uint8_t *)payload;
    uint64_t form;
    if (!data) return ZPKG_BAD_BUFFER;
    if (!zpkg_may_start_(data, size, "\xde\x12\x04\x95")) return ZPKG_WRONG_KIND;
    if (size < ZPKG_MO_HEADER_SIZE_) return ZPKG_BAD_BUFFER;
    if (zpkg_u16_(data + 6) > 1) return ZPKG_WRONG_VERSION;
    strings->fallback = NULL;
    strings->data_ = (const char *)data;
    strings->count_ = zpkg_u32_(data + 8);
    ZPKG_TRY_(zpkg_mo_table_(data, size, zpkg_u32_(data + 12), strings->count_, &strings->keys_));
    ZPKG_TRY_(zpkg_mo_table_(data, size, zpkg_u32_(data + 16), strings->count_, &strings->texts_));
    const int has_header = strings->count_ && !*zpkg_mo_string_(strings, strings->keys_, 0);
    const char *line = has_header ? strstr(zpkg_mo_string_(strings, strings->texts_, 0), "Plural-Forms:") : NULL;
    const char *rule = line ? strstr(line, "plural=") : NULL;
    strings->rule_ = rule ? rule + strlen("plural=") : "n != 1";
    return zpkg_plural_form_(strings->rule_, 0, &form);
}

/* As strcmp of a key, and the context, a byte 4 and the message. */
static inline int zpkg_key_order_(const char *key, const char *context, const char *message) {
    if (context) {
        const size_t size = strlen(context);
        const int order = strncmp(key, context, size);
        if (order || key[size] != 4) return order ? order : (uint8_t)key[size] - 4;
        key += size + 1;
    }
    return strcmp(key, message);
}

/* One of the message's forms in this catalogue, or NULL. */
static inline const char *zpkg_form_of_(const zpkg_strings *strings, const char *context, const char *message,
                                        uint64_t form) {
    for (uint32_t low = 0, high = strings->count_; low < high;) {
        const uint32_t row = low + (high - low) / 2;
        const int order = zpkg_key_order_(zpkg_mo_string_(strings, strings->keys_, row), context, message);
        if (order < 0) {
            low = row + 1;
        } else if (order > 0) {
            high = row;
        } else {
            const char *text = zpkg_mo_string_(strings, strings->texts_, row);
            const char *end = text + zpkg_u32_(strings->texts_ + (size_t)row * ZPKG_MO_ROW_SIZE_);
            for (; form && text <= end; form--) text += strlen(text) + 1;
            return text <= end ? text : NULL;
        }
    }
    return NULL;
}

static inline const char *zpkg_translate_plural(const zpkg_strings *strings, const char *context, const char *message,
                                                const char *plural, uint64_t n) {
    for (; strings && (*message || context); strings = strings->fallback) {
        uint64_t form = 0;
        if (plural && zpkg_plural_form_(strings->rule_, n, &form) != ZPKG_OK) continue;
        const char *text = zpkg_form_of_(strings, context, message, form);
        if (text) return text;
    }
    return plural && n != 1 ? plural : message;
}

static inline const char *zpkg_translate(const zpkg_strings *strings, const char *context, const char *message) {
    return zpkg_translate_plural(strings, context, message, NULL, 1);
}
