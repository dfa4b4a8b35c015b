/* Falls back from one locale to the next, among a release's languages and among paths. */

enum { ZPKG_LOCALE_SIZE_ = 32, ZPKG_FALLBACKS_ = 8, ZPKG_LOCALIZED_PATH_SIZE_ = 1024 };

static inline int zpkg_is_digit_(char c) { return c >= '0' && c <= '9'; }
static inline int zpkg_is_letter_(char c) { return (c | 32) >= 'a' && (c | 32) <= 'z'; }

typedef struct zpkg_subtag_ {
    const char *start;
    size_t size, letters;
} zpkg_subtag_;

static inline zpkg_subtag_ zpkg_subtag_at_(const char *text) {
    zpkg_subtag_ subtag = {text, 0, 0};
    for (; zpkg_is_letter_(text[subtag.size]) || zpkg_is_digit_(text[subtag.size]); subtag.size++)
        subtag.letters += (size_t)zpkg_is_letter_(text[subtag.size]);
    return subtag;
}

static inline zpkg_subtag_ zpkg_subtag_after_(zpkg_subtag_ last) {
    const char *end = last.start + last.size;
    return zpkg_subtag_at_(*end == '_' || *end == '-' ? end + 1 : "");
}

/* Writes a separator, unless it is 0, and the subtag with so many capitals. Returns the end. */
static inline char *zpkg_put_subtag_(char *out, char separator, zpkg_subtag_ subtag, size_t capitals) {
    if (separator) *out++ = separator;
    for (size_t n = 0; n < subtag.size; n++) {
        const char c = subtag.start[n];
        *out++ = zpkg_is_letter_(c) ? (char)(n < capitals ? c & ~32 : c | 32) : c;
    }
    *out = 0;
    return out;
}

/* Writes one of the names to try for a locale, or returns 0 if it has no such one. The bits of `step` leave out its
 * region, its script and its modifier. */
static inline int zpkg_fallback_(const char *locale, unsigned step, char separator, char out[ZPKG_LOCALE_SIZE_]) {
    const zpkg_subtag_ language = zpkg_subtag_at_(locale), script = zpkg_subtag_after_(language);
    const int has_script = script.size == 4 && script.letters == 4;
    const zpkg_subtag_ region = has_script ? zpkg_subtag_after_(script) : script;
    const int has_region = (region.size == 2 && region.letters == 2) || (region.size == 3 && !region.letters);
    const char *at = strchr(locale, '@');
    const zpkg_subtag_ modifier = zpkg_subtag_at_(at ? at + 1 : "");
    const int has_modifier = modifier.size && modifier.size <= 16 && !modifier.start[modifier.size];
    const unsigned present = (unsigned)(has_region | has_script << 1 | has_modifier << 2), kept = present & ~step;
    if (language.size < 2 || language.size > 3 || language.letters < language.size || (step & ~present)) return 0;
    out = zpkg_put_subtag_(out, 0, language, 0);
    if (kept & 2) out = zpkg_put_subtag_(out, separator, script, 1);
    if (kept & 1) out = zpkg_put_subtag_(out, separator, region, 2);
    if (kept & 4) zpkg_put_subtag_(out, '@', modifier, 0);
    return 1;
}

static inline zpkg_result zpkg_languages_view(zpkg_languages *languages, const void *payload, size_t size) {
    return zpkg_open_languages_(languages, payload, size);
}

static inline const zpkg_language *zpkg_language_for(const zpkg_languages *languages, const char *locale,
                                                     unsigned rank) {
    char name[ZPKG_LOCALE_SIZE_];
    for (unsigned step = 0; step < ZPKG_FALLBACKS_; step++) {
        if (!zpkg_fallback_(locale, step, '_', name)) continue;
        for (uint32_t n = 0; n < languages->language_count; n++) {
            const zpkg_language *language = &languages->languages[n];
            if (!strcmp(languages->text + language->locale.first, name) && !rank--) return language;
        }
    }
    return NULL;
}

static inline zpkg_result zpkg_find_with_locale_(const zpkg_mount *mount, const char *path, const char *name,
                                                 zpkg_entry *entry) {
    static const char placeholder[] = "{locale}";
    char filled[ZPKG_LOCALIZED_PATH_SIZE_];
    for (size_t size = 0;;) {
        const int is_placeholder = !strncmp(path, placeholder, sizeof placeholder - 1);
        const size_t count = is_placeholder ? strlen(name) : 1;
        if (count > sizeof filled - size) return ZPKG_BAD_BUFFER;
        memcpy(filled + size, is_placeholder ? name : path, count);
        if (!*path) return zpkg_mount_find(mount, filled, entry);
        size += count;
        path += is_placeholder ? sizeof placeholder - 1 : 1;
    }
}

static inline zpkg_result zpkg_mount_find_localized(const zpkg_mount *mount, const char *path, const char *locale,
                                                    unsigned rank, zpkg_entry *entry) {
    char name[ZPKG_LOCALE_SIZE_];
    for (unsigned step = 0; step < ZPKG_FALLBACKS_; step++) {
        int is_found = 0;
        for (const char *separator = "_-"; *separator && !is_found; separator++)
            if (zpkg_fallback_(locale, step, *separator, name))
                ZPKG_SEARCH_(zpkg_find_with_locale_(mount, path, name, entry), is_found);
        if (is_found && !rank--) return ZPKG_OK;
    }
    return ZPKG_NOT_FOUND;
}
