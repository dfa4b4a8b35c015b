/* Unpacks a packed clip. docs/payload-formats.md has the layout. */

typedef struct zpkg_numbers_ {
    const uint8_t *at, *end;
} zpkg_numbers_;

static inline zpkg_result zpkg_number_(zpkg_numbers_ *numbers, uint32_t *out) {
    uint32_t shift;
    for (*out = shift = 0; shift < 32 && numbers->at < numbers->end; shift += 7) {
        *out |= (uint32_t)(*numbers->at & 127) << shift;
        if (*numbers->at++ < 128) return ZPKG_OK;
    }
    return ZPKG_DAMAGED;
}

static inline zpkg_result zpkg_add_change_(zpkg_numbers_ *numbers, uint32_t *sum) {
    uint32_t change;
    ZPKG_TRY_(zpkg_number_(numbers, &change));
    *sum += change & 1 ? ~(change >> 1) : change >> 1;
    return ZPKG_OK;
}

/* Every count must fit the bytes that are there, so a forged one cannot make the caller allocate gigabytes. */
static inline zpkg_result zpkg_measure_clip_(zpkg_packed_clip *clip, const void *payload, size_t size,
                                             size_t *unpacked) {
    ZPKG_TRY_(zpkg_open_packed_clip_(clip, payload, size));
    uint64_t floats = (uint64_t)clip->info->time_count + clip->info->float_count;
    uint64_t bytes = floats * sizeof(float) + (uint64_t)clip->info->channel_count * sizeof(zpkg_channel);
    ZPKG_REQUIRE_(clip->info->channel_count <= clip->head_size && floats <= 2 * (uint64_t)clip->key_size);
    ZPKG_REQUIRE_(floats <= UINT32_MAX && (size_t)bytes == bytes);
    *unpacked = (size_t)bytes;
    return ZPKG_OK;
}

static inline size_t zpkg_animation_unpacked_size(const void *payload, size_t size) {
    zpkg_packed_clip clip;
    size_t unpacked;
    return zpkg_measure_clip_(&clip, payload, size, &unpacked) == ZPKG_OK ? unpacked : 0;
}

/* `c` holds the last channel, whose node this one may share. `steps` gets each grid's steps to a unit. */
static inline zpkg_result zpkg_unpack_head_(zpkg_numbers_ *heads, const zpkg_packed_clip *clip, zpkg_channel *c,
                                            double steps[3]) {
    uint32_t form, grid;
    ZPKG_TRY_(zpkg_number_(heads, &form));
    c->path = form & 3;
    c->interpolation = (form & ~16u) >> 2;
    c->width = c->path == ZPKG_PATH_ROTATION ? 4 : 3;
    if (form & 16) {
        c->node_name.first += c->node_name.count + 1;
        ZPKG_TRY_(zpkg_number_(heads, &c->node));
        ZPKG_TRY_(zpkg_number_(heads, &c->node_name.count));
    }
    if (c->path == ZPKG_PATH_WEIGHTS) ZPKG_TRY_(zpkg_number_(heads, &c->width));
    ZPKG_TRY_(zpkg_number_(heads, &c->times.count));
    ZPKG_REQUIRE_(zpkg_is_text_(c->node_name, clip->text, clip->text_size) && c->interpolation <= ZPKG_CUBIC_SPLINE);
    ZPKG_REQUIRE_(c->width && c->times.count);
    for (uint32_t n = 0; n < (c->interpolation == ZPKG_CUBIC_SPLINE ? 3u : 1u); n++) {
        ZPKG_TRY_(zpkg_number_(heads, &grid));
        ZPKG_REQUIRE_(grid < 128);
        steps[n] = (double)((uint64_t)(4 + grid % 4) << grid / 4);
    }
    return ZPKG_OK;
}

