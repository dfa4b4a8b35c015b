/* zpkg.h: reads ZPKG paks and their payloads. C99 or C++17, MIT licence.
 *
 *     zpkg_pak pak;
 *     zpkg_entry entry;
 *     zpkg_scene scene;
 *     zpkg_open_memory(&pak, bytes, size);
 *     zpkg_expect(&pak, "pc", "build-42");
 *     zpkg_find(&pak, "levels/cave.scene.json", &entry);
 *     zpkg_read(&entry, buffer, entry.size, scratch, zpkg_scratch_size(&entry));
 *     zpkg_scene_view(&scene, buffer, entry.size);
 *
 * This file is the API. zpkg_records.h has the payloads' structs and enums, and zpkg/ has the bodies.
 * zpkg_vulkan.h is optional, and fills Vulkan's structs. Names that end in _ are private. Link with -llz4 -lzstd.
 *
 * Nothing here allocates, and nothing changes after it is opened, so any number of threads may read.
 * No size or offset in a file is trusted. The machine must be little-endian.
 *
 * Each call lists how it can fail. Any call that reads a pak can also give ZPKG_DAMAGED or ZPKG_READ_FAILED.
 * After a failure, do not use what the call was to fill.
 *
 * You may define these before you include it:
 *     ZPKG_NO_LZ4, ZPKG_NO_ZSTD, ZPKG_NO_GDEFLATE   leave that decoder out
 *     ZPKG_CRC32(crc, bytes, size)                  a CRC that agrees with zlib's, such as a hardware one
 *     ZPKG_MAX_LAYERS                               how many paks a mount holds
 *     ZPKG_MAX_NESTING, ZPKG_MAX_FLAT_ITEMS         how deep and how large a flattened scene may be
 */
#ifndef ZPKG_H
#define ZPKG_H

#include <stddef.h>
#include <stdint.h>

#include "zpkg_records.h"

#define ZPKG_VERSION 20000 /* zcook's: 10000 * major + 100 * minor + patch */

/* ---- Results ---------------------------------------------------------------------------------------- */

typedef enum zpkg_result {
    ZPKG_OK = 0,
    ZPKG_NOT_FOUND,
    ZPKG_DAMAGED,       /* the bytes are not what was written; never a mistake of the caller's */
    ZPKG_READ_FAILED,   /* the read callback said so */
    ZPKG_WRONG_VERSION, /* another release wrote it, in a way that this one cannot read */
    ZPKG_WRONG_PLATFORM,
    ZPKG_WRONG_STAMP,
    ZPKG_WRONG_BASE,   /* a patch lacks the pak that it patches */
    ZPKG_UNSUPPORTED,  /* encrypted, or its decoder is left out or of a later release */
    ZPKG_BAD_BUFFER,   /* missing, too small or misaligned */
    ZPKG_NOT_IN_PLACE, /* it must be decoded first */
    ZPKG_TOO_MANY_LAYERS,
    ZPKG_OUT_OF_RANGE,
    ZPKG_WRONG_KIND,     /* a view was given another kind's payload */
    ZPKG_NOT_A_PAK,      /* another file, or a wrong offset into one */
    ZPKG_WRONG_BUILD,    /* with what is mounted, it would mix two builds */
    ZPKG_WRONG_SKELETON, /* a clip or a pose is for other entities */
    ZPKG_TOO_COMPLEX     /* a scene places itself, or is past ZPKG_MAX_NESTING or ZPKG_MAX_FLAT_ITEMS */
} zpkg_result;

/* A sentence for a log, with the cure where there is one. It is never NULL, and lives for ever. */
static inline const char *zpkg_message(zpkg_result result);

/* ---- Opening a pak ---------------------------------------------------------------------------------- */

/* Fills `out` from `offset` bytes into the pak, and returns 0. Threads call it at once, as with pread. */
typedef int (*zpkg_read_fn)(void *user, uint64_t offset, void *out, size_t size);

typedef struct zpkg_pak {
    uint32_t count; /* of entries */
    uint64_t size;  /* the pak's own length, which may be less than what it was opened over */
    int has_index;  /* without one, entries have no kind, path or checksum, and are found by UUID alone */
    int is_partial; /* it was cooked with a filter */
    int is_patch;
    int is_chunk; /* or a patch that leads to one */
    uint8_t fingerprint[32];
    char platform[17], stamp[65];

    const uint8_t *memory_;
    zpkg_read_fn read_;
    void *user_;
    uint8_t base_[32];
    int unsorted_;
    uint32_t index_version_, flags_, bucket_bits_, fold_count_, removal_count_, text_size_;
    uint32_t chunk_count_, checkpoint_count_;
    uint64_t data_end_, uuid_buckets_, path_buckets_, path_order_, folds_, removals_, text_;
    uint64_t chunks_, removal_crcs_, uuid_bucket_crcs_, path_bucket_crcs_, checkpoints_;
} zpkg_pak;

