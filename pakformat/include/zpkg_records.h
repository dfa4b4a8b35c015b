/* zpkg_records.h: the records in payloads, and the views that point at them. Include zpkg.h for it.
 * Generated from pakformat/schema by `python -m codegen`. Do not edit.
 *
 * Each struct is used in place, as an element of one of a view's arrays, and never changes. A field that is added
 * later has a function instead, which gives its default in a payload that is older than it.
 * A field that holds an enum may hold a later release's value, at or past its _COUNT. Skip such a record.
 * Space is glTF's: right-handed, with Y up. `extras` is JSON.
 */
/* clang-format off */
#ifndef ZPKG_RECORDS_H
#define ZPKG_RECORDS_H

#include <stdint.h>

#define ZPKG_ASSERT_SIZE_(type, size) typedef char type##_has_its_size_[sizeof(type) == (size) ? 1 : -1]

/* Its bytes are in the order of its text. Nil, which is all zeros, means none. */
typedef struct zpkg_uuid { uint8_t bytes[16]; } zpkg_uuid;

/* A run of elements in one of a view's arrays. For text, `view.text + span.first` ends in a NUL. */
typedef struct zpkg_span { uint32_t first, count; } zpkg_span;

typedef struct zpkg_tails_ { const uint8_t *data; uint32_t size; } zpkg_tails_;

typedef enum zpkg_kind {
    ZPKG_FILE, ZPKG_TEXTURE, ZPKG_MESH, ZPKG_MATERIAL, ZPKG_SCENE, ZPKG_ANIMATION, ZPKG_SHADER, ZPKG_SOUND, ZPKG_ATLAS,
    ZPKG_REFLECTION, ZPKG_COLLISION, ZPKG_STRINGS, ZPKG_LANGUAGES, ZPKG_FONT, ZPKG_TYPEFACE
} zpkg_kind;
#define ZPKG_KIND_COUNT 15

/* ---- Animation ----------------------------------------------------------------------------------------- */

/* A clip. */
typedef struct zpkg_animation_info {
    zpkg_span name;   /* text */
    zpkg_span extras; /* text */
    float duration;   /* in seconds */
} zpkg_animation_info;
ZPKG_ASSERT_SIZE_(zpkg_animation_info, 20);

typedef enum zpkg_channel_path {
    ZPKG_PATH_TRANSLATION, ZPKG_PATH_ROTATION, ZPKG_PATH_SCALE, ZPKG_PATH_WEIGHTS
} zpkg_channel_path;
#define ZPKG_CHANNEL_PATH_COUNT 4

typedef enum zpkg_interpolation {
    ZPKG_STEP, ZPKG_LINEAR, ZPKG_CUBIC_SPLINE
} zpkg_interpolation;
#define ZPKG_INTERPOLATION_COUNT 3

/* The keyframes of one property of one node, with glTF's meaning. */
typedef struct zpkg_channel {
    zpkg_span node_name;    /* text */
    uint32_t node;
    uint32_t path;          /* zpkg_channel_path */
    uint32_t interpolation; /* zpkg_interpolation */
    uint32_t width;         /* floats a value */
    zpkg_span times;        /* in `floats`; in seconds */
    zpkg_span values;       /* in `floats`; one a keyframe; for a cubic spline: in-tangent, value, out-tangent */
} zpkg_channel;
ZPKG_ASSERT_SIZE_(zpkg_channel, 40);

/* Minimum then maximum, as a mesh's bounds are. A joint that moves no vertex has min > max. */
typedef struct zpkg_box {
    float min[3], max[3];
} zpkg_box;
ZPKG_ASSERT_SIZE_(zpkg_box, 24);

/* A moment that the game acts on, such as a footstep. They are in order of time. */
typedef struct zpkg_event {
    float time;     /* in seconds */
    zpkg_span name; /* text */
} zpkg_event;
ZPKG_ASSERT_SIZE_(zpkg_event, 12);

/* Where root motion has the model: turned about Y, and then moved. Keys are joined by lerp and slerp. */
typedef struct zpkg_root_key {
    float time; /* in seconds */
    float x;
    float z;
    float sine; /* with the next, of half the turn: a quaternion's y and w */
    float cosine;
} zpkg_root_key;
ZPKG_ASSERT_SIZE_(zpkg_root_key, 20);

/* A view: it points into a payload. */
typedef struct zpkg_animation {
    const char *text;       /* UTF-8, each string with its NUL */
    uint32_t text_size;
    const zpkg_animation_info *info;
    const zpkg_channel *channels;
    uint32_t channel_count;
    const float *floats;    /* times and values, which channels may share */
    const zpkg_box *bounds; /* NULL, or one; its own scene, at every moment */
    uint32_t bounds_count;
    const uint8_t *loop;    /* NULL, or one; non-zero if it is meant to repeat */
    uint32_t loop_count;
    const zpkg_event *events;
    uint32_t event_count;
    const zpkg_root_key *root_motion;
    uint32_t root_key_count;
} zpkg_animation;

