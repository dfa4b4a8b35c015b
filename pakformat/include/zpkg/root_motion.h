/* A clip's clock: its laps, its events, and its root motion. */

static inline int zpkg_animation_loops(const zpkg_animation *animation) { return animation->loop && *animation->loop; }

/* How many whole laps a loop has made. The limit keeps the cast defined. */
static inline uint32_t zpkg_laps_(const zpkg_animation *animation, double clock) {
    const double duration = (double)animation->info->duration;
    if (!zpkg_animation_loops(animation) || !(duration > 0 && clock >= duration)) return 0;
    return clock / duration < UINT32_MAX - 1 ? (uint32_t)(clock / duration) : UINT32_MAX - 1;
}

static inline float zpkg_animation_time(const zpkg_animation *animation, double clock) {
    const double duration = (double)animation->info->duration;
    const double time = clock - zpkg_laps_(animation, clock) * duration;
    return (float)(time > duration ? duration : time > 0 ? time : 0);
}

/* How often the event has come before that moment. */
static inline uint32_t zpkg_occurrences_(const zpkg_animation *animation, const zpkg_event *event, double clock) {
    const double since = clock - (double)event->time;
    const uint32_t laps = zpkg_laps_(animation, since);
    return laps + (since > laps * (double)animation->info->duration);
}

static inline uint32_t zpkg_event_count(const zpkg_animation *animation, const zpkg_event *event, double from,
                                        double to) {
    return from < to ? zpkg_occurrences_(animation, event, to) - zpkg_occurrences_(animation, event, from) : 0;
}

/* A turn about Y, and then a move over the ground. `sine` and `cosine` are of half the turn. */
typedef struct zpkg_footing_ {
    double x, z, sine, cosine;
} zpkg_footing_;

/* Where a step that is taken from `start` leads. */
static inline zpkg_footing_ zpkg_step_(zpkg_footing_ start, zpkg_footing_ step) {
    const double sine = 2 * start.sine * start.cosine, cosine = start.cosine * start.cosine - start.sine * start.sine;
    zpkg_footing_ end;
    end.x = start.x + cosine * step.x + sine * step.z;
    end.z = start.z + cosine * step.z - sine * step.x;
    end.sine = start.sine * step.cosine + start.cosine * step.sine;
    end.cosine = start.cosine * step.cosine - start.sine * step.sine;
    return end;
}

static inline zpkg_footing_ zpkg_undone_(zpkg_footing_ step) {
    const zpkg_footing_ turn = {0, 0, -step.sine, step.cosine}, move = {-step.x, -step.z, 0, 1};
    return zpkg_step_(turn, move);
}

/* Of a clip that has root motion. */
static inline zpkg_footing_ zpkg_sample_root_(const zpkg_animation *animation, float time) {
    uint32_t before = 0, after = animation->root_key_count - 1;
    while (after - before > 1) {
        const uint32_t middle = before + (after - before) / 2;
        if (time < animation->root_motion[middle].time)
            after = middle;
        else
            before = middle;
    }
    const zpkg_root_key *a = &animation->root_motion[before], *b = &animation->root_motion[after];
    const double since = (double)time - (double)a->time, seconds = (double)b->time - (double)a->time;
    const double t = since >= seconds ? 1 : since > 0 ? since / seconds : 0;
    const float start[4] = {0, a->sine, 0, a->cosine}, end[4] = {0, b->sine, 0, b->cosine};
    float turn[4];
    zpkg_slerp_(start, end, t, turn);
    /* A float's rounding would grow with each lap, so the turn is brought to a length of 1 in doubles. */
    const double correction = (3 - zpkg_dot4_(turn, turn)) / 2;
    zpkg_footing_ footing;
    footing.x = (double)a->x * (1 - t) + (double)b->x * t;
    footing.z = (double)a->z * (1 - t) + (double)b->z * t;
    footing.sine = (double)turn[1] * correction;
    footing.cosine = (double)turn[3] * correction;
    return footing;
}

/* Where the model is at `clock`, had it started so many laps later. */
static inline zpkg_footing_ zpkg_root_after_(const zpkg_animation *animation, double clock, uint32_t skipped_laps) {
    zpkg_footing_ footing = {0, 0, 0, 1};
    if (!animation->root_key_count) return footing;
    zpkg_footing_ lap = zpkg_step_(zpkg_sample_root_(animation, animation->info->duration),
                                   zpkg_undone_(zpkg_sample_root_(animation, 0)));
    for (uint32_t laps = zpkg_laps_(animation, clock) - skipped_laps; laps; laps /= 2) {
        if (laps % 2) footing = zpkg_step_(footing, lap);
        lap = zpkg_step_(lap, lap);
    }
    return zpkg_step_(footing, zpkg_sample_root_(animation, zpkg_animation_time(animation, clock)));
}

static inline zpkg_transform zpkg_as_transform_(zpkg_footing_ footing) {
    const zpkg_transform transform = {
        {(float)footing.x, 0, (float)footing.z}, {0, (float)footing.sine, 0, (float)footing.cosine}, {1, 1, 1}};
    return transform;
}

static inline zpkg_transform zpkg_root_at(const zpkg_animation *animation, double clock) {
    return zpkg_as_transform_(zpkg_root_after_(animation, clock, 0));
}

static inline zpkg_transform zpkg_root_step(const zpkg_animation *animation, double from, double to) {
    const uint32_t shared_laps = zpkg_laps_(animation, from < to ? from : to);
    const zpkg_footing_ start = zpkg_root_after_(animation, from, shared_laps);
    return zpkg_as_transform_(zpkg_step_(zpkg_undone_(start), zpkg_root_after_(animation, to, shared_laps)));
}
