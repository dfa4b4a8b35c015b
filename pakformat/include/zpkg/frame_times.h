/* Which frame of an animation shows at a time, as in pakformat/frame_times.py, and an animated texture's times. */

static inline float zpkg_f32_(const uint8_t *p) {
    float value;
    memcpy(&value, p, sizeof value);
    return value;
}

/* `durations` has a float every `stride` bytes. */
static inline uint32_t zpkg_frame_number_at_(const uint8_t *durations, size_t stride, uint32_t count, uint32_t plays,
                                             double seconds) {
    /* Three durations of 0.1f add up to a hair over 0.3. This gives that moment to the fourth frame. */
    double time = seconds * (1 + 1.0 / (1 << 22)), total = 0, end = 0;
    const double max_turns = (double)((uint64_t)1 << 53);
    for (uint32_t n = 0; n < count; n++) total += (double)zpkg_f32_(durations + n * stride);
    if (!(total > 0 && time > 0)) return 0;
    double turns = time / total;
    if (!(turns < (plays ? (double)plays : max_turns))) return count - 1;
    time -= total * (double)(uint64_t)turns;
    for (uint32_t n = 0; n < count; n++) {
        end += (double)zpkg_f32_(durations + n * stride);
        if (time < end) return n;
    }
    return count - 1;
}

static inline zpkg_result zpkg_flipbook_view(zpkg_flipbook *flipbook, const void *head, size_t size) {
    zpkg_texture texture;
    ZPKG_TRY_(zpkg_texture_header(&texture, head, size));
    const uint8_t *animation = zpkg_metadata_((const uint8_t *)head, "KTXanimData", 12);
    flipbook->durations_ = zpkg_metadata_((const uint8_t *)head, "ZPKGseconds", 4 * (size_t)texture.layers);
    flipbook->frame_count = animation && flipbook->durations_ ? texture.layers : 0;
    flipbook->plays = flipbook->frame_count ? zpkg_u32_(animation + 8) : 0;
    return ZPKG_OK;
}

static inline float zpkg_flipbook_duration(const zpkg_flipbook *flipbook, uint32_t layer) {
    return layer < flipbook->frame_count ? zpkg_f32_(flipbook->durations_ + 4 * (size_t)layer) : 0;
}

static inline uint32_t zpkg_flipbook_layer_at(const zpkg_flipbook *flipbook, double seconds) {
    return zpkg_frame_number_at_(flipbook->durations_, 4, flipbook->frame_count, flipbook->plays, seconds);
}