/* ---- Packed clip --------------------------------------------------------------------------------------- */

/* A clip that was cooked with a tolerance. */
typedef struct zpkg_packed_clip_info {
    zpkg_animation_info clip; /* text */
    uint32_t channel_count;
    uint32_t time_count;
    uint32_t float_count;     /* in all channels' times and values, once they are unpacked */
} zpkg_packed_clip_info;
ZPKG_ASSERT_SIZE_(zpkg_packed_clip_info, 32);

/* A view: it points into a payload. */
typedef struct zpkg_packed_clip {
    const char *text;       /* UTF-8, each string with its NUL */
    uint32_t text_size;
    const zpkg_packed_clip_info *info;
    const uint8_t *heads;   /* numbers: each channel's head */
    uint32_t head_size;
    const uint8_t *keys;    /* numbers: the times, then each channel's keys */
    uint32_t key_size;
    const zpkg_box *bounds; /* NULL, or one; its own scene, at every moment */
    uint32_t bounds_count;
    const uint8_t *loop;    /* NULL, or one; non-zero if it is meant to repeat */
    uint32_t loop_count;
    const zpkg_event *events;
    uint32_t event_count;
    const zpkg_root_key *root_motion;
    uint32_t root_key_count;
} zpkg_packed_clip;

/* ---- Atlas --------------------------------------------------------------------------------------------- */

/* A table of sprites. Its pages are its dependencies. */
typedef struct zpkg_atlas_info {
    uint32_t padding; /* texels of repeated edge on each side of a rectangle */
} zpkg_atlas_info;
ZPKG_ASSERT_SIZE_(zpkg_atlas_info, 4);

/* A texture that holds sprites. */
typedef struct zpkg_page {
    zpkg_uuid texture;
    uint32_t width;
    uint32_t height;
} zpkg_page;
ZPKG_ASSERT_SIZE_(zpkg_page, 24);

/* In texels, from the top left. Sprites are in the order of their names' bytes, with ASCII lowered. */
typedef struct zpkg_sprite {
    zpkg_span name;      /* text; its source path; a file's later frames add #1, #2 and so on */
    uint32_t page;       /* in `pages` */
    uint16_t x;          /* with the next three, its rectangle on the page */
    uint16_t y;
    uint16_t width;      /* a wholly clear sprite keeps one texel */
    uint16_t height;
    uint16_t offset_x;   /* with the next, the rectangle's place in the untrimmed picture */
    uint16_t offset_y;
    uint16_t full_width; /* with the next, the untrimmed picture's size */
    uint16_t full_height;
} zpkg_sprite;
ZPKG_ASSERT_SIZE_(zpkg_sprite, 28);

/* An animation. */
typedef struct zpkg_sequence {
    zpkg_span name;     /* text; the path of its files without their number and extension, or the whole path of its one file */
    uint32_t stem_size; /* how many bytes of its name come before an extension */
    uint32_t plays;     /* how many times; 0 is for ever */
    zpkg_span frames;   /* in `frames` */
} zpkg_sequence;
ZPKG_ASSERT_SIZE_(zpkg_sequence, 24);

/* One picture of a sequence. */
typedef struct zpkg_frame {
    uint32_t sprite; /* in `sprites` */
    float duration;  /* in seconds, above 0 */
} zpkg_frame;
ZPKG_ASSERT_SIZE_(zpkg_frame, 8);

/* A corner of a texel of the untrimmed picture. */
typedef struct zpkg_outline_point {
    uint16_t x;
    uint16_t y;
} zpkg_outline_point;
ZPKG_ASSERT_SIZE_(zpkg_outline_point, 4);

/* A view: it points into a payload. */
typedef struct zpkg_atlas {
    const char *text; /* UTF-8, each string with its NUL */
    uint32_t text_size;
    const zpkg_atlas_info *info;
    const zpkg_page *pages;
    uint32_t page_count;
    const zpkg_sprite *sprites;
    uint32_t sprite_count;
    zpkg_tails_ sprites_tails_;
    const zpkg_sequence *sequences;
    uint32_t sequence_count;
    const zpkg_frame *frames;
    const zpkg_outline_point *points;
} zpkg_atlas;

/* in the untrimmed picture */
static inline const float *zpkg_sprite_pivot(const zpkg_atlas *view, const zpkg_sprite *record);

/* for nine slices: left, top, right and bottom; a sprite that has any is not trimmed */
static inline const uint16_t *zpkg_sprite_borders(const zpkg_atlas *view, const zpkg_sprite *record);

/* in `points`; none, or a clockwise polygon; one point if no texel is solid enough */
static inline zpkg_span zpkg_sprite_outline(const zpkg_atlas *view, const zpkg_sprite *record);

