/* The sprite API, until it moves into zpkg.h. */

/* ---- Sprites ---------------------------------------------------------------------------------------- */

/* A sprite's pivot, borders and outline each have a function in zpkg_records.h, such as zpkg_sprite_pivot. */

/* Finds a sequence by its whole name, such as "hero/run" for hero/run-1.png and the rest, or "fx/fire.gif".
 * Leading folders and an extension may be left out. Slashes and letter case are as for zpkg_atlas_find.
 * Fails with ZPKG_NOT_FOUND if none fits, or if several fit a shortened name, and then sets `*sequence` to NULL. */
static inline zpkg_result zpkg_atlas_sequence(const zpkg_atlas *atlas, const char *name,
                                              const zpkg_sequence **sequence);

/* The frame that shows so long after the start; draw `atlas->sprites[frame->sprite]`. Once a sequence has played, it
 * stays at its last frame. */
static inline const zpkg_frame *zpkg_sequence_frame_at(const zpkg_atlas *atlas, const zpkg_sequence *sequence,
                                                       double seconds);

typedef struct zpkg_sprite_quad {
    float left, top, right, bottom; /* in texels from the sprite's pivot, with Y down */
    float u0, v0, u1, v1;           /* of those edges, on the sprite's page */
} zpkg_sprite_quad;

/* Where to draw a sprite. Frames that are drawn so stay in place, however they were trimmed. */
static inline zpkg_sprite_quad zpkg_atlas_quad(const zpkg_atlas *atlas, const zpkg_sprite *sprite);

/* Whether a point, in texels from a sprite's pivot, is within its outline, or if it has none, its rectangle. */
static inline int zpkg_sprite_contains(const zpkg_atlas *atlas, const zpkg_sprite *sprite, double x, double y);

/* ---- Animated textures ------------------------------------------------------------------------------ */

/* The times of a texture whose array layers are frames. It points into the payload. */
typedef struct zpkg_flipbook {
    uint32_t frame_count; /* 0: the texture is not animated */
    uint32_t plays;       /* how many times; 0 is for ever */
    const uint8_t *durations_;
} zpkg_flipbook;

/* Takes what zpkg_texture_header does, and fails as that does. */
static inline zpkg_result zpkg_flipbook_view(zpkg_flipbook *flipbook, const void *head, size_t size);

/* In seconds, or 0 if there is no such frame. */
static inline float zpkg_flipbook_duration(const zpkg_flipbook *flipbook, uint32_t layer);

/* The layer that shows so long after the start, as for zpkg_sequence_frame_at. It is 0 if there is no animation. */
static inline uint32_t zpkg_flipbook_layer_at(const zpkg_flipbook *flipbook, double seconds);

/* clang-format off */
#include "frame_times.h"
#include "sprites.h"
