/* An atlas: its view, its sprites and its sequences. */

/* As strcmp of one of the atlas's names and `name`, with ASCII letters lowered and either slash. */
static inline int zpkg_name_order_(const zpkg_atlas *atlas, zpkg_span text, const char *name, size_t size) {
    const char *own = atlas->text + text.first;
    for (size_t n = 0; n < size && n < text.count; n++) {
        int order = (int)zpkg_lower_((uint8_t)own[n]) - (int)zpkg_lower_((uint8_t)name[n]);
        if (order) return order;
    }
    return (text.count > size) - (text.count < size);
}

static inline zpkg_result zpkg_atlas_view(zpkg_atlas *atlas, const void *payload, size_t size) {
    uint64_t name_bytes = 0;
    ZPKG_TRY_(zpkg_open_atlas_(atlas, payload, size));
    for (uint32_t n = 0; n < atlas->sprite_count; n++) {
        const zpkg_sprite *p = &atlas->sprites[n];
        const uint16_t *borders = zpkg_sprite_borders(atlas, p);
        name_bytes += p->name.count; /* names do not overlap, so comparing them all is one pass over the text */
        ZPKG_REQUIRE_(name_bytes <= atlas->text_size);
        ZPKG_REQUIRE_(!n || zpkg_name_order_(atlas, p[-1].name, atlas->text + p->name.first, p->name.count) < 0);
        ZPKG_REQUIRE_((uint32_t)p->x + p->width <= atlas->pages[p->page].width);
        ZPKG_REQUIRE_((uint32_t)p->y + p->height <= atlas->pages[p->page].height);
        ZPKG_REQUIRE_(p->offset_x + p->width <= p->full_width && p->offset_y + p->height <= p->full_height);
        ZPKG_REQUIRE_(borders[0] + borders[2] <= p->full_width && borders[1] + borders[3] <= p->full_height);
    }
    for (uint32_t n = 0; n < atlas->sequence_count; n++) {
        const zpkg_sequence *sequence = &atlas->sequences[n];
        const zpkg_frame *frames = &atlas->frames[sequence->frames.first];
        ZPKG_REQUIRE_(sequence->stem_size <= sequence->name.count);
        for (uint32_t i = 0; i < sequence->frames.count; i++)
            ZPKG_REQUIRE_(frames[i].duration > 0 && frames[i].duration < INFINITY);
    }
    return ZPKG_OK;
}

static inline zpkg_result zpkg_atlas_find(const zpkg_atlas *atlas, const char *name, const zpkg_sprite **sprite) {
    uint32_t low = 0, high = atlas->sprite_count;
    size_t size = strlen(name);
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        int order = zpkg_name_order_(atlas, atlas->sprites[middle].name, name, size);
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

/* Whether the first `count` bytes of a sequence's name are `name`, or end in a slash and `name`. */
static inline int zpkg_ends_in_(const zpkg_atlas *atlas, const zpkg_sequence *sequence, uint32_t count,
                                const char *name, size_t size) {
    if (size > count) return 0;
    zpkg_span ending = {sequence->name.first + count - (uint32_t)size, (uint32_t)size};
    return (size == count || atlas->text[ending.first - 1] == '/') && !zpkg_name_order_(atlas, ending, name, size);
}

static inline zpkg_result zpkg_atlas_sequence(const zpkg_atlas *atlas, const char *name,
                                              const zpkg_sequence **sequence) {
    size_t size = strlen(name);
    uint32_t fitting = 0;
    for (uint32_t n = 0; n < atlas->sequence_count; n++) {
        const zpkg_sequence *own = &atlas->sequences[n];
        if (zpkg_ends_in_(atlas, own, own->name.count, name, size) ||
            zpkg_ends_in_(atlas, own, own->stem_size, name, size)) {
            *sequence = own;
            if (size == own->name.count) return ZPKG_OK;
            fitting++;
        }
    }
    if (fitting == 1) return ZPKG_OK;
    *sequence = NULL;
    return ZPKG_NOT_FOUND;
}

static inline const zpkg_frame *zpkg_sequence_frame_at(const zpkg_atlas *atlas, const zpkg_sequence *sequence,
                                                       double seconds) {
    const zpkg_frame *frames = &atlas->frames[sequence->frames.first];
    const uint8_t *durations = (const uint8_t *)frames + offsetof(zpkg_frame, duration);
    return frames + zpkg_frame_number_at_(durations, sizeof *frames, sequence->frames.count, sequence->plays, seconds);
}

static inline zpkg_quad zpkg_atlas_quad(const zpkg_atlas *atlas, const zpkg_sprite *sprite) {
    const float *pivot = zpkg_sprite_pivot(atlas, sprite);
    float page_width = (float)atlas->pages[sprite->page].width, page_height = (float)atlas->pages[sprite->page].height;
    zpkg_quad quad;
    quad.left = (float)sprite->offset_x - pivot[0];
    quad.top = (float)sprite->offset_y - pivot[1];
    quad.right = quad.left + (float)sprite->width;
    quad.bottom = quad.top + (float)sprite->height;
    quad.u0 = (float)sprite->x / page_width;
    quad.v0 = (float)sprite->y / page_height;
    quad.u1 = (float)(sprite->x + sprite->width) / page_width;
    quad.v1 = (float)(sprite->y + sprite->height) / page_height;
    quad.page = sprite->page;
    return quad;
}

/* It counts the outline's edges to the right of the point. */
static inline int zpkg_sprite_contains(const zpkg_atlas *atlas, const zpkg_sprite *sprite, double x, double y) {
    zpkg_span outline = zpkg_sprite_outline(atlas, sprite);
    const zpkg_outline_point *points = &atlas->points[outline.first];
    int is_inside = 0;
    x += (double)zpkg_sprite_pivot(atlas, sprite)[0];
    y += (double)zpkg_sprite_pivot(atlas, sprite)[1];
    if (!outline.count)
        return x >= sprite->offset_x && x - sprite->offset_x < sprite->width && y >= sprite->offset_y &&
               y - sprite->offset_y < sprite->height;
    for (uint32_t n = 0; n < outline.count; n++) {
        zpkg_outline_point a = points[n], b = points[(n + 1) % outline.count];
        zpkg_outline_point top = a.y < b.y ? a : b, bottom = a.y < b.y ? b : a;
        if (top.y <= y && y < bottom.y)
            is_inside ^= (x - top.x) * (bottom.y - top.y) < (y - top.y) * (bottom.x - top.x);
    }
    return is_inside;
}