/* ---- Collision ----------------------------------------------------------------------------------------- */

/* Shapes that move as one. */
typedef struct zpkg_collision_info {
    float min[3], max[3]; /* of all its shapes */
} zpkg_collision_info;
ZPKG_ASSERT_SIZE_(zpkg_collision_info, 24);

typedef enum zpkg_shape_type {
    ZPKG_SHAPE_BOX, ZPKG_SHAPE_SPHERE, ZPKG_SHAPE_CAPSULE, ZPKG_SHAPE_HULL, ZPKG_SHAPE_MESH
} zpkg_shape_type;
#define ZPKG_SHAPE_TYPE_COUNT 5

/* A hull is convex and has volume. What a type has no use for is zero, empty, or no rotation. */
typedef struct zpkg_shape {
    uint32_t type;         /* zpkg_shape_type */
    float center[3];       /* of a box, sphere or capsule */
    float rotation[4];     /* x, y, z, w; of a box or capsule, about its centre */
    float half_extents[3]; /* of a box */
    float radius;          /* of a sphere or capsule */
    float half_height;     /* of a capsule without its caps, along its own Y */
    zpkg_span vertices;    /* in `vertices`; of a hull or mesh */
    zpkg_span triangles;   /* in `triangles`; of a mesh, or a hull's faces */
} zpkg_shape;
ZPKG_ASSERT_SIZE_(zpkg_shape, 68);

/* No two of a shape's are alike. */
typedef struct zpkg_point {
    float position[3];
} zpkg_point;
ZPKG_ASSERT_SIZE_(zpkg_point, 12);

/* It has an area, and is counter-clockwise from outside. */
typedef struct zpkg_triangle {
    uint32_t corners[3]; /* counted from its shape's first vertex */
} zpkg_triangle;
ZPKG_ASSERT_SIZE_(zpkg_triangle, 12);

/* A view: it points into a payload. */
typedef struct zpkg_collision {
    const char *text; /* UTF-8, each string with its NUL */
    uint32_t text_size;
    const zpkg_collision_info *info;
    const zpkg_shape *shapes;
    uint32_t shape_count;
    const zpkg_point *vertices;
    const zpkg_triangle *triangles;
} zpkg_collision;

/* ---- Font ---------------------------------------------------------------------------------------------- */

typedef enum zpkg_font_mode {
    ZPKG_FONT_BITMAP, ZPKG_FONT_SDF
} zpkg_font_mode;
#define ZPKG_FONT_MODE_COUNT 2

/* Glyphs at one size, with measures in texels. Its pages are its dependencies. */
typedef struct zpkg_font_info {
    uint32_t mode;     /* zpkg_font_mode */
    uint32_t size;     /* of an em */
    uint32_t spread;   /* a texel of v out of 255 is (v - 128) / 128 times this far inside its glyph; 0 for a bitmap */
    float ascent;      /* above the baseline */
    float descent;     /* below it */
    float line_height; /* from one baseline to the next */
} zpkg_font_info;
ZPKG_ASSERT_SIZE_(zpkg_font_info, 24);

/* A texture that holds glyphs in its red channel. */
typedef struct zpkg_font_page {
    zpkg_uuid texture;
    uint32_t width;
    uint32_t height;
} zpkg_font_page;
ZPKG_ASSERT_SIZE_(zpkg_font_page, 24);

/* In texels, with Y down. They are in the order of their characters. */
typedef struct zpkg_glyph {
    uint32_t character; /* its code point; the first glyph has 0, and stands in for any that is missing */
    uint32_t page;      /* in `pages` */
    uint16_t x;         /* with the next three, its rectangle on the page, which is empty for a space */
    uint16_t y;
    uint16_t width;
    uint16_t height;
    float left;         /* with the next, the rectangle's top left corner, from the pen on the baseline */
    float top;
    float advance;      /* how far it moves the pen */
} zpkg_glyph;
ZPKG_ASSERT_SIZE_(zpkg_glyph, 28);

/* They are in the order of `first`, and then of `second`. */
typedef struct zpkg_kerning {
    uint32_t first; /* with the next, the code points of two neighbours */
    uint32_t second;
    float amount;   /* texels to add to the first's advance */
} zpkg_kerning;
ZPKG_ASSERT_SIZE_(zpkg_kerning, 12);

/* A view: it points into a payload. */
typedef struct zpkg_font {
    const char *text; /* UTF-8, each string with its NUL */
    uint32_t text_size;
    const zpkg_font_info *info;
    const zpkg_font_page *pages;
    uint32_t page_count;
    const zpkg_glyph *glyphs;
    uint32_t glyph_count;
    const zpkg_kerning *kernings;
    uint32_t kerning_count;
} zpkg_font;

/* ---- Languages ----------------------------------------------------------------------------------------- */