/* Opens the pak that starts at `memory`, which must outlive it. `size` may reach past the pak's end, as when it
 * lies inside an executable. The number of entries does not change the cost, and there is nothing to close.
 * Fails with ZPKG_BAD_BUFFER for NULL, ZPKG_NOT_A_PAK or ZPKG_WRONG_VERSION, and then `pak` is an empty one. */
static inline zpkg_result zpkg_open_memory(zpkg_pak *pak, const void *memory, size_t size);

/* The same for a pak that `read` fetches. It is given `user`, and is never asked for bytes past `size`. */
static inline zpkg_result zpkg_open_callback(zpkg_pak *pak, zpkg_read_fn read, void *user, uint64_t size);

/* Checks that the pak was cooked for this platform ("pc", "mobile", "PC_Vulkan", ...) and stamp. NULL accepts any.
 * A chunk has no stamp of its own, so any matches: a mount checks it against its base.
 * Fails with ZPKG_WRONG_PLATFORM or ZPKG_WRONG_STAMP. */
static inline zpkg_result zpkg_expect(const zpkg_pak *pak, const char *platform, const char *stamp);

/* ---- Entries ---------------------------------------------------------------------------------------- */

typedef enum zpkg_entry_flag {
    ZPKG_LZ4 = 1,
    ZPKG_ENCRYPTED = 2,
    ZPKG_ZSTD = 4,
    ZPKG_BLOCKS = 8, /* it is stored as blocks that decode alone */
    ZPKG_GDEFLATE = 16,
    ZPKG_BORROWS = 32,    /* in a patch: it is read together with its base */
    ZPKG_DIFFERENCE = 64, /* with ZPKG_BORROWS: it, or some of its blocks, are differences. They need Zstandard */
    ZPKG_FILTERED = 128   /* a texture's bytes were laid out anew, and then went through Zstandard */
} zpkg_entry_flag;

/* One asset in a pak. It is a plain value, and is good while its pak, and any mount that found it, stay as they are. */
typedef struct zpkg_entry {
    const zpkg_pak *pak;
    zpkg_uuid uuid;
    uint64_t offset;      /* of its stored bytes, in the pak */
    uint32_t stored_size; /* in the pak */
    uint32_t size;        /* of its payload, once it is decoded */
    uint32_t flags;       /* zpkg_entry_flag */
    uint32_t kind;        /* zpkg_kind; one from a later release is ZPKG_FILE */
    uint32_t crc32;       /* of its stored bytes */
    uint32_t path_size, region_count;
    /* Entries with the same `pak` and `payload_id` have the same kind and payload, as when two models hold one mesh.
       Key your cache by the two, and each is loaded once. An id means nothing in another pak. */
    uint64_t payload_id;

    uint32_t text_, extension_size_, block_size_, row_count_, chunk_, layer_;
    const struct zpkg_mount *mount_;
} zpkg_entry;

/* Finds an asset by a UUID's text, `assets/<uuid>.<ext>` or its whole source path. A path is UTF-8 in NFC, in any
 * letter case and with either slash. Fails with ZPKG_NOT_FOUND. zpkg_find_exact is the same call. */
static inline zpkg_result zpkg_find(const zpkg_pak *pak, const char *name, zpkg_entry *entry);
#define zpkg_find_exact zpkg_find

/* The same, but drops leading folders from `name` until it matches. That suits ZEngine's absolute paths, but an
 * absent `ui/icon.png` finds `icon.png`. */
static inline zpkg_result zpkg_find_by_suffix(const zpkg_pak *pak, const char *name, zpkg_entry *entry);

/* Finds an asset by the UUID that another payload holds. Fails with ZPKG_NOT_FOUND. */
static inline zpkg_result zpkg_find_uuid(const zpkg_pak *pak, const zpkg_uuid *uuid, zpkg_entry *entry);

/* Lists a pak: entries are in UUID order, from 0 to `pak->count`. Fails with ZPKG_NOT_FOUND past the last. */
static inline zpkg_result zpkg_entry_at(const zpkg_pak *pak, uint32_t index, zpkg_entry *entry);

/* Copies the source path and a NUL. Fails with ZPKG_BAD_BUFFER below `entry->path_size + 1` bytes. */
static inline zpkg_result zpkg_entry_path(const zpkg_entry *entry, char *out, size_t capacity);

/* Sets `*count` to the number of assets that the entry uses directly, and copies their UUIDs. With too small a
 * `capacity`, such as 0, it still sets the count, and fails with ZPKG_BAD_BUFFER.
 * Fails with ZPKG_WRONG_VERSION for a pak whose index has no such lists. */
static inline zpkg_result zpkg_dependencies(const zpkg_entry *entry, zpkg_uuid *out, size_t capacity, uint32_t *count);

