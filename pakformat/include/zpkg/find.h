/* Finds entries, in a pak and in a mount. */

static inline zpkg_result zpkg_bucket_(const zpkg_pak *pak, uint64_t table, uint32_t key, uint32_t range[2]) {
    uint8_t raw[8];
    ZPKG_TRY_(zpkg_fetch_(pak, table + 4 * ((uint64_t)key >> (32 - pak->bucket_bits_)), raw, sizeof raw));
    range[0] = zpkg_u32_(raw);
    range[1] = zpkg_u32_(raw + 4);
    ZPKG_REQUIRE_(range[0] <= range[1] && range[1] <= pak->count);
    return ZPKG_OK;
}

/* Binary search of rows that start with a UUID. Leaves the row's number in range[0]. */
static inline zpkg_result zpkg_search_(const zpkg_pak *pak, uint64_t rows, uint32_t stride, uint32_t range[2],
                                       const zpkg_uuid *uuid) {
    while (range[0] < range[1]) {
        uint8_t found[16];
        uint32_t middle = pak->unsorted_ ? range[0] : range[0] + (range[1] - range[0]) / 2;
        ZPKG_TRY_(zpkg_fetch_(pak, rows + (uint64_t)middle * stride, found, sizeof found));
        int order = memcmp(found, uuid->bytes, sizeof found);
        if (order == 0) {
            range[0] = middle;
            return ZPKG_OK;
        }
        if (order < 0 || pak->unsorted_)
            range[0] = middle + 1;
        else
            range[1] = middle;
    }
    return ZPKG_NOT_FOUND;
}

static inline void zpkg_prefetch_(const zpkg_pak *pak, uint64_t offset) {
#ifdef __GNUC__
    if (pak->memory_) __builtin_prefetch(pak->memory_ + offset);
#else
    (void)pak, (void)offset;
#endif
}

static inline zpkg_result zpkg_find_uuid(const zpkg_pak *pak, const zpkg_uuid *uuid, zpkg_entry *entry) {
    const uint8_t *b = uuid->bytes;
    uint32_t range[2] = {0, pak->count}, key = (uint32_t)b[0] << 24 | (uint32_t)b[1] << 16 | (uint32_t)b[2] << 8 | b[3];
    if (pak->has_index) {
        ZPKG_TRY_(zpkg_bucket_(pak, pak->uuid_buckets_, key, range));
        zpkg_prefetch_(pak, pak->data_end_ + (uint64_t)range[0] * ZPKG_DETAIL_SIZE_);
    }
    ZPKG_TRY_(zpkg_search_(pak, ZPKG_HEADER_SIZE_, ZPKG_ROW_SIZE_, range, uuid));
    return zpkg_entry_at(pak, range[0], entry);
}

static inline zpkg_result zpkg_find_path_(const zpkg_pak *pak, const char *path, zpkg_entry *entry) {
    enum { AHEAD = 8 };
    size_t size = strlen(path);
    uint32_t range[2];
    if (!pak->has_index) return ZPKG_NOT_FOUND;
    ZPKG_TRY_(zpkg_bucket_(pak, pak->path_buckets_, zpkg_path_hash_(pak, (const uint8_t *)path, size), range));
    while (range[0] < range[1]) {
        uint8_t rows[4 * AHEAD], details[AHEAD][16];
        uint32_t count = range[1] - range[0] < AHEAD ? range[1] - range[0] : (uint32_t)AHEAD, n;
        ZPKG_TRY_(zpkg_fetch_(pak, pak->path_order_ + 4 * (uint64_t)range[0], rows, 4 * (size_t)count));
        for (n = 0; n < count; n++) { /* all of the bucket's cache misses are started before any is waited for */
            uint64_t row = zpkg_u32_(rows + 4 * n);
            ZPKG_REQUIRE_(row < pak->count);
            zpkg_prefetch_(pak, ZPKG_HEADER_SIZE_ + row * ZPKG_ROW_SIZE_);
            ZPKG_TRY_(zpkg_fetch_(pak, pak->data_end_ + row * ZPKG_DETAIL_SIZE_, details[n], sizeof details[n]));
            if (zpkg_u32_(details[n] + 8) < pak->text_size_)
                zpkg_prefetch_(pak, pak->text_ + zpkg_u32_(details[n] + 8));
        }
        for (n = 0; n < count; n++) {
            zpkg_result result = zpkg_spells_(pak, zpkg_u32_(details[n] + 8), zpkg_u16_(details[n] + 12), path, size);
            if (result == ZPKG_OK) return zpkg_entry_at(pak, zpkg_u32_(rows + 4 * n), entry);
            if (result == ZPKG_READ_FAILED) return result;
        }
        range[0] += count;
    }
    return ZPKG_NOT_FOUND;
}

static inline void zpkg_mount_init(zpkg_mount *mount, const char *point, const char *platform, const char *stamp) {
    mount->point = point ? point : "";
    mount->platform = platform;
    mount->stamp = stamp;
    mount->count = 0;
}

static inline int zpkg_patches_(const zpkg_pak *patch, const zpkg_pak *pak) {
    return patch->is_patch && !memcmp(patch->base_, pak->fingerprint, sizeof patch->base_);
}