/* A release's languages. */
typedef struct zpkg_languages_info {
    uint32_t zero_; /* as C has no empty struct */
} zpkg_languages_info;
ZPKG_ASSERT_SIZE_(zpkg_languages_info, 4);

/* They are in the order of their locales' bytes. */
typedef struct zpkg_language {
    zpkg_span locale; /* text; such as pt_BR, zh_Hant or sr@latin */
    zpkg_span chunks; /* in `chunks`; none if all that it has is in the base */
} zpkg_language;
ZPKG_ASSERT_SIZE_(zpkg_language, 16);

/* A chunk that holds some of a language's assets. */
typedef struct zpkg_language_chunk {
    zpkg_span name; /* text */
} zpkg_language_chunk;
ZPKG_ASSERT_SIZE_(zpkg_language_chunk, 8);

/* A view: it points into a payload. */
typedef struct zpkg_languages {
    const char *text; /* UTF-8, each string with its NUL */
    uint32_t text_size;
    const zpkg_languages_info *info;
    const zpkg_language *languages;
    uint32_t language_count;
    const zpkg_language_chunk *chunks;
} zpkg_languages;

/* ---- Material ------------------------------------------------------------------------------------------ */

typedef enum zpkg_alpha_mode {
    ZPKG_MODE_OPAQUE, ZPKG_MODE_MASK, ZPKG_MODE_BLEND
} zpkg_alpha_mode;
#define ZPKG_ALPHA_MODE_COUNT 3

typedef enum zpkg_material_flag { ZPKG_DOUBLE_SIDED = 1, ZPKG_UNLIT = 2 } zpkg_material_flag;

/* glTF's metallic-roughness model. Colours are linear. */
typedef struct zpkg_material_info {
    zpkg_span name;       /* text */
    zpkg_span extensions; /* text; a glTF's extensions; a texture's index is a place in `textures` */
    zpkg_span extras;     /* text */
    float base_color[4];
    float emissive[3];
    float emissive_strength;
    float metallic;
    float roughness;
    float ior;
    float transmission;
    float alpha_cutoff;
    uint32_t alpha_mode;  /* zpkg_alpha_mode */
    uint32_t flags;       /* 1 is ZPKG_DOUBLE_SIDED; 2 is ZPKG_UNLIT */
} zpkg_material_info;
ZPKG_ASSERT_SIZE_(zpkg_material_info, 84);

typedef enum zpkg_slot {
    ZPKG_SLOT_OTHER, ZPKG_SLOT_BASE_COLOR, ZPKG_SLOT_METALLIC_ROUGHNESS, ZPKG_SLOT_NORMAL, ZPKG_SLOT_OCCLUSION,
    ZPKG_SLOT_EMISSIVE, ZPKG_SLOT_TRANSMISSION, ZPKG_SLOT_OPACITY, ZPKG_SLOT_ROUGHNESS, ZPKG_SLOT_METALLIC,
    ZPKG_SLOT_SPECULAR, ZPKG_SLOT_HEIGHT, ZPKG_SLOT_ANISOTROPY, ZPKG_SLOT_CLEARCOAT, ZPKG_SLOT_CLEARCOAT_ROUGHNESS,
    ZPKG_SLOT_CLEARCOAT_NORMAL, ZPKG_SLOT_IRIDESCENCE, ZPKG_SLOT_IRIDESCENCE_THICKNESS, ZPKG_SLOT_SHEEN_COLOR,
    ZPKG_SLOT_SHEEN_ROUGHNESS, ZPKG_SLOT_SPECULAR_STRENGTH, ZPKG_SLOT_SPECULAR_COLOR, ZPKG_SLOT_THICKNESS
} zpkg_slot;
#define ZPKG_SLOT_COUNT 23

/* A texture, and how to sample it. Those that `extensions` names come before any of a later slot. */
typedef struct zpkg_binding {
    zpkg_uuid texture;
    zpkg_span slot_name;                        /* text; it tells apart those of ZPKG_SLOT_OTHER */
    uint32_t slot;                              /* zpkg_slot */
    uint32_t uv_set;
    uint8_t mag_filter;                         /* VkFilter */
    uint8_t min_filter;                         /* VkFilter */
    uint8_t mip_filter : 1, top_level_only : 1; /* VkSamplerMipmapMode; for top_level_only, set maxLod to 0.25 */
    uint8_t wrap_u;                             /* VkSamplerAddressMode */
    uint8_t wrap_v;                             /* VkSamplerAddressMode */
    uint8_t zero_37_[3];
    float offset[2];                            /* with the next two, as in KHR_texture_transform */
    float scale[2];
    float rotation;                             /* in radians */
    float strength;                             /* glTF's scale of a normal map, or strength of occlusion */
} zpkg_binding;
ZPKG_ASSERT_SIZE_(zpkg_binding, 64);