/* Reads the 36 characters of a UUID. Returns what follows them, or NULL if they are no UUID. */
static inline const char *zpkg_parse_uuid(const char *text, zpkg_uuid *uuid);

/* Whether it is all zeros, which a payload writes for "none". */
static inline int zpkg_uuid_is_nil(const zpkg_uuid *uuid);

/* ---- Mounting --------------------------------------------------------------------------------------- */

#ifndef ZPKG_MAX_LAYERS
#define ZPKG_MAX_LAYERS 256
#endif

/* Paks stacked at one mount point: the base, chunks, then patches. Later ones win, and a patch can remove.
 * They are exactly one build. A chunk that is not mounted is absent, and so is all that a patch has for it. */
typedef struct zpkg_mount {
    const char *point, *platform, *stamp;
    uint32_t count;
    const zpkg_pak *layers[ZPKG_MAX_LAYERS];

    uint32_t patchers_[ZPKG_MAX_LAYERS];
} zpkg_mount;

/* Makes an empty mount at `point`, such as "/pak". Its paks must have this platform and stamp; NULL accepts any.
 * The strings, and the paks that are added, must outlive it. */
static inline void zpkg_mount_init(zpkg_mount *mount, const char *point, const char *platform, const char *stamp);

/* Lays a pak over the others, or beneath a mounted patch of it. No other thread may use the mount meanwhile.
 * Fails with ZPKG_WRONG_PLATFORM, ZPKG_WRONG_STAMP, ZPKG_WRONG_BASE or ZPKG_TOO_MANY_LAYERS, and then adds nothing.
 * So it does with ZPKG_WRONG_BUILD, for a chunk that no mounted pak names, or a second patch of one pak. */
static inline zpkg_result zpkg_mount_add(zpkg_mount *mount, const zpkg_pak *pak);

/* The same for several in order: all of them or none. One that a later one of them patches may have another stamp. */
static inline zpkg_result zpkg_mount_add_all(zpkg_mount *mount, const zpkg_pak *const *paks, uint32_t count);

/* As zpkg_find, zpkg_find_by_suffix and zpkg_find_uuid, in the newest layer that has the asset. A name that starts
 * with a slash must be under the mount point. zpkg_mount_find_exact is the same call as the first. */
static inline zpkg_result zpkg_mount_find(const zpkg_mount *mount, const char *name, zpkg_entry *entry);
static inline zpkg_result zpkg_mount_find_by_suffix(const zpkg_mount *mount, const char *name, zpkg_entry *entry);
static inline zpkg_result zpkg_mount_find_uuid(const zpkg_mount *mount, const zpkg_uuid *uuid, zpkg_entry *entry);
#define zpkg_mount_find_exact zpkg_mount_find

/* ---- Reading ---------------------------------------------------------------------------------------- */

/* Checks the entry, and writes its `entry->size` bytes of payload. Each thread needs a scratch of its own, of
 * zpkg_scratch_size bytes. Fails with ZPKG_BAD_BUFFER or ZPKG_UNSUPPORTED, and with ZPKG_WRONG_BASE for a patch's
 * entry that has ZPKG_BORROWS and was not found through a mount. */
static inline zpkg_result zpkg_read(const zpkg_entry *entry, void *out, size_t capacity, void *scratch,
                                    size_t scratch_size);

/* It is 0 for a raw entry, and for an LZ4 one in memory. A filtered entry needs room for its payload, and a
 * difference for its base. */
static inline size_t zpkg_scratch_size(const zpkg_entry *entry);

/* Writes `size` bytes of the payload, from only the regions that hold them. It needs zpkg_range_scratch_size bytes
 * of scratch. Of a raw entry that is not in blocks, it reads and checks the 16 KiB pages that hold them.
 * Fails as zpkg_read does, and with ZPKG_OUT_OF_RANGE past the payload's end. */
static inline zpkg_result zpkg_read_range(const zpkg_entry *entry, uint64_t offset, size_t size, void *out,
                                          void *scratch, size_t scratch_size);
static inline size_t zpkg_range_scratch_size(const zpkg_entry *entry);

/* Checks a raw entry of a pak in memory, and points at it. Fails with ZPKG_NOT_IN_PLACE for any other entry. */
static inline zpkg_result zpkg_in_place(const zpkg_entry *entry, const void **data);

/* ---- Reading with your own IO ----------------------------------------------------------------------- */

/* Stored bytes that are fetched, checked and decoded alone: a block, or all of an entry that is stored whole. */
typedef struct zpkg_region {
    const zpkg_pak *pak; /* under a patch, this may be the pak that it patches */
    uint64_t offset;     /* in that pak */
    uint32_t stored_size, size;
    uint32_t number, start; /* its place among the entry's regions, and in the payload */
    uint32_t flags, crc32;  /* 0, or one of ZPKG_LZ4, _ZSTD, _GDEFLATE, _FILTERED and _DIFFERENCE */

    const zpkg_mount *mount_;
} zpkg_region;