/* `floats` starts with the clip's `time_count` times. */
static inline zpkg_result zpkg_unpack_keys_(zpkg_numbers_ *keys, const zpkg_channel *c, const double steps[3],
                                            float *floats, uint32_t time_count) {
    const int is_projected = c->path == ZPKG_PATH_ROTATION && c->interpolation != ZPKG_CUBIC_SPLINE;
    uint32_t stride = c->values.count / c->times.count, place = time_count - 1, back;
    float *values = floats + c->values.first;
    for (uint32_t key = c->times.count; key--; place -= back) {
        ZPKG_TRY_(zpkg_number_(keys, &back));
        ZPKG_REQUIRE_(time_count && back <= place);
        floats[c->times.first + key] = floats[place - back];
    }
    for (uint32_t n = 0; n < (is_projected ? 3 : stride); n++) {
        uint32_t sum = 0;
        for (uint32_t key = 0; key < c->times.count; key++) {
            ZPKG_TRY_(zpkg_add_change_(keys, &sum));
            values[key * stride + n] = (float)((int32_t)sum / steps[n / c->width]);
        }
    }
    for (uint32_t key = 0; is_projected && key < c->times.count; key++, values += 4) {
        double x = (double)values[0], y = (double)values[1], z = (double)values[2], square = x * x + y * y + z * z;
        for (uint32_t n = 0; n < 3; n++) values[n] = (float)(2 * (double)values[n] / (1 + square));
        values[3] = (float)((1 - square) / (1 + square));
    }
    return ZPKG_OK;
}

static inline zpkg_result zpkg_animation_unpack(zpkg_animation *animation, const void *payload, size_t size, void *out,
                                                size_t capacity) {
    zpkg_packed_clip clip;
    zpkg_channel c, *channels = (zpkg_channel *)out;
    size_t unpacked;
    uint32_t spacing = 0, bits = 0, left, n;
    if (!zpkg_is_packed_clip_(payload, size)) return zpkg_animation_view(animation, payload, size);
    ZPKG_TRY_(zpkg_measure_clip_(&clip, payload, size, &unpacked));
    const zpkg_packed_clip_info *packed = clip.info;
    if (!out || capacity < unpacked || (uintptr_t)out % 4) return ZPKG_BAD_BUFFER;
    float *floats = (float *)(void *)(channels + packed->channel_count);
    zpkg_numbers_ heads = {clip.heads, clip.heads + clip.head_size}, keys = {clip.keys, clip.keys + clip.key_size};
    for (n = 0; n < packed->time_count; n++) {
        ZPKG_TRY_(zpkg_add_change_(&keys, &spacing));
        bits += spacing;
        memcpy(floats + n, &bits, sizeof bits);
    }
    memset(&c, 0, sizeof c);
    for (n = 0, left = packed->float_count; n < packed->channel_count; n++) {
        double steps[3] = {0};
        ZPKG_TRY_(zpkg_unpack_head_(&heads, &clip, &c, steps));
        uint64_t stride = (uint64_t)c.width * (c.interpolation == ZPKG_CUBIC_SPLINE ? 3 : 1);
        ZPKG_REQUIRE_(1 + stride <= left / c.times.count);
        c.times.first = packed->time_count + packed->float_count - left;
        c.values.first = c.times.first + c.times.count;
        c.values.count = (uint32_t)stride * c.times.count;
        left -= c.times.count + c.values.count;
        ZPKG_TRY_(zpkg_unpack_keys_(&keys, &c, steps, floats, packed->time_count));
        channels[n] = c;
    }
    ZPKG_REQUIRE_(!left);
    memset(animation, 0, sizeof *animation);
    animation->text = clip.text;
    animation->text_size = clip.text_size;
    animation->info = &packed->clip;
    animation->bounds = clip.bounds;
    animation->bounds_count = clip.bounds_count;
    animation->loop = clip.loop;
    animation->loop_count = clip.loop_count;
    animation->events = clip.events;
    animation->event_count = clip.event_count;
    animation->root_motion = clip.root_motion;
    animation->root_key_count = clip.root_key_count;
    animation->channels = channels;
    animation->floats = floats;
    animation->channel_count = packed->channel_count;
    return ZPKG_OK;
}