/* An asset that gameplay needs. Those of the whole come first, and then each entity's in turn. */
typedef struct zpkg_reference {
    zpkg_uuid target;
    zpkg_span name; /* text; empty for one that was only listed */
    int32_t entity; /* in `entities`, or -1; its owner, if not the scene or material itself */
} zpkg_reference;
ZPKG_ASSERT_SIZE_(zpkg_reference, 28);

/* A shader that draws the material. */
typedef struct zpkg_named_shader {
    zpkg_uuid shader;
    zpkg_span name; /* text; the game's own, such as "fragment"; empty if the material names just a shader */
} zpkg_named_shader;
ZPKG_ASSERT_SIZE_(zpkg_named_shader, 24);

typedef enum zpkg_parameter_type {
    ZPKG_PARAMETER_BOOL, ZPKG_PARAMETER_INT, ZPKG_PARAMETER_FLOAT, ZPKG_PARAMETER_COLOR, ZPKG_PARAMETER_TEXTURE
} zpkg_parameter_type;
#define ZPKG_PARAMETER_TYPE_COUNT 5

/* A value of the game's own. Its type says which one of the last three fields holds it. */
typedef struct zpkg_parameter {
    zpkg_span name;  /* text */
    uint32_t type;   /* zpkg_parameter_type */
    uint32_t width;  /* how many numbers it has */
    float floats[4]; /* a colour is four, and linear */
    int32_t ints[4]; /* a bool is 0 or 1 */
    int32_t binding; /* in `textures`, or -1 */
} zpkg_parameter;
ZPKG_ASSERT_SIZE_(zpkg_parameter, 52);

/* A view: it points into a payload. */
typedef struct zpkg_material {
    const char *text; /* UTF-8, each string with its NUL */
    uint32_t text_size;
    const zpkg_material_info *info;
    zpkg_tails_ info_tails_;
    const zpkg_binding *textures;
    uint32_t texture_count;
    const zpkg_reference *references;
    uint32_t reference_count;
    const zpkg_named_shader *shaders;
    uint32_t shader_count;
    const zpkg_parameter *parameters;
    uint32_t parameter_count;
} zpkg_material;

/* KHR_materials_anisotropy */
static inline float zpkg_material_info_anisotropy_strength(const zpkg_material *view, const zpkg_material_info *record);

/* in radians, from the tangent towards the bitangent */
static inline float zpkg_material_info_anisotropy_rotation(const zpkg_material *view, const zpkg_material_info *record);

/* KHR_materials_clearcoat */
static inline float zpkg_material_info_clearcoat(const zpkg_material *view, const zpkg_material_info *record);

/* clearcoat_roughness */
static inline float zpkg_material_info_clearcoat_roughness(const zpkg_material *view, const zpkg_material_info *record);

/* KHR_materials_dispersion: 20 over the Abbe number */
static inline float zpkg_material_info_dispersion(const zpkg_material *view, const zpkg_material_info *record);

/* KHR_materials_iridescence */
static inline float zpkg_material_info_iridescence(const zpkg_material *view, const zpkg_material_info *record);

/* iridescence_ior */
static inline float zpkg_material_info_iridescence_ior(const zpkg_material *view, const zpkg_material_info *record);

/* in nanometres */
static inline float zpkg_material_info_iridescence_thickness_min(const zpkg_material *view, const zpkg_material_info *record);

/* in nanometres; the film's, if it has no map */
static inline float zpkg_material_info_iridescence_thickness_max(const zpkg_material *view, const zpkg_material_info *record);

/* KHR_materials_sheen */
static inline const float *zpkg_material_info_sheen_color(const zpkg_material *view, const zpkg_material_info *record);

/* sheen_roughness */
static inline float zpkg_material_info_sheen_roughness(const zpkg_material *view, const zpkg_material_info *record);

/* KHR_materials_specular */
static inline float zpkg_material_info_specular_strength(const zpkg_material *view, const zpkg_material_info *record);

/* specular_color */
static inline const float *zpkg_material_info_specular_color(const zpkg_material *view, const zpkg_material_info *record);

/* KHR_materials_volume: in the mesh's space; 0 is a thin wall */
static inline float zpkg_material_info_thickness(const zpkg_material *view, const zpkg_material_info *record);

/* in world space; infinite if nothing is absorbed */
static inline float zpkg_material_info_attenuation_distance(const zpkg_material *view, const zpkg_material_info *record);

/* what white light becomes over that distance */
static inline const float *zpkg_material_info_attenuation_color(const zpkg_material *view, const zpkg_material_info *record);

/* ---- Mesh ---------------------------------------------------------------------------------------------- */

typedef enum zpkg_codec {
    ZPKG_CODEC_NONE, ZPKG_CODEC_MESHOPT
} zpkg_codec;
#define ZPKG_CODEC_COUNT 2