/* Regions are in the payload's order, from 0 to `entry->region_count`.
 * Fails with ZPKG_OUT_OF_RANGE past the last, ZPKG_UNSUPPORTED or ZPKG_WRONG_BASE. */
static inline zpkg_result zpkg_region_at(const zpkg_entry *entry, uint32_t number, zpkg_region *region);

/* The region that holds this byte of the payload. It fails in the same ways. */
static inline zpkg_result zpkg_region_holding(const zpkg_entry *entry, uint32_t offset, zpkg_region *region);

/* Checks the `region->stored_size` bytes that you fetched, as before a GPU decodes them. Fails with ZPKG_DAMAGED. */
static inline zpkg_result zpkg_check(const zpkg_region *region, const void *stored);

/* Checks them, and writes their `region->size` decoded bytes. For a raw region, `out` may be `stored`. It needs
 * zpkg_decode_scratch_size bytes of scratch, which is 0 for a raw, LZ4 or GDeflate region. GDeflate takes about 7 KiB
 * of stack. A difference reads its base through the mount that found the entry.
 * Fails with ZPKG_DAMAGED, ZPKG_BAD_BUFFER, ZPKG_UNSUPPORTED or ZPKG_WRONG_BASE. */
static inline zpkg_result zpkg_decode(const zpkg_region *region, const void *stored, void *out, size_t capacity,
                                      void *scratch, size_t scratch_size);
static inline size_t zpkg_decode_scratch_size(const zpkg_region *region);

/* ---- Views ------------------------------------------------------------------------------------------ */

/* A view checks every range in a payload, and then points into it, so keep the payload while you use the view.
 * `payload` must be aligned to 4 bytes. `size` is the payload's, or anything larger, such as its buffer's.
 * Every view can fail with:
 *     ZPKG_WRONG_KIND      the payload is of another kind
 *     ZPKG_BAD_BUFFER      it is misaligned, or `size` is less than the payload's
 *     ZPKG_WRONG_VERSION   a later release wrote it in a way that cannot be passed over
 *     ZPKG_DAMAGED         a range in it is wrong
 * A field that holds an enum or a VkFormat may hold a value from a later release. Skip a record that has one. */
static inline zpkg_result zpkg_material_view(zpkg_material *material, const void *payload, size_t size);
static inline zpkg_result zpkg_scene_view(zpkg_scene *scene, const void *payload, size_t size);
static inline zpkg_result zpkg_reflection_view(zpkg_reflection *reflection, const void *payload, size_t size);
static inline zpkg_result zpkg_atlas_view(zpkg_atlas *atlas, const void *payload, size_t size);

/* ---- Textures --------------------------------------------------------------------------------------- */

typedef enum zpkg_alpha_class { ZPKG_ALPHA_OPAQUE, ZPKG_ALPHA_CUTOUT, ZPKG_ALPHA_BLENDED } zpkg_alpha_class;

typedef struct zpkg_level {
    const uint8_t *data; /* layer by layer, and face by face within a layer; or slice by slice */
    size_t size;
    uint32_t width, height, depth;
    size_t offset; /* in the payload */
} zpkg_level;

typedef struct zpkg_texture {
    uint32_t vk_format, width, height;
    uint32_t layers; /* 0: not an array */
    uint32_t faces, level_count;
    uint32_t alpha; /* zpkg_alpha_class */
    uint32_t premultiplied;
    uint32_t block_width, block_height, block_size;
    zpkg_level levels[32]; /* the largest first */
    uint32_t depth;        /* 0: not a volume */
    /* A sky's diffuse light for the normal (x, y, z) is the sum of these colours, times
       1, y, z, x, xy, yz, 3zz - 1, xz and xx - yy. */
    uint32_t has_harmonics;
    float harmonics[9][3];
} zpkg_texture;

/* A view of a texture, which needs no alignment. Upload each of `levels` as `vk_format`. */
static inline zpkg_result zpkg_texture_view(zpkg_texture *texture, const void *payload, size_t size);

/* The same from a payload's first bytes, such as its first region. No level has `data`: read each by its offset. */
static inline zpkg_result zpkg_texture_header(zpkg_texture *texture, const void *head, size_t size);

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

/* ---- Sprites ---------------------------------------------------------------------------------------- */

/* A sprite's pivot, borders and outline each have a function in zpkg_records.h, such as zpkg_sprite_pivot. */

/* Finds a sprite by its source path, with either slash, and with ASCII letters in any case.
 * Fails with ZPKG_NOT_FOUND, and then sets `*sprite` to NULL. */
static inline zpkg_result zpkg_atlas_find(const zpkg_atlas *atlas, const char *name, const zpkg_sprite **sprite);

/* Finds a sequence by its whole name, such as "hero/run" for hero/run-1.png and the rest, or "fx/fire.gif".
 * Leading folders and an extension may be left out. Slashes and letter case are as for zpkg_atlas_find.
 * Fails with ZPKG_NOT_FOUND if none fits, or if several fit a shortened name, and then sets `*sequence` to NULL. */