static inline zpkg_result zpkg_mount_add_all(zpkg_mount *mount, const zpkg_pak *const *paks, uint32_t count) {
    for (uint32_t n = 0; n < count; n++) {
        int is_patched = 0, has_base = !paks[n]->is_patch;
        for (uint32_t other = n + 1; other < count; other++) is_patched |= zpkg_patches_(paks[other], paks[n]);
        for (uint32_t other = 0; other < n; other++) has_base |= zpkg_patches_(paks[n], paks[other]);
        for (uint32_t other = 0; other < mount->count; other++)
            has_base |= zpkg_patches_(paks[n], mount->layers[other]);
        ZPKG_TRY_(zpkg_expect(paks[n], mount->platform, is_patched ? NULL : mount->stamp));
        if (!has_base) return ZPKG_WRONG_BASE;
    }
    if (count > ZPKG_MAX_LAYERS - mount->count) return ZPKG_TOO_MANY_LAYERS;
    for (uint32_t n = 0; n < count; n++) mount->layers[mount->count++] = paks[n];
    return ZPKG_OK;
}

static inline zpkg_result zpkg_mount_add(zpkg_mount *mount, const zpkg_pak *pak) {
    return zpkg_mount_add_all(mount, &pak, 1);
}

/* Searches the layers from `lowest` up, newest first. Sets `removed` if one of them removes the asset. */
static inline zpkg_result zpkg_newest_(const zpkg_mount *mount, uint32_t lowest, const zpkg_uuid *uuid,
                                       zpkg_entry *entry, int *removed) {
    uint32_t n;
    for (n = mount->count, *removed = 0; n-- > lowest && !*removed;) {
        const zpkg_pak *pak = mount->layers[n];
        uint32_t range[2] = {0, pak->removal_count_};
        zpkg_result result = zpkg_find_uuid(pak, uuid, entry);
        entry->mount_ = mount, entry->layer_ = n;
        if (result != ZPKG_NOT_FOUND) return result;
        result = zpkg_search_(pak, pak->removals_, 16, range, uuid);
        if (result != ZPKG_OK && result != ZPKG_NOT_FOUND) return result;
        *removed = result == ZPKG_OK;
    }
    return ZPKG_NOT_FOUND;
}

static inline zpkg_result zpkg_mount_find_uuid(const zpkg_mount *mount, const zpkg_uuid *uuid, zpkg_entry *entry) {
    zpkg_uuid wanted = *uuid; /* `uuid` may point into `entry` */
    int removed;
    return zpkg_newest_(mount, 0, &wanted, entry, &removed);
}

static inline zpkg_result zpkg_mount_find_path_(const zpkg_mount *mount, const char *path, zpkg_entry *entry) {
    for (uint32_t n = mount->count; n--;) {
        zpkg_entry newer;
        int removed;
        zpkg_result result = zpkg_find_path_(mount->layers[n], path, entry);
        if (result == ZPKG_NOT_FOUND) continue;
        ZPKG_TRY_(result);
        entry->mount_ = mount, entry->layer_ = n;
        /* A later layer may have removed the asset, or moved it to another path. */
        result = zpkg_newest_(mount, n + 1, &entry->uuid, &newer, &removed);
        if (result == ZPKG_NOT_FOUND && !removed) return ZPKG_OK;
        if (result != ZPKG_OK && result != ZPKG_NOT_FOUND) return result;
        if (result == ZPKG_OK && !newer.path_size) {
            *entry = newer;
            return ZPKG_OK;
        }
    }
    return ZPKG_NOT_FOUND;
}

static inline zpkg_result zpkg_mount_find_(const zpkg_mount *mount, const char *name, int exact, zpkg_entry *entry) {
    if (zpkg_lower_((uint8_t)*name) == '/') {
        size_t size = strlen(mount->point);
        while (size && zpkg_lower_((uint8_t)mount->point[size - 1]) == '/') size--;
        name = zpkg_after_(name, mount->point, size);
        if (!name || zpkg_lower_((uint8_t)*name++) != '/') return ZPKG_NOT_FOUND;
    }
    while (*name) {
        zpkg_uuid uuid;
        const char *rest = zpkg_after_(name, "assets/", 7);
        zpkg_result result = zpkg_mount_find_path_(mount, name, entry);
        rest = zpkg_parse_uuid(rest ? rest : name, &uuid);
        if (result == ZPKG_NOT_FOUND && rest && (!*rest || (*rest == '.' && !strpbrk(rest, "/\\")))) {
            result = zpkg_mount_find_uuid(mount, &uuid, entry);
            if (result == ZPKG_OK && *rest && entry->pak->has_index) {
                uint64_t extension = (uint64_t)entry->text_ + entry->path_size + 1;
                return zpkg_spells_(entry->pak, extension, entry->extension_size_, rest + 1, strlen(rest + 1));
            }
        }
        if (result != ZPKG_NOT_FOUND || exact) return result;
        name += strcspn(name, "/\\");
        name += *name != 0;
    }
    return ZPKG_NOT_FOUND;
}

static inline zpkg_result zpkg_mount_find(const zpkg_mount *mount, const char *name, zpkg_entry *entry) {
    return zpkg_mount_find_(mount, name, 1, entry);
}

static inline zpkg_result zpkg_mount_find_by_suffix(const zpkg_mount *mount, const char *name, zpkg_entry *entry) {
    return zpkg_mount_find_(mount, name, 0, entry);
}

static inline zpkg_result zpkg_find_(const zpkg_pak *pak, const char *name, int exact, zpkg_entry *entry) {
    zpkg_mount mount;
    zpkg_mount_init(&mount, "", NULL, NULL);
    mount.layers[mount.count++] = pak;
    zpkg_result result = zpkg_mount_find_(&mount, name, exact, entry);
    entry->mount_ = NULL;
    return result;
}

static inline zpkg_result zpkg_find(const zpkg_pak *pak, const char *name, zpkg_entry *entry) {
    return zpkg_find_(pak, name, 1, entry);
}

static inline zpkg_result zpkg_find_by_suffix(const zpkg_pak *pak, const char *name, zpkg_entry *entry) {
    return zpkg_find_(pak, name, 0, entry);
}