/* Geometry that is drawn together. */
typedef struct zpkg_mesh_info {
    zpkg_span extras; /* text */
    uint32_t codec;   /* zpkg_codec */
    float min[3], max[3];
} zpkg_mesh_info;
ZPKG_ASSERT_SIZE_(zpkg_mesh_info, 36);

/* One draw. */
typedef struct zpkg_primitive {
    uint32_t topology;     /* VkPrimitiveTopology */
    int32_t material_slot; /* in the entity's materials, if they reach; -1: none */
    uint32_t vertex_count;
    uint32_t index_size;   /* 2 or 4 bytes */
    zpkg_span attributes;  /* in `attributes` */
    zpkg_span lods;        /* in `lods`; the first is the full mesh */
    zpkg_span extras;      /* text */
    float min[3], max[3];
} zpkg_primitive;
ZPKG_ASSERT_SIZE_(zpkg_primitive, 64);

typedef enum zpkg_semantic {
    ZPKG_POSITION, ZPKG_NORMAL, ZPKG_TANGENT, ZPKG_UV0, ZPKG_UV1, ZPKG_COLOR, ZPKG_JOINTS, ZPKG_WEIGHTS
} zpkg_semantic;
#define ZPKG_SEMANTIC_COUNT 8

/* One value for each vertex of a primitive. A shader's value is what it fetches * scale + offset. */
typedef struct zpkg_attribute {
    uint32_t semantic;   /* zpkg_semantic; plus 65536 times any further set */
    int32_t target;      /* in `targets`, or -1; the morph target that it displaces */
    uint32_t vk_format;
    uint32_t stride;
    uint32_t octahedral; /* under the codec: whether meshopt_decodeFilterOct follows */
    zpkg_span data;      /* in `data`; its buffer */
    float offset[3];
    float scale[3];
} zpkg_attribute;
ZPKG_ASSERT_SIZE_(zpkg_attribute, 52);

/* A level of detail: indices of its primitive's vertices. There are none if that level does not draw it. */
typedef struct zpkg_lod {
    uint32_t index_count;
    zpkg_span data; /* in `data` */
    float error;    /* in the mesh's own units */
} zpkg_lod;
ZPKG_ASSERT_SIZE_(zpkg_lod, 16);

/* Its attributes hold displacements. */
typedef struct zpkg_morph_target {
    zpkg_span name; /* text */
    float weight;   /* where the entity gives none */
} zpkg_morph_target;
ZPKG_ASSERT_SIZE_(zpkg_morph_target, 12);

/* A LOD's triangles as clusters, each of which follows the last. The codec leaves them alone. */
typedef struct zpkg_lod_meshlets {
    zpkg_span meshlets; /* in `meshlets` */
    zpkg_span vertices; /* in `meshlet_vertices` */
    zpkg_span corners;  /* in `meshlet_corners` */
} zpkg_lod_meshlets;
ZPKG_ASSERT_SIZE_(zpkg_lod_meshlets, 24);

/* A cluster, laid out for std430. Cull it if dot(normalize(cone_apex - camera), cone_axis) >= cone_cutoff. */
typedef struct zpkg_meshlet {
    zpkg_span vertices;    /* from the start of its LOD's vertices */
    uint32_t first_corner; /* from the start of its LOD's corners, and a multiple of 4 */
    uint32_t triangle_count;
    float center[3];       /* of the mesh at rest, after `scale` and `offset` */
    float radius;
    float cone_axis[3];
    float cone_cutoff;
    float cone_apex[3];
    uint32_t zero_;
} zpkg_meshlet;
ZPKG_ASSERT_SIZE_(zpkg_meshlet, 64);

/* A view: it points into a payload. */
typedef struct zpkg_mesh {
    const char *text;                      /* UTF-8, each string with its NUL */
    uint32_t text_size;
    const zpkg_mesh_info *info;
    const zpkg_primitive *primitives;
    uint32_t primitive_count;
    const zpkg_attribute *attributes;
    uint32_t attribute_count;
    zpkg_tails_ attributes_tails_;
    const zpkg_lod *lods;
    uint32_t lod_count;
    const zpkg_morph_target *targets;
    uint32_t target_count;
    const uint8_t *data;                   /* every buffer */
    uint32_t data_size;
    const zpkg_lod_meshlets *lod_meshlets; /* NULL, or one for each of `lods` */
    uint32_t lod_meshlets_count;
    const zpkg_meshlet *meshlets;
    uint32_t meshlet_count;
    const uint32_t *meshlet_vertices;      /* numbers of the primitive's vertices */
    uint32_t meshlet_vertex_count;
    const uint8_t *meshlet_corners;        /* three a triangle, each a place among its meshlet's vertices */
    uint32_t meshlet_corner_count;
} zpkg_mesh;

/* A primitive's attributes that have one number share an interleaved buffer. With -1, it has its own. */
static inline int32_t zpkg_attribute_buffer(const zpkg_mesh *view, const zpkg_attribute *record);