static inline zpkg_result zpkg_atlas_sequence(const zpkg_atlas *atlas, const char *name,
                                              const zpkg_sequence **sequence);

/* The frame that shows so long after the start; draw `atlas->sprites[frame->sprite]`. Once a sequence has played, it
 * stays at its last frame. */
static inline const zpkg_frame *zpkg_sequence_frame_at(const zpkg_atlas *atlas, const zpkg_sequence *sequence,
                                                       double seconds);

/* A sprite or a glyph to draw. */
typedef struct zpkg_quad {
    float left, top, right, bottom; /* with Y down */
    float u0, v0, u1, v1;           /* of those edges, on its page */
    uint32_t page;                  /* in the atlas's or font's `pages` */
} zpkg_quad;

/* Where to draw a sprite, in texels from its pivot. Frames that are drawn so stay in place, however they were trimmed.
 */
static inline zpkg_quad zpkg_atlas_quad(const zpkg_atlas *atlas, const zpkg_sprite *sprite);

/* Whether a point, in texels from a sprite's pivot, is within its outline, or if it has none, its rectangle. */
static inline int zpkg_sprite_contains(const zpkg_atlas *atlas, const zpkg_sprite *sprite, double x, double y);

/* ---- Materials -------------------------------------------------------------------------------------- */

/* The core factors are in `material->info`. Those of glTF's extensions each have a function in zpkg_records.h, such as
 * zpkg_material_info_clearcoat(material, material->info), which gives glTF's default if the material has none.
 * The calls here that return a pointer point into the payload, and return NULL if there is no such thing. */

/* The texture in a slot, with its sampler. Multiply the slot's factor by it. */
static inline const zpkg_binding *zpkg_material_texture(const zpkg_material *material, zpkg_slot slot);

/* Writes the binding's UV transform as three columns, as in GLSL's mat3x2: sample at `matrix * vec3(uv, 1)`.
 * A program that calls it needs libm. */
static inline void zpkg_uv_matrix(const zpkg_binding *binding, float matrix[6]);

/* The shader that the material gives this name, such as "fragment". "" finds one that was given no name. */
static inline const zpkg_uuid *zpkg_material_shader(const zpkg_material *material, const char *name);

/* A parameter of the game's own, by its exact name. One of another type or width is not found, so you may read `width`
 * numbers. A colour is 3 or 4 linear floats, and a bool is one int, 0 or 1. `material->parameters` lists them all. */
static inline const float *zpkg_parameter_floats(const zpkg_material *material, const char *name, uint32_t width);
static inline const int32_t *zpkg_parameter_ints(const zpkg_material *material, const char *name, uint32_t width);
static inline const zpkg_binding *zpkg_parameter_texture(const zpkg_material *material, const char *name);

/* ---- Meshes ----------------------------------------------------------------------------------------- */

/* A view of a mesh that is ready for the GPU: upload `data` as one buffer. Every index is checked to name a vertex.
 * A LOD's `index_count` is 0 where that level does not draw the primitive.
 * Also fails with ZPKG_NOT_IN_PLACE, for a mesh that was cooked with codec = "meshopt". */
static inline zpkg_result zpkg_mesh_view(zpkg_mesh *mesh, const void *payload, size_t size);

/* A view of any mesh, for a game that decodes. If `info->codec` is ZPKG_CODEC_MESHOPT, `data` is not for the GPU,
 * and indices are not checked. Decode each span of it with meshoptimizer 0.23 or later:
 *     an attribute's   meshopt_decodeVertexBuffer, and then meshopt_decodeFilterOct if it is `octahedral`
 *     a LOD's          meshopt_decodeIndexBuffer for triangles, or else meshopt_decodeIndexSequence */
static inline zpkg_result zpkg_mesh_view_encoded(zpkg_mesh *mesh, const void *payload, size_t size);

/* Finds a primitive's attribute: (ZPKG_UV0, 2, -1) is its third UV set, and (ZPKG_POSITION, 0, 3) is how its fourth
 * morph target moves it. Returns NULL if there is none, or if its format is from a later release. */
static inline const zpkg_attribute *zpkg_find_attribute(const zpkg_mesh *mesh, const zpkg_primitive *primitive,
                                                        zpkg_semantic semantic, uint32_t set, int32_t target);

/* ---- Clips. None of this needs libm. ---------------------------------------------------------------- */

/* A view of a clip. Also fails with ZPKG_NOT_IN_PLACE, for one that was cooked with a tolerance and so is packed. */
static inline zpkg_result zpkg_animation_view(zpkg_animation *animation, const void *payload, size_t size);

/* A view of any clip. A packed one's channels and keyframes are written to `out`, so keep that too. `out` must be
 * aligned to 4 bytes and hold zpkg_animation_unpacked_size bytes, or the call fails with ZPKG_BAD_BUFFER. */
