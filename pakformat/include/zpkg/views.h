/* The views of materials, scenes, reflections and atlases. */

static inline zpkg_result zpkg_material_view(zpkg_material *material, const void *payload, size_t size) {
    return zpkg_open_material_(material, payload, size);
}

static inline zpkg_result zpkg_scene_view(zpkg_scene *scene, const void *payload, size_t size) {
    return zpkg_open_scene_(scene, payload, size);
}

static inline zpkg_result zpkg_reflection_view(zpkg_reflection *reflection, const void *payload, size_t size) {
    return zpkg_open_reflection_(reflection, payload, size);
}

/* As strcmp of the sprite's name and `name`, with ASCII letters lowered and either slash. */
static inline int zpkg_sprite_order_(const zpkg_atlas *atlas, const zpkg_sprite *sprite, const char *name,
                                     size_t size) {
    const char *own = atlas->text + sprite->name.first;
    for (size_t n = 0; n < size && n < sprite->name.count; n++) {
        int order = (int)zpkg_lower_((uint8_t)own[n]) - (int)zpkg_lower_((uint8_t)name[n]);
        if (order) return order;
    }
    return (sprite->name.count > size) - (sprite->name.count < size);
}

static inline zpkg_result zpkg_atlas_view(zpkg_atlas *atlas, const void *payload, size_t size) {
    uint64_t name_bytes = 0;
    ZPKG_TRY_(zpkg_open_atlas_(atlas, payload, size));
    for (uint32_t n = 0; n < atlas->sprite_count; n++) {
        const zpkg_sprite *p = &atlas->sprites[n];
        name_bytes += p->name.count; /* names do not overlap, so comparing them all is one pass over the text */
        ZPKG_REQUIRE_(name_bytes <= atlas->text_size);
        ZPKG_REQUIRE_(!n || zpkg_sprite_order_(atlas, p - 1, atlas->text + p->name.first, p->name.count) < 0);
        ZPKG_REQUIRE_((uint32_t)p->x + p->width <= atlas->pages[p->page].width);
        ZPKG_REQUIRE_((uint32_t)p->y + p->height <= atlas->pages[p->page].height);
        ZPKG_REQUIRE_(p->offset_x + p->width <= p->full_width && p->offset_y + p->height <= p->full_height);
    }
    return ZPKG_OK;
}

static inline zpkg_result zpkg_atlas_find(const zpkg_atlas *atlas, const char *name, const zpkg_sprite **sprite) {
    uint32_t low = 0, high = atlas->sprite_count;
    size_t size = strlen(name);
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        int order = zpkg_sprite_order_(atlas, &atlas->sprites[middle], name, size);
        if (order == 0) {
            *sprite = &atlas->sprites[middle];
            return ZPKG_OK;
        }
        if (order < 0)
            low = middle + 1;
        else
            high = middle;
    }
    *sprite = NULL;
    return ZPKG_NOT_FOUND;
}