/* Where its bytes start, within each `stride` of its buffer. */
static inline uint32_t zpkg_attribute_buffer_offset(const zpkg_mesh *view, const zpkg_attribute *record);

/* ---- Reflection ---------------------------------------------------------------------------------------- */

/* A VkPushConstantRange, and what is in it. */
typedef struct zpkg_push_constants {
    zpkg_span name;    /* text */
    uint32_t offset;
    uint32_t size;     /* 0 if the shader has none */
    zpkg_span members; /* in `members` */
} zpkg_push_constants;
ZPKG_ASSERT_SIZE_(zpkg_push_constants, 24);

/* One entry point of a shader. */
typedef struct zpkg_reflection_info {
    zpkg_span entry;            /* text; the function, for pName */
    uint32_t stage;             /* VkShaderStageFlagBits */
    uint32_t workgroup_size[3]; /* zeros for a stage that has none */
    int32_t workgroup_ids[3];   /* the constant that sets each side, or -1 */
    zpkg_push_constants push_constants;
} zpkg_reflection_info;
ZPKG_ASSERT_SIZE_(zpkg_reflection_info, 60);

/* A resource that the shader binds. They are in order of set and binding. */
typedef struct zpkg_descriptor {
    zpkg_span name;    /* text */
    uint32_t set;
    uint32_t binding;
    uint32_t type;     /* VkDescriptorType */
    uint32_t count;    /* 0 for an array of no fixed length */
    uint32_t size;     /* a buffer's, less any array of no fixed length */
    zpkg_span members; /* in `members` */
} zpkg_descriptor;
ZPKG_ASSERT_SIZE_(zpkg_descriptor, 36);

/* A field of a buffer, or of the push constants. */
typedef struct zpkg_member {
    zpkg_span name;  /* text */
    uint32_t offset;
    uint32_t size;   /* 0 for an array of no fixed length */
    uint32_t stride; /* an array's, or else 0 */
} zpkg_member;
ZPKG_ASSERT_SIZE_(zpkg_member, 20);

typedef enum zpkg_constant_type {
    ZPKG_CONSTANT_BOOL, ZPKG_CONSTANT_INT, ZPKG_CONSTANT_UINT, ZPKG_CONSTANT_FLOAT
} zpkg_constant_type;
#define ZPKG_CONSTANT_TYPE_COUNT 4

/* A specialisation constant. They are in order of id. */
typedef struct zpkg_constant {
    zpkg_span name;   /* text */
    uint32_t id;
    uint32_t type;    /* zpkg_constant_type */
    uint32_t size;    /* a bool takes 4 bytes */
    uint8_t value[8]; /* Its default is the first `size` bytes. */
} zpkg_constant;
ZPKG_ASSERT_SIZE_(zpkg_constant, 28);

/* They are in order of location. */
typedef struct zpkg_vertex_input {
    zpkg_span name; /* text */
    uint32_t location;
    uint32_t vk_format;
} zpkg_vertex_input;
ZPKG_ASSERT_SIZE_(zpkg_vertex_input, 16);

/* A view: it points into a payload. */
typedef struct zpkg_reflection {
    const char *text; /* UTF-8, each string with its NUL */
    uint32_t text_size;
    const zpkg_reflection_info *info;
    const zpkg_descriptor *descriptors;
    uint32_t descriptor_count;
    const zpkg_member *members;
    const zpkg_constant *constants;
    uint32_t constant_count;
    const zpkg_vertex_input *inputs;
    uint32_t input_count;
} zpkg_reflection;

/* ---- Scene --------------------------------------------------------------------------------------------- */

/* Scales, then rotates, then translates. */
typedef struct zpkg_transform {
    float translation[3];
    float rotation[4]; /* x, y, z, w */
    float scale[3];
} zpkg_transform;
ZPKG_ASSERT_SIZE_(zpkg_transform, 40);

/* A model's node tree, or a level. */
typedef struct zpkg_scene_info {
    zpkg_span name;        /* text */
    zpkg_span extras;      /* text */
    zpkg_span animations;  /* in `uuids` */
    zpkg_uuid environment; /* or nil; a texture of the sky */
} zpkg_scene_info;
ZPKG_ASSERT_SIZE_(zpkg_scene_info, 40);