static inline zpkg_result zpkg_animation_unpack(zpkg_animation *animation, const void *payload, size_t size, void *out,
                                                size_t capacity);

/* It is 0 for anything but a packed clip. */
static inline size_t zpkg_animation_unpacked_size(const void *payload, size_t size);

/* Writes, for each channel, the index of the entity that it drives, or -1. It goes by name, so the scene may be
 * another file's. It compares every channel with every entity: do it once, and keep the result.
 * A channel from a later release gets -1. Fails with ZPKG_BAD_BUFFER if `capacity` is below the channel count. */
static inline zpkg_result zpkg_animation_bind(const zpkg_animation *animation, const zpkg_scene *scene,
                                              int32_t *entities, size_t capacity);

/* Writes the `width` floats that a channel has at `time`, in seconds. Its end keyframes hold beyond them.
 * Fails with ZPKG_NOT_FOUND past the last channel, ZPKG_BAD_BUFFER if `capacity` is below `width` floats, and
 * ZPKG_WRONG_VERSION for a channel from a later release. */
static inline zpkg_result zpkg_animation_sample(const zpkg_animation *animation, uint32_t channel, float time,
                                                float *out, size_t capacity);

/* Whether it was cut with `loop`. */
static inline int zpkg_animation_loops(const zpkg_animation *animation);

/* The rest take a clock: the seconds since the clip began, which you never wrap.
 * This is the time to play it at. A loop wraps, and any other clip holds its end. */
static inline float zpkg_animation_time(const zpkg_animation *animation, double clock);

/* How many times one of `animation->events` comes at or after `from`, and before `to`. */
static inline uint32_t zpkg_event_count(const zpkg_animation *animation, const zpkg_event *event, double from,
                                        double to);

/* Where root motion has the model, over all laps: a turn about Y and a move over the ground, or none if the clip has
 * no root motion. Beneath it, the clip gives the pose of its source. */
static inline zpkg_transform zpkg_root_at(const zpkg_animation *animation, double clock);

/* How it moves the model between two moments, in the model's space at `from`: hand it to a character controller. */
static inline zpkg_transform zpkg_root_step(const zpkg_animation *animation, double from, double to);

/* ---- Poses. None of this needs libm. ---------------------------------------------------------------- */

/* Column-major, for column vectors, as GLSL's mat4: `m[12]` to `m[14]` are the translation. */
typedef struct zpkg_matrix {
    float m[16];
} zpkg_matrix;

/* Where a scene's entities are, and how they are morphed. Write to it as you like, such as to aim a head.
 * Each model of a zpkg_flat has one, and zpkg_pose_copy makes more. */
typedef struct zpkg_pose {
    const zpkg_scene *scene;
    zpkg_transform *transforms; /* one for each entity, in its parent's space */
    const zpkg_span *morphs;    /* one for each entity, in `weights`: a weight for each target of the mesh it draws */
    float *weights;
    uint32_t weight_count;

    const float *rest_weights_;
    const uint8_t *is_drawn_;
} zpkg_pose;

/* Puts every entity back where the scene has it, with the entity's own morph weights, or else its mesh's. */
static inline void zpkg_pose_rest(zpkg_pose *pose);

/* As zpkg_animation_bind, but fails with ZPKG_WRONG_SKELETON if a channel finds no entity, or has another number of
 * weights than its entity's mesh. Those channels then have -1 and the others are bound, so you may still play the part
 * that fits. It compares names: it cannot tell that two skeletons differ in their rest poses or units. */
static inline zpkg_result zpkg_pose_bind(const zpkg_pose *pose, const zpkg_animation *animation, int32_t *entities,
                                         size_t capacity);

/* Sets what the clip drives to its value at `time`, in seconds, and leaves the rest of the pose as it is.
 * `entities` is from zpkg_pose_bind. Set a channel's to -1 to leave it out, as for a clip of the upper body.
 * Fails with ZPKG_WRONG_SKELETON if they cannot be this pose's. */
static inline zpkg_result zpkg_pose_play(zpkg_pose *pose, const zpkg_animation *animation, const int32_t *entities,
                                         float time);

/* Makes a second pose in `memory`, to blend with. It is good while the first one is. Fails with ZPKG_BAD_BUFFER
 * unless `memory` is aligned to 4 bytes and holds zpkg_pose_size bytes. */
static inline zpkg_result zpkg_pose_copy(zpkg_pose *copy, const zpkg_pose *pose, void *memory, size_t capacity);
static inline size_t zpkg_pose_size(const zpkg_pose *pose);

/* Moves `pose` towards `other`, by an `amount` that is clamped to 0 to 1. Rotations turn the short way, by slerp.
 * Fails with ZPKG_WRONG_SKELETON for a pose of another scene. */
static inline zpkg_result zpkg_pose_blend(zpkg_pose *pose, const zpkg_pose *other, float amount);

/* ---- Draws ------------------------------------------------------------------------------------------ */

#ifndef ZPKG_MAX_NESTING
#define ZPKG_MAX_NESTING 128
#endif
#ifndef ZPKG_MAX_FLAT_ITEMS
#define ZPKG_MAX_FLAT_ITEMS (1u << 24) /* of each: models, entities, draws, joints and weights */
#endif

/* Your cache of views. Each call points at the view of an asset, which must outlive the zpkg_flat, or returns a
 * failure, which is passed on. To leave an asset out, such as one whose chunk is absent, give NULL and ZPKG_OK.
 * It is asked for one asset many times, and must answer alike throughout one call. */
typedef struct zpkg_loader {
    void *user;
    zpkg_result (*scene)(void *user, const zpkg_uuid *uuid, const zpkg_scene **scene);
    zpkg_result (*mesh)(void *user, const zpkg_uuid *uuid, const zpkg_mesh **mesh);
} zpkg_loader;

/* One primitive, in one place. */
typedef struct zpkg_draw {
    zpkg_matrix world; /* the identity if it is skinned */
    const zpkg_mesh *mesh;
    const zpkg_primitive *primitive;
    zpkg_uuid material; /* after overrides and looks; nil: use a default */
    int is_mirrored;    /* its front faces are clockwise, and its tangents' W changes sign */
    zpkg_span joints;   /* in the flat's `palette`, by the vertices' joint numbers; empty unless it is skinned */
    zpkg_span weights;  /* in the flat's `weights`, by the mesh's morph targets */
    uint32_t model;     /* in the flat's `models` */
    uint32_t entity;    /* in that model's scene */
    int32_t instance;   /* among the entity's instances, or -1 */
} zpkg_draw;

/* One placing of a scene. A scene that is placed twice is two models, each with a pose of its own. */
typedef struct zpkg_model {
    zpkg_pose pose;      /* `pose.scene` is its scene */
    zpkg_matrix *worlds; /* one for each entity, such as to place a light, or a sword in a hand */
    int32_t parent;      /* an earlier one of `models`, or -1 for the first, which is the scene that was flattened */
    uint32_t entity;     /* that of the parent which places it */
    zpkg_span draws;     /* in `draws`, without those of the models that it places */

    zpkg_span joints_;
    zpkg_uuid override_;
} zpkg_model;

/* A scene and all that it places, as arrays. One thread may change it at a time, but each model's pose is apart. */
typedef struct zpkg_flat {
    zpkg_matrix origin; /* where it stands in your world; at first the identity */
    zpkg_model *models;
    zpkg_draw *draws;     /* by model, entity, primitive and instance, so that instances can be drawn together */
    zpkg_matrix *palette; /* each joint's world matrix times its inverse bind matrix: upload it as one buffer */
    float *weights;       /* every model's `pose.weights` */
    uint32_t model_count, draw_count, palette_count, weight_count;
} zpkg_flat;

/* Flattens a scene at rest into `memory`, which must be aligned for a pointer and hold zpkg_flat_size bytes.
 * A hidden entity and all beneath it give no draw or model, and load nothing.
 * Fails with ZPKG_BAD_BUFFER, ZPKG_TOO_COMPLEX, or what the loader returns, and then `flat` is an empty one. */
static inline zpkg_result zpkg_flatten(zpkg_flat *flat, const zpkg_scene *scene, const zpkg_loader *loader,
                                       void *memory, size_t capacity);
static inline zpkg_result zpkg_flat_size(const zpkg_scene *scene, const zpkg_loader *loader, size_t *size);

/* Follows `origin` and the poses: writes each model's `worlds`, the palette, and each draw's `world` and winding. */
static inline void zpkg_flat_update(zpkg_flat *flat);

/* Gives a model's draws the materials of the look of that name in its `variants`, or with NULL their own again.
 * Fails with ZPKG_NOT_FOUND for no such look or model, and then changes nothing. */
static inline zpkg_result zpkg_flat_wear(zpkg_flat *flat, uint32_t model, const char *look);

/* ---- Collision -------------------------------------------------------------------------------------- */

/* A view of a collision. Every corner of a triangle is checked to name one of its shape's vertices. */
static inline zpkg_result zpkg_collision_view(zpkg_collision *collision, const void *payload, size_t size);

/* One collision, in one place. */
typedef struct zpkg_collider {
    zpkg_matrix world; /* it may scale or mirror, as the mesh's does */
    zpkg_uuid collision;
    uint32_t model;   /* in the flat's `models` */
    uint32_t entity;  /* in that model's scene */
    int32_t instance; /* among the entity's instances, or -1 */
} zpkg_collider;

/* Returns how many colliders there are, and writes the first `capacity` of them as of the last zpkg_flat_update.
 * Their number and order never change. A hidden entity's own collision is among them. It loads nothing. */