/* A node, placed in its parent's space. A skinned mesh is placed by its joints alone, as in glTF. */
typedef struct zpkg_entity {
    zpkg_span name;      /* text */
    zpkg_span extras;    /* text */
    int32_t parent;      /* an earlier one of `entities`, or -1 */
    uint32_t node;       /* what animation channels call it */
    zpkg_transform transform;
    zpkg_uuid uuid;      /* or nil; its own */
    zpkg_uuid mesh;      /* or nil */
    zpkg_uuid scene;     /* or nil; a whole model, placed beneath this entity */
    zpkg_uuid material;  /* or nil; overrides `materials`, variants, and the materials of `scene` */
    int32_t primitive;   /* the one primitive of `mesh` to draw; -1: all */
    int32_t skin;        /* in `skins`, or -1 */
    int32_t camera;      /* in `cameras`, or -1 */
    int32_t light;       /* in `lights`, or -1 */
    zpkg_span materials; /* in `uuids`; by the mesh's material slots */
    zpkg_span weights;   /* in `floats`; of the mesh's morph targets */
    zpkg_span instances; /* in `instances`; copies of the mesh */
} zpkg_entity;
ZPKG_ASSERT_SIZE_(zpkg_entity, 168);

/* The joints that deform a mesh. */
typedef struct zpkg_skin {
    zpkg_span name;   /* text */
    zpkg_span extras; /* text */
    zpkg_span joints; /* in `joints` */
    int32_t skeleton; /* in `entities`, or -1; the joints' common root */
} zpkg_skin;
ZPKG_ASSERT_SIZE_(zpkg_skin, 28);

/* What a vertex's joint number stands for. */
typedef struct zpkg_joint {
    uint32_t entity;        /* in `entities` */
    float inverse_bind[16]; /* column-major */
} zpkg_joint;
ZPKG_ASSERT_SIZE_(zpkg_joint, 68);

typedef enum zpkg_projection {
    ZPKG_PERSPECTIVE, ZPKG_ORTHOGRAPHIC
} zpkg_projection;
#define ZPKG_PROJECTION_COUNT 2

/* It looks down its entity's -Z. */
typedef struct zpkg_camera {
    zpkg_span name;      /* text */
    zpkg_span extras;    /* text */
    uint32_t projection; /* zpkg_projection */
    float x;             /* the aspect ratio (0: the viewport's), or half the width */
    float y;             /* the vertical field of view in radians, or half the height */
    float z_near;
    float z_far;         /* 0: infinite */
} zpkg_camera;
ZPKG_ASSERT_SIZE_(zpkg_camera, 36);

typedef enum zpkg_light_type {
    ZPKG_DIRECTIONAL, ZPKG_POINT, ZPKG_SPOT
} zpkg_light_type;
#define ZPKG_LIGHT_TYPE_COUNT 3

/* As in KHR_lights_punctual. */
typedef struct zpkg_light {
    zpkg_span name;   /* text */
    zpkg_span extras; /* text */
    uint32_t type;    /* zpkg_light_type */
    float color[3];
    float intensity;
    float range;      /* 0: infinite */
    float inner_cone;
    float outer_cone;
} zpkg_light;
ZPKG_ASSERT_SIZE_(zpkg_light, 48);

/* One of a model's looks, which a game may choose. What it has no swap for keeps its material. */
typedef struct zpkg_variant {
    zpkg_span name;   /* text */
    zpkg_span extras; /* text */
    zpkg_span swaps;  /* in `swaps` */
} zpkg_variant;
ZPKG_ASSERT_SIZE_(zpkg_variant, 24);

/* The material that one primitive of an entity's mesh wears in place of its slot's. */
typedef struct zpkg_swap {
    uint32_t entity; /* in `entities` */
    uint32_t primitive;
    zpkg_uuid material;
} zpkg_swap;
ZPKG_ASSERT_SIZE_(zpkg_swap, 24);

/* A view: it points into a payload. */
typedef struct zpkg_scene {
    const char *text;             /* UTF-8, each string with its NUL */
    uint32_t text_size;
    const zpkg_scene_info *info;
    const zpkg_entity *entities;
    uint32_t entity_count;
    zpkg_tails_ entities_tails_;
    const zpkg_uuid *uuids;       /* materials and clips */
    const float *floats;          /* morph weights */
    const zpkg_transform *instances;
    const zpkg_skin *skins;
    uint32_t skin_count;
    const zpkg_joint *joints;
    const zpkg_camera *cameras;
    uint32_t camera_count;
    const zpkg_light *lights;
    uint32_t light_count;
    const uint8_t *hidden;        /* NULL, or one for each of `entities`; non-zero hides it and all beneath it */
    uint32_t hidden_count;
    const zpkg_variant *variants;
    uint32_t variant_count;
    const zpkg_swap *swaps;
    const zpkg_reference *references;
    uint32_t reference_count;
    const zpkg_box *bounds;       /* NULL, or one; all that it draws, at rest */
    uint32_t bounds_count;
    const zpkg_box *joint_bounds; /* NULL, or one for each of `joints`; in its entity's space */
    uint32_t joint_bounds_count;
} zpkg_scene;

/* or nil; its shapes, which each of `instances` has */
static inline zpkg_uuid zpkg_entity_collision(const zpkg_scene *view, const zpkg_entity *record);

#endif