static inline size_t zpkg_flat_colliders(const zpkg_flat *flat, zpkg_collider *out, size_t capacity);

/* ---- Languages -------------------------------------------------------------------------------------- */

/* A `locale` is a player's, as any system spells it: "pt_BR", "pt-BR" or "pt_BR.UTF-8". It falls back by leaving out
 * its region, then its script, then its @modifier. A `rank` of 0 gives the best that there is, 1 the next, and so on.
 */

/* A view of "languages.zlang", which lists a release's languages and their chunks, installed or not. */
static inline zpkg_result zpkg_languages_view(zpkg_languages *languages, const void *payload, size_t size);

/* Returns NULL past the last. */
static inline const zpkg_language *zpkg_language_for(const zpkg_languages *languages, const char *locale,
                                                     unsigned rank);

/* As zpkg_mount_find, for a path such as "voices/{locale}/hello.ogg". It fails with ZPKG_NOT_FOUND past the last, and
 * with ZPKG_BAD_BUFFER if the path would be over 1023 bytes. */
static inline zpkg_result zpkg_mount_find_localized(const zpkg_mount *mount, const char *path, const char *locale,
                                                    unsigned rank, zpkg_entry *entry);

/* A catalogue of messages in UTF-8. */
typedef struct zpkg_strings {
    const struct zpkg_strings *fallback; /* at first NULL; set it to the one to ask next, such as pt's for pt_BR's */

    const char *data_, *rule_;
    const uint8_t *keys_, *texts_;
    uint32_t count_;
} zpkg_strings;

/* A view of one, which needs no alignment. A `size` that is too small may also give ZPKG_DAMAGED. */
static inline zpkg_result zpkg_strings_view(zpkg_strings *strings, const void *payload, size_t size);

/* The translation, which points into a payload, or `message` itself if there is none. `strings` and `context` may be
 * NULL. */
static inline const char *zpkg_translate(const zpkg_strings *strings, const char *context, const char *message);

/* The same, in the plural form that each catalogue's own rule gives `n`. With none, it is `plural` unless `n` is 1. */
static inline const char *zpkg_translate_plural(const zpkg_strings *strings, const char *context, const char *message,
                                                const char *plural, uint64_t n);

/* ---- Fonts ------------------------------------------------------------------------------------------ */

/* A view of a baked font. One that was cooked with font = "subset" is a ZPKG_TYPEFACE: give its bytes to FreeType. */
static inline zpkg_result zpkg_font_view(zpkg_font *font, const void *payload, size_t size);

/* By its code point. Returns NULL if there is none, for which `font->glyphs[0]` is the one to draw. */
static inline const zpkg_glyph *zpkg_font_glyph(const zpkg_font *font, uint32_t character);

/* The texels to add to the advance of `first` where `second` follows it. */
static inline float zpkg_font_kerning(const zpkg_font *font, uint32_t first, uint32_t second);

/* Lays `length` bytes of UTF-8 out from left to right, with kerning, at `size` pixels to an em.
 * Its quads are in pixels from the start of its baseline.
 * Returns how many quads there are, which is at most `length`, and writes the first `capacity` of them. So to measure a
 * line, give no room. `advance` may be NULL, and gets how far the whole line moves the pen.
 * A space gives no quad. A control character, such as a line end or a tab, is passed over. A missing character is
 * drawn as `font->glyphs[0]`, and bytes that are not UTF-8 are taken for U+FFFD. */
static inline size_t zpkg_font_line(const zpkg_font *font, const char *text, size_t length, float size, zpkg_quad *out,
                                    size_t capacity, float *advance);

/* The bodies, each of which builds on those before it. */
/* clang-format off */
#include "zpkg/common.h"
#include "zpkg/open.h"
#include "zpkg/names.h"
#include "zpkg/entries.h"
#include "zpkg/search.h"
#include "zpkg/mount.h"
#include "zpkg/find.h"
#include "zpkg/regions.h"
#include "zpkg/zstandard.h"
#include "zpkg/filters.h"
#include "zpkg/difference.h"
#include "zpkg/decode.h"
#include "zpkg/read.h"
#include "zpkg/frame.h"
#include "zpkg/checks.h"
#include "zpkg/texture.h"
#include "zpkg/frame_times.h"
#include "zpkg/sprites.h"
#include "zpkg/material.h"
#include "zpkg/mesh.h"
#include "zpkg/views.h"
#include "zpkg/playing.h"
#include "zpkg/packed_clip.h"
#include "zpkg/root_motion.h"
#include "zpkg/poses.h"
#include "zpkg/placing.h"
#include "zpkg/looks.h"
#include "zpkg/flatten.h"
#include "zpkg/collision.h"
#include "zpkg/locales.h"
#include "zpkg/plurals.h"
#include "zpkg/catalogue.h"
#include "zpkg/font.h"

#endif /* ZPKG_H */
