/* Generated from pakformat/schema by `python -m codegen`. Do not edit. */
/* clang-format off */
#include <math.h>

typedef struct zpkg_block_ { uint32_t vk_format, width, height, size; } zpkg_block_;

static inline const zpkg_block_ *zpkg_block_of_(uint32_t vk_format) {
    static const zpkg_block_ blocks[] = {
        {9, 1, 1, 1}, /* r8 */
        {16, 1, 1, 2}, /* rg8 */
        {37, 1, 1, 4}, /* rgba8 */
        {43, 1, 1, 4}, /* rgba8 */
        {70, 1, 1, 2}, /* r16 */
        {77, 1, 1, 4}, /* rg16 */
        {91, 1, 1, 8}, /* rgba16 */
        {76, 1, 1, 2}, /* r16f */
        {83, 1, 1, 4}, /* rg16f */
        {97, 1, 1, 8}, /* rgba16f */
        {100, 1, 1, 4}, /* r32f */
        {109, 1, 1, 16}, /* rgba32f */
        {122, 1, 1, 4}, /* b10g11r11 */
        {123, 1, 1, 4}, /* e5b9g9r9 */
        {131, 4, 4, 8}, /* bc1_rgb */
        {132, 4, 4, 8}, /* bc1_rgb */
        {133, 4, 4, 8}, /* bc1 */
        {134, 4, 4, 8}, /* bc1 */
        {135, 4, 4, 16}, /* bc2 */
        {136, 4, 4, 16}, /* bc2 */
        {137, 4, 4, 16}, /* bc3 */
        {138, 4, 4, 16}, /* bc3 */
        {139, 4, 4, 8}, /* bc4 */
        {141, 4, 4, 16}, /* bc5 */
        {143, 4, 4, 16}, /* bc6h */
        {145, 4, 4, 16}, /* bc7 */
        {146, 4, 4, 16}, /* bc7 */
        {147, 4, 4, 8}, /* etc2_rgb */
        {148, 4, 4, 8}, /* etc2_rgb */
        {151, 4, 4, 16}, /* etc2 */
        {152, 4, 4, 16}, /* etc2 */
        {157, 4, 4, 16}, /* astc_4x4 */
        {158, 4, 4, 16}, /* astc_4x4 */
        {159, 5, 4, 16}, /* astc_5x4 */
        {160, 5, 4, 16}, /* astc_5x4 */
        {161, 5, 5, 16}, /* astc_5x5 */
        {162, 5, 5, 16}, /* astc_5x5 */
        {163, 6, 5, 16}, /* astc_6x5 */
        {164, 6, 5, 16}, /* astc_6x5 */
        {165, 6, 6, 16}, /* astc_6x6 */
        {166, 6, 6, 16}, /* astc_6x6 */
        {167, 8, 5, 16}, /* astc_8x5 */
        {168, 8, 5, 16}, /* astc_8x5 */
        {169, 8, 6, 16}, /* astc_8x6 */
        {170, 8, 6, 16}, /* astc_8x6 */
        {171, 8, 8, 16}, /* astc_8x8 */
        {172, 8, 8, 16}, /* astc_8x8 */
        {173, 10, 5, 16}, /* astc_10x5 */
        {174, 10, 5, 16}, /* astc_10x5 */
        {175, 10, 6, 16}, /* astc_10x6 */
        {176, 10, 6, 16}, /* astc_10x6 */
        {177, 10, 8, 16}, /* astc_10x8 */
        {178, 10, 8, 16}, /* astc_10x8 */
        {179, 10, 10, 16}, /* astc_10x10 */
        {180, 10, 10, 16}, /* astc_10x10 */
        {181, 12, 10, 16}, /* astc_12x10 */
        {182, 12, 10, 16}, /* astc_12x10 */
        {183, 12, 12, 16}, /* astc_12x12 */
        {184, 12, 12, 16}, /* astc_12x12 */
    };
    for (size_t n = 0; n < sizeof blocks / sizeof *blocks; n++)
        if (blocks[n].vk_format == vk_format) return &blocks[n];
    return NULL;
}

static inline uint32_t zpkg_vertex_size_(uint32_t vk_format) {
    if (vk_format == 37) return 4;
    if (vk_format == 38) return 4;
    if (vk_format == 41) return 4;
    if (vk_format == 77) return 4;
    if (vk_format == 83) return 4;
    if (vk_format == 91) return 8;
    if (vk_format == 92) return 8;
    if (vk_format == 95) return 8;
    if (vk_format == 97) return 8;
    if (vk_format == 103) return 8;
    if (vk_format == 106) return 12;
    if (vk_format == 109) return 16;
    return 0;
}

static inline zpkg_result zpkg_open_animation_(zpkg_animation *view, const void *payload, size_t size) {
    enum { text_, info_, channels_, floats_, bounds_, loop_, events_, root_motion_ };
    static const uint32_t head_sizes[] = {1, 20, 40, 4, 24, 1, 12, 20};
    static const zpkg_layout_ layout = {"ZANM", 1, 3, 8, head_sizes};
    zpkg_section_ s[8];
    ZPKG_TRY_(zpkg_sections_(&layout, payload, size, s));
    view->text = (const char *)s[text_].data;
    view->text_size = s[text_].count;
    view->info = (const zpkg_animation_info *)s[info_].data;
    view->channels = (const zpkg_channel *)s[channels_].data;
    view->channel_count = s[channels_].count;
    view->floats = (const float *)s[floats_].data;
    ZPKG_REQUIRE_(!s[bounds_].count || s[bounds_].count == s[info_].count);
    view->bounds = s[bounds_].count ? (const zpkg_box *)s[bounds_].data : NULL;
    view->bounds_count = s[bounds_].count;
    ZPKG_REQUIRE_(!s[loop_].count || s[loop_].count == s[info_].count);
    view->loop = s[loop_].count ? (const uint8_t *)s[loop_].data : NULL;
    view->loop_count = s[loop_].count;
    view->events = (const zpkg_event *)s[events_].data;
    view->event_count = s[events_].count;
    view->root_motion = (const zpkg_root_key *)s[root_motion_].data;
    view->root_key_count = s[root_motion_].count;
    for (uint32_t n = 0; n < s[info_].count; n++) {
        const zpkg_animation_info *r = &view->info[n];
        ZPKG_REQUIRE_(zpkg_is_text_(r->name, view->text, view->text_size));
        ZPKG_REQUIRE_(zpkg_is_text_(r->extras, view->text, view->text_size));
    }
    for (uint32_t n = 0; n < s[channels_].count; n++) {
        const zpkg_channel *r = &view->channels[n];
        ZPKG_REQUIRE_(zpkg_is_text_(r->node_name, view->text, view->text_size));
        ZPKG_REQUIRE_(r->width >= 1);
        ZPKG_REQUIRE_(zpkg_within_(r->times, &s[floats_]));
        ZPKG_REQUIRE_(r->times.count >= 1);
        ZPKG_REQUIRE_(zpkg_within_(r->values, &s[floats_]));
        ZPKG_REQUIRE_(r->values.count >= 1);
    }
    for (uint32_t n = 0; n < s[events_].count; n++) {
        const zpkg_event *r = &view->events[n];
        ZPKG_REQUIRE_(zpkg_is_text_(r->name, view->text, view->text_size));
    }
    return ZPKG_OK;
}

static inline zpkg_result zpkg_open_packed_clip_(zpkg_packed_clip *view, const void *payload, size_t size) {
    enum { text_, info_, heads_, keys_, bounds_, loop_, events_, root_motion_ };
    static const uint32_t head_sizes[] = {1, 32, 1, 1, 24, 1, 12, 20};
    static const zpkg_layout_ layout = {"ZANM", 2, 4, 8, head_sizes};
    zpkg_section_ s[8];
    ZPKG_TRY_(zpkg_sections_(&layout, payload, size, s));
    view->text = (const char *)s[text_].data;
    view->text_size = s[text_].count;
    view->info = (const zpkg_packed_clip_info *)s[info_].data;
    view->heads = (const uint8_t *)s[heads_].data;
    view->head_size = s[heads_].count;
    view->keys = (const uint8_t *)s[keys_].data;
    view->key_size = s[keys_].count;
    ZPKG_REQUIRE_(!s[bounds_].count || s[bounds_].count == s[info_].count);
    view->bounds = s[bounds_].count ? (const zpkg_box *)s[bounds_].data : NULL;
    view->bounds_count = s[bounds_].count;
    ZPKG_REQUIRE_(!s[loop_].count || s[loop_].count == s[info_].count);
    view->loop = s[loop_].count ? (const uint8_t *)s[loop_].data : NULL;
    view->loop_count = s[loop_].count;
    view->events = (const zpkg_event *)s[events_].data;
    view->event_count = s[events_].count;
    view->root_motion = (const zpkg_root_key *)s[root_motion_].data;
    view->root_key_count = s[root_motion_].count;
    for (uint32_t n = 0; n < s[info_].count; n++) {
        const zpkg_packed_clip_info *r = &view->info[n];
        ZPKG_REQUIRE_(zpkg_is_text_(r->clip.name, view->text, view->text_size));
        ZPKG_REQUIRE_(zpkg_is_text_(r->clip.extras, view->text, view->text_size));
        ZPKG_REQUIRE_(r->channel_count >= 1);
    }
    for (uint32_t n = 0; n < s[events_].count; n++) {
        const zpkg_event *r = &view->events[n];
        ZPKG_REQUIRE_(zpkg_is_text_(r->name, view->text, view->text_size));
    }
    return ZPKG_OK;
}

static inline const float *zpkg_sprite_pivot(const zpkg_atlas *view, const zpkg_sprite *record) {
    static const float absent[] = {(float)0, (float)0};
    return (const float *)zpkg_added_(view->sprites_tails_, record - view->sprites, 0, 8, absent);
}

static inline const uint16_t *zpkg_sprite_borders(const zpkg_atlas *view, const zpkg_sprite *record) {
    static const uint16_t absent[] = {(uint16_t)0, (uint16_t)0, (uint16_t)0, (uint16_t)0};
    return (const uint16_t *)zpkg_added_(view->sprites_tails_, record - view->sprites, 8, 8, absent);
}

static inline zpkg_span zpkg_sprite_outline(const zpkg_atlas *view, const zpkg_sprite *record) {
    static const zpkg_span absent[] = {{0, 0}};
    return *(const zpkg_span *)zpkg_added_(view->sprites_tails_, record - view->sprites, 16, 8, absent);
}

static inline zpkg_result zpkg_open_atlas_(zpkg_atlas *view, const void *payload, size_t size) {
    enum { text_, info_, pages_, sprites_, sequences_, frames_, points_ };
    static const uint32_t head_sizes[] = {1, 4, 24, 28, 24, 8, 4};
    static const zpkg_layout_ layout = {"ZATL", 1, 3, 7, head_sizes};
    zpkg_section_ s[7];
    ZPKG_TRY_(zpkg_sections_(&layout, payload, size, s));
    view->text = (const char *)s[text_].data;
    view->text_size = s[text_].count;
    view->info = (const zpkg_atlas_info *)s[info_].data;
    view->pages = (const zpkg_page *)s[pages_].data;
    view->page_count = s[pages_].count;
    view->sprites = (const zpkg_sprite *)s[sprites_].data;
    view->sprite_count = s[sprites_].count;
    view->sprites_tails_ = s[sprites_].tails;
    view->sequences = (const zpkg_sequence *)s[sequences_].data;
    view->sequence_count = s[sequences_].count;
    view->frames = (const zpkg_frame *)s[frames_].data;
    view->points = (const zpkg_outline_point *)s[points_].data;
    for (uint32_t n = 0; n < s[pages_].count; n++) {
        const zpkg_page *r = &view->pages[n];
        ZPKG_REQUIRE_(r->width >= 1);
        ZPKG_REQUIRE_(r->height >= 1);
    }
    for (uint32_t n = 0; n < s[sprites_].count; n++) {
        const zpkg_sprite *r = &view->sprites[n];
        ZPKG_REQUIRE_(zpkg_is_text_(r->name, view->text, view->text_size));
        ZPKG_REQUIRE_(zpkg_is_index_(r->page, s[pages_].count));
        ZPKG_REQUIRE_(r->width >= 1);
        ZPKG_REQUIRE_(r->height >= 1);
        ZPKG_REQUIRE_(zpkg_takes_(zpkg_sprite_outline(view, r), &s[points_]));
    }
    for (uint32_t n = 0; n < s[sequences_].count; n++) {
        const zpkg_sequence *r = &view->sequences[n];
        ZPKG_REQUIRE_(zpkg_is_text_(r->name, view->text, view->text_size));
        ZPKG_REQUIRE_(zpkg_takes_(r->frames, &s[frames_]));
        ZPKG_REQUIRE_(r->frames.count >= 1);
    }
    for (uint32_t n = 0; n < s[frames_].count; n++) {
        const zpkg_frame *r = &view->frames[n];
        ZPKG_REQUIRE_(zpkg_is_index_(r->sprite, s[sprites_].count));
    }
    return ZPKG_OK;
}

static inline zpkg_result zpkg_open_collision_(zpkg_collision *view, const void *payload, size_t size) {
    enum { text_, info_, shapes_, vertices_, triangles_ };
    static const uint32_t head_sizes[] = {1, 24, 68, 12, 12};
    static const zpkg_layout_ layout = {"ZCOL", 1, 3, 5, head_sizes};
    zpkg_section_ s[5];
    ZPKG_TRY_(zpkg_sections_(&layout, payload, size, s));
    view->text = (const char *)s[text_].data;
    view->text_size = s[text_].count;
    view->info = (const zpkg_collision_info *)s[info_].data;
    view->shapes = (const zpkg_shape *)s[shapes_].data;
    view->shape_count = s[shapes_].count;
    view->vertices = (const zpkg_point *)s[vertices_].data;
    view->triangles = (const zpkg_triangle *)s[triangles_].data;
    for (uint32_t n = 0; n < s[shapes_].count; n++) {
        const zpkg_shape *r = &view->shapes[n];
        ZPKG_REQUIRE_(zpkg_takes_(r->vertices, &s[vertices_]));
        ZPKG_REQUIRE_(zpkg_takes_(r->triangles, &s[triangles_]));
    }
    return ZPKG_OK;
}

static inline zpkg_result zpkg_open_font_(zpkg_font *view, const void *payload, size_t size) {
    enum { text_, info_, pages_, glyphs_, kernings_ };
    static const uint32_t head_sizes[] = {1, 24, 24, 28, 12};
    static const zpkg_layout_ layout = {"ZFNT", 1, 3, 5, head_sizes};
    zpkg_section_ s[5];
    ZPKG_TRY_(zpkg_sections_(&layout, payload, size, s));
    view->text = (const char *)s[text_].data;
    view->text_size = s[text_].count;
    view->info = (const zpkg_font_info *)s[info_].data;
    view->pages = (const zpkg_font_page *)s[pages_].data;
    view->page_count = s[pages_].count;
    view->glyphs = (const zpkg_glyph *)s[glyphs_].data;
    view->glyph_count = s[glyphs_].count;
    view->kernings = (const zpkg_kerning *)s[kernings_].data;
    view->kerning_count = s[kernings_].count;
    for (uint32_t n = 0; n < s[info_].count; n++) {
        const zpkg_font_info *r = &view->info[n];
        ZPKG_REQUIRE_(r->size >= 1);
    }
    for (uint32_t n = 0; n < s[pages_].count; n++) {
        const zpkg_font_page *r = &view->pages[n];
        ZPKG_REQUIRE_(r->width >= 1);
        ZPKG_REQUIRE_(r->height >= 1);
    }
    for (uint32_t n = 0; n < s[glyphs_].count; n++) {
        const zpkg_glyph *r = &view->glyphs[n];
        ZPKG_REQUIRE_(zpkg_is_index_(r->page, s[pages_].count));
    }
    return ZPKG_OK;
}

static inline zpkg_result zpkg_open_languages_(zpkg_languages *view, const void *payload, size_t size) {
    enum { text_, info_, languages_, chunks_ };
    static const uint32_t head_sizes[] = {1, 4, 16, 8};
    static const zpkg_layout_ layout = {"ZLNG", 1, 3, 4, head_sizes};
    zpkg_section_ s[4];
    ZPKG_TRY_(zpkg_sections_(&layout, payload, size, s));
    view->text = (const char *)s[text_].data;
    view->text_size = s[text_].count;
    view->info = (const zpkg_languages_info *)s[info_].data;
    view->languages = (const zpkg_language *)s[languages_].data;
    view->language_count = s[languages_].count;
    view->chunks = (const zpkg_language_chunk *)s[chunks_].data;
    for (uint32_t n = 0; n < s[languages_].count; n++) {
        const zpkg_language *r = &view->languages[n];
        ZPKG_REQUIRE_(zpkg_is_text_(r->locale, view->text, view->text_size));
        ZPKG_REQUIRE_(zpkg_takes_(r->chunks, &s[chunks_]));
    }
    for (uint32_t n = 0; n < s[chunks_].count; n++) {
        const zpkg_language_chunk *r = &view->chunks[n];
        ZPKG_REQUIRE_(zpkg_is_text_(r->name, view->text, view->text_size));
    }
    return ZPKG_OK;
}

static inline float zpkg_material_info_anisotropy_strength(const zpkg_material *view, const zpkg_material_info *record) {
    static const float absent[] = {(float)0};
    return *(const float *)zpkg_added_(view->info_tails_, record - view->info, 0, 4, absent);
}

static inline float zpkg_material_info_anisotropy_rotation(const zpkg_material *view, const zpkg_material_info *record) {
    static const float absent[] = {(float)0};
    return *(const float *)zpkg_added_(view->info_tails_, record - view->info, 4, 4, absent);
}

static inline float zpkg_material_info_clearcoat(const zpkg_material *view, const zpkg_material_info *record) {
    static const float absent[] = {(float)0};
    return *(const float *)zpkg_added_(view->info_tails_, record - view->info, 8, 4, absent);
}

static inline float zpkg_material_info_clearcoat_roughness(const zpkg_material *view, const zpkg_material_info *record) {
    static const float absent[] = {(float)0};
    return *(const float *)zpkg_added_(view->info_tails_, record - view->info, 12, 4, absent);
}

static inline float zpkg_material_info_dispersion(const zpkg_material *view, const zpkg_material_info *record) {
    static const float absent[] = {(float)0};
    return *(const float *)zpkg_added_(view->info_tails_, record - view->info, 16, 4, absent);
}

static inline float zpkg_material_info_iridescence(const zpkg_material *view, const zpkg_material_info *record) {
    static const float absent[] = {(float)0};
    return *(const float *)zpkg_added_(view->info_tails_, record - view->info, 20, 4, absent);
}

static inline float zpkg_material_info_iridescence_ior(const zpkg_material *view, const zpkg_material_info *record) {
    static const float absent[] = {(float)1.2999999523162842};
    return *(const float *)zpkg_added_(view->info_tails_, record - view->info, 24, 4, absent);
}

static inline float zpkg_material_info_iridescence_thickness_min(const zpkg_material *view, const zpkg_material_info *record) {
    static const float absent[] = {(float)100};
    return *(const float *)zpkg_added_(view->info_tails_, record - view->info, 28, 4, absent);
}

static inline float zpkg_material_info_iridescence_thickness_max(const zpkg_material *view, const zpkg_material_info *record) {
    static const float absent[] = {(float)400};
    return *(const float *)zpkg_added_(view->info_tails_, record - view->info, 32, 4, absent);
}

static inline const float *zpkg_material_info_sheen_color(const zpkg_material *view, const zpkg_material_info *record) {
    static const float absent[] = {(float)0, (float)0, (float)0};
    return (const float *)zpkg_added_(view->info_tails_, record - view->info, 36, 12, absent);
}

static inline float zpkg_material_info_sheen_roughness(const zpkg_material *view, const zpkg_material_info *record) {
    static const float absent[] = {(float)0};
    return *(const float *)zpkg_added_(view->info_tails_, record - view->info, 48, 4, absent);
}

static inline float zpkg_material_info_specular_strength(const zpkg_material *view, const zpkg_material_info *record) {
    static const float absent[] = {(float)1};
    return *(const float *)zpkg_added_(view->info_tails_, record - view->info, 52, 4, absent);
}

static inline const float *zpkg_material_info_specular_color(const zpkg_material *view, const zpkg_material_info *record) {
    static const float absent[] = {(float)1, (float)1, (float)1};
    return (const float *)zpkg_added_(view->info_tails_, record - view->info, 56, 12, absent);
}

static inline float zpkg_material_info_thickness(const zpkg_material *view, const zpkg_material_info *record) {
    static const float absent[] = {(float)0};
    return *(const float *)zpkg_added_(view->info_tails_, record - view->info, 68, 4, absent);
}

static inline float zpkg_material_info_attenuation_distance(const zpkg_material *view, const zpkg_material_info *record) {
    static const float absent[] = {INFINITY};
    return *(const float *)zpkg_added_(view->info_tails_, record - view->info, 72, 4, absent);
}

static inline const float *zpkg_material_info_attenuation_color(const zpkg_material *view, const zpkg_material_info *record) {
    static const float absent[] = {(float)1, (float)1, (float)1};
    return (const float *)zpkg_added_(view->info_tails_, record - view->info, 76, 12, absent);
}

static inline zpkg_result zpkg_open_material_(zpkg_material *view, const void *payload, size_t size) {
    enum { text_, info_, textures_, references_, shaders_, parameters_ };
    static const uint32_t head_sizes[] = {1, 84, 64, 28, 24, 52};
    static const zpkg_layout_ layout = {"ZMAT", 1, 3, 6, head_sizes};
    zpkg_section_ s[6];
    ZPKG_TRY_(zpkg_sections_(&layout, payload, size, s));
    view->text = (const char *)s[text_].data;
    view->text_size = s[text_].count;
    view->info = (const zpkg_material_info *)s[info_].data;
    view->info_tails_ = s[info_].tails;
    view->textures = (const zpkg_binding *)s[textures_].data;
    view->texture_count = s[textures_].count;
    view->references = (const zpkg_reference *)s[references_].data;
    view->reference_count = s[references_].count;
    view->shaders = (const zpkg_named_shader *)s[shaders_].data;
    view->shader_count = s[shaders_].count;
    view->parameters = (const zpkg_parameter *)s[parameters_].data;
    view->parameter_count = s[parameters_].count;
    for (uint32_t n = 0; n < s[info_].count; n++) {
        const zpkg_material_info *r = &view->info[n];
        ZPKG_REQUIRE_(zpkg_is_text_(r->name, view->text, view->text_size));
        ZPKG_REQUIRE_(zpkg_is_text_(r->extensions, view->text, view->text_size));
        ZPKG_REQUIRE_(zpkg_is_text_(r->extras, view->text, view->text_size));
    }
    for (uint32_t n = 0; n < s[textures_].count; n++) {
        const zpkg_binding *r = &view->textures[n];
        ZPKG_REQUIRE_(zpkg_is_text_(r->slot_name, view->text, view->text_size));
    }
    for (uint32_t n = 0; n < s[references_].count; n++) {
        const zpkg_reference *r = &view->references[n];
        ZPKG_REQUIRE_(zpkg_is_text_(r->name, view->text, view->text_size));
        ZPKG_REQUIRE_(zpkg_is_index_(r->entity, 0));
    }
    for (uint32_t n = 0; n < s[shaders_].count; n++) {
        const zpkg_named_shader *r = &view->shaders[n];
        ZPKG_REQUIRE_(zpkg_is_text_(r->name, view->text, view->text_size));
    }
    for (uint32_t n = 0; n < s[parameters_].count; n++) {
        const zpkg_parameter *r = &view->parameters[n];
        ZPKG_REQUIRE_(zpkg_is_text_(r->name, view->text, view->text_size));
        ZPKG_REQUIRE_(r->width >= 1);
        ZPKG_REQUIRE_(r->width <= 4);
        ZPKG_REQUIRE_(zpkg_is_index_(r->binding, s[textures_].count));
    }
    return ZPKG_OK;
}

static inline int32_t zpkg_attribute_buffer(const zpkg_mesh *view, const zpkg_attribute *record) {
    static const int32_t absent[] = {(int32_t)-1};
    return *(const int32_t *)zpkg_added_(view->attributes_tails_, record - view->attributes, 0, 4, absent);
}

static inline uint32_t zpkg_attribute_buffer_offset(const zpkg_mesh *view, const zpkg_attribute *record) {
    static const uint32_t absent[] = {(uint32_t)0};
    return *(const uint32_t *)zpkg_added_(view->attributes_tails_, record - view->attributes, 4, 4, absent);
}

static inline zpkg_result zpkg_open_mesh_(zpkg_mesh *view, const void *payload, size_t size) {
    enum { text_, info_, primitives_, attributes_, lods_, targets_, data_, lod_meshlets_, meshlets_, meshlet_vertices_, meshlet_corners_ };
    static const uint32_t head_sizes[] = {1, 36, 64, 52, 16, 12, 1, 24, 64, 4, 1};
    static const zpkg_layout_ layout = {"ZMSH", 1, 3, 11, head_sizes};
    zpkg_section_ s[11];
    ZPKG_TRY_(zpkg_sections_(&layout, payload, size, s));
    view->text = (const char *)s[text_].data;
    view->text_size = s[text_].count;
    view->info = (const zpkg_mesh_info *)s[info_].data;
    view->primitives = (const zpkg_primitive *)s[primitives_].data;
    view->primitive_count = s[primitives_].count;
    view->attributes = (const zpkg_attribute *)s[attributes_].data;
    view->attribute_count = s[attributes_].count;
    view->attributes_tails_ = s[attributes_].tails;
    view->lods = (const zpkg_lod *)s[lods_].data;
    view->lod_count = s[lods_].count;
    view->targets = (const zpkg_morph_target *)s[targets_].data;
    view->target_count = s[targets_].count;
    view->data = (const uint8_t *)s[data_].data;
    view->data_size = s[data_].count;
    ZPKG_REQUIRE_(!s[lod_meshlets_].count || s[lod_meshlets_].count == s[lods_].count);
    view->lod_meshlets = s[lod_meshlets_].count ? (const zpkg_lod_meshlets *)s[lod_meshlets_].data : NULL;
    view->lod_meshlets_count = s[lod_meshlets_].count;
    view->meshlets = (const zpkg_meshlet *)s[meshlets_].data;
    view->meshlet_count = s[meshlets_].count;
    view->meshlet_vertices = (const uint32_t *)s[meshlet_vertices_].data;
    view->meshlet_vertex_count = s[meshlet_vertices_].count;
    view->meshlet_corners = (const uint8_t *)s[meshlet_corners_].data;
    view->meshlet_corner_count = s[meshlet_corners_].count;
    for (uint32_t n = 0; n < s[info_].count; n++) {
        const zpkg_mesh_info *r = &view->info[n];
        ZPKG_REQUIRE_(zpkg_is_text_(r->extras, view->text, view->text_size));
    }
    for (uint32_t n = 0; n < s[primitives_].count; n++) {
        const zpkg_primitive *r = &view->primitives[n];
        ZPKG_REQUIRE_(r->material_slot >= -1);
        ZPKG_REQUIRE_(r->vertex_count >= 1);
        ZPKG_REQUIRE_(zpkg_takes_(r->attributes, &s[attributes_]));
        ZPKG_REQUIRE_(r->attributes.count >= 1);
        ZPKG_REQUIRE_(zpkg_takes_(r->lods, &s[lods_]));
        ZPKG_REQUIRE_(r->lods.count >= 1);
        ZPKG_REQUIRE_(zpkg_is_text_(r->extras, view->text, view->text_size));
    }
    for (uint32_t n = 0; n < s[attributes_].count; n++) {
        const zpkg_attribute *r = &view->attributes[n];
        ZPKG_REQUIRE_(zpkg_is_index_(r->target, s[targets_].count));
        ZPKG_REQUIRE_(r->stride >= 1);
        ZPKG_REQUIRE_(zpkg_within_(r->data, &s[data_]));
        ZPKG_REQUIRE_(r->data.first % 16 == 0);
        ZPKG_REQUIRE_(zpkg_attribute_buffer(view, r) >= -1);
    }
    for (uint32_t n = 0; n < s[lods_].count; n++) {
        const zpkg_lod *r = &view->lods[n];
        ZPKG_REQUIRE_(zpkg_takes_(r->data, &s[data_]));
        ZPKG_REQUIRE_(r->data.first % 16 == 0);
    }
    for (uint32_t n = 0; n < s[targets_].count; n++) {
        const zpkg_morph_target *r = &view->targets[n];
        ZPKG_REQUIRE_(zpkg_is_text_(r->name, view->text, view->text_size));
    }
    for (uint32_t n = 0; n < s[lod_meshlets_].count; n++) {
        const zpkg_lod_meshlets *r = &view->lod_meshlets[n];
        ZPKG_REQUIRE_(zpkg_takes_(r->meshlets, &s[meshlets_]));
        ZPKG_REQUIRE_(zpkg_takes_(r->vertices, &s[meshlet_vertices_]));
        ZPKG_REQUIRE_(zpkg_takes_(r->corners, &s[meshlet_corners_]));
    }
    return ZPKG_OK;
}

static inline zpkg_result zpkg_open_reflection_(zpkg_reflection *view, const void *payload, size_t size) {
    enum { text_, info_, descriptors_, members_, constants_, inputs_ };
    static const uint32_t head_sizes[] = {1, 60, 36, 20, 28, 16};
    static const zpkg_layout_ layout = {"ZRFL", 1, 3, 6, head_sizes};
    zpkg_section_ s[6];
    ZPKG_TRY_(zpkg_sections_(&layout, payload, size, s));
    view->text = (const char *)s[text_].data;
    view->text_size = s[text_].count;
    view->info = (const zpkg_reflection_info *)s[info_].data;
    view->descriptors = (const zpkg_descriptor *)s[descriptors_].data;
    view->descriptor_count = s[descriptors_].count;
    view->members = (const zpkg_member *)s[members_].data;
    view->constants = (const zpkg_constant *)s[constants_].data;
    view->constant_count = s[constants_].count;
    view->inputs = (const zpkg_vertex_input *)s[inputs_].data;
    view->input_count = s[inputs_].count;
    for (uint32_t n = 0; n < s[info_].count; n++) {
        const zpkg_reflection_info *r = &view->info[n];
        ZPKG_REQUIRE_(zpkg_is_text_(r->entry, view->text, view->text_size));
        ZPKG_REQUIRE_(zpkg_is_text_(r->push_constants.name, view->text, view->text_size));
        ZPKG_REQUIRE_(zpkg_takes_(r->push_constants.members, &s[members_]));
    }
    for (uint32_t n = 0; n < s[descriptors_].count; n++) {
        const zpkg_descriptor *r = &view->descriptors[n];
        ZPKG_REQUIRE_(zpkg_is_text_(r->name, view->text, view->text_size));
        ZPKG_REQUIRE_(zpkg_takes_(r->members, &s[members_]));
    }
    for (uint32_t n = 0; n < s[members_].count; n++) {
        const zpkg_member *r = &view->members[n];
        ZPKG_REQUIRE_(zpkg_is_text_(r->name, view->text, view->text_size));
    }
    for (uint32_t n = 0; n < s[constants_].count; n++) {
        const zpkg_constant *r = &view->constants[n];
        ZPKG_REQUIRE_(zpkg_is_text_(r->name, view->text, view->text_size));
        ZPKG_REQUIRE_(r->size >= 1);
        ZPKG_REQUIRE_(r->size <= 8);
    }
    for (uint32_t n = 0; n < s[inputs_].count; n++) {
        const zpkg_vertex_input *r = &view->inputs[n];
        ZPKG_REQUIRE_(zpkg_is_text_(r->name, view->text, view->text_size));
    }
    return ZPKG_OK;
}

static inline zpkg_uuid zpkg_entity_collision(const zpkg_scene *view, const zpkg_entity *record) {
    static const zpkg_uuid absent[] = {{{0}}};
    return *(const zpkg_uuid *)zpkg_added_(view->entities_tails_, record - view->entities, 0, 16, absent);
}

static inline zpkg_result zpkg_open_scene_(zpkg_scene *view, const void *payload, size_t size) {
    enum { text_, info_, entities_, uuids_, floats_, instances_, skins_, joints_, cameras_, lights_, hidden_, variants_, swaps_, references_, bounds_, joint_bounds_ };
    static const uint32_t head_sizes[] = {1, 40, 168, 16, 4, 40, 28, 68, 36, 48, 1, 24, 24, 28, 24, 24};
    static const zpkg_layout_ layout = {"ZSCN", 1, 3, 16, head_sizes};
    zpkg_section_ s[16];
    ZPKG_TRY_(zpkg_sections_(&layout, payload, size, s));
    view->text = (const char *)s[text_].data;
    view->text_size = s[text_].count;
    view->info = (const zpkg_scene_info *)s[info_].data;
    view->entities = (const zpkg_entity *)s[entities_].data;
    view->entity_count = s[entities_].count;
    view->entities_tails_ = s[entities_].tails;
    view->uuids = (const zpkg_uuid *)s[uuids_].data;
    view->floats = (const float *)s[floats_].data;
    view->instances = (const zpkg_transform *)s[instances_].data;
    view->skins = (const zpkg_skin *)s[skins_].data;
    view->skin_count = s[skins_].count;
    view->joints = (const zpkg_joint *)s[joints_].data;
    view->cameras = (const zpkg_camera *)s[cameras_].data;
    view->camera_count = s[cameras_].count;
    view->lights = (const zpkg_light *)s[lights_].data;
    view->light_count = s[lights_].count;
    ZPKG_REQUIRE_(!s[hidden_].count || s[hidden_].count == s[entities_].count);
    view->hidden = s[hidden_].count ? (const uint8_t *)s[hidden_].data : NULL;
    view->hidden_count = s[hidden_].count;
    view->variants = (const zpkg_variant *)s[variants_].data;
    view->variant_count = s[variants_].count;
    view->swaps = (const zpkg_swap *)s[swaps_].data;
    view->references = (const zpkg_reference *)s[references_].data;
    view->reference_count = s[references_].count;
    ZPKG_REQUIRE_(!s[bounds_].count || s[bounds_].count == s[info_].count);
    view->bounds = s[bounds_].count ? (const zpkg_box *)s[bounds_].data : NULL;
    view->bounds_count = s[bounds_].count;
    ZPKG_REQUIRE_(!s[joint_bounds_].count || s[joint_bounds_].count == s[joints_].count);
    view->joint_bounds = s[joint_bounds_].count ? (const zpkg_box *)s[joint_bounds_].data : NULL;
    view->joint_bounds_count = s[joint_bounds_].count;
    for (uint32_t n = 0; n < s[info_].count; n++) {
        const zpkg_scene_info *r = &view->info[n];
        ZPKG_REQUIRE_(zpkg_is_text_(r->name, view->text, view->text_size));
        ZPKG_REQUIRE_(zpkg_is_text_(r->extras, view->text, view->text_size));
        ZPKG_REQUIRE_(zpkg_takes_(r->animations, &s[uuids_]));
    }
    for (uint32_t n = 0; n < s[entities_].count; n++) {
        const zpkg_entity *r = &view->entities[n];
        ZPKG_REQUIRE_(zpkg_is_text_(r->name, view->text, view->text_size));
        ZPKG_REQUIRE_(zpkg_is_text_(r->extras, view->text, view->text_size));
        ZPKG_REQUIRE_(zpkg_is_index_(r->parent, n));
        ZPKG_REQUIRE_(r->primitive >= -1);
        ZPKG_REQUIRE_(zpkg_is_index_(r->skin, s[skins_].count));
        ZPKG_REQUIRE_(zpkg_is_index_(r->camera, s[cameras_].count));
        ZPKG_REQUIRE_(zpkg_is_index_(r->light, s[lights_].count));
        ZPKG_REQUIRE_(zpkg_takes_(r->materials, &s[uuids_]));
        ZPKG_REQUIRE_(zpkg_takes_(r->weights, &s[floats_]));
        ZPKG_REQUIRE_(zpkg_takes_(r->instances, &s[instances_]));
    }
    for (uint32_t n = 0; n < s[skins_].count; n++) {
        const zpkg_skin *r = &view->skins[n];
        ZPKG_REQUIRE_(zpkg_is_text_(r->name, view->text, view->text_size));
        ZPKG_REQUIRE_(zpkg_is_text_(r->extras, view->text, view->text_size));
        ZPKG_REQUIRE_(zpkg_takes_(r->joints, &s[joints_]));
        ZPKG_REQUIRE_(zpkg_is_index_(r->skeleton, s[entities_].count));
    }
    for (uint32_t n = 0; n < s[joints_].count; n++) {
        const zpkg_joint *r = &view->joints[n];
        ZPKG_REQUIRE_(zpkg_is_index_(r->entity, s[entities_].count));
    }
    for (uint32_t n = 0; n < s[cameras_].count; n++) {
        const zpkg_camera *r = &view->cameras[n];
        ZPKG_REQUIRE_(zpkg_is_text_(r->name, view->text, view->text_size));
        ZPKG_REQUIRE_(zpkg_is_text_(r->extras, view->text, view->text_size));
    }
    for (uint32_t n = 0; n < s[lights_].count; n++) {
        const zpkg_light *r = &view->lights[n];
        ZPKG_REQUIRE_(zpkg_is_text_(r->name, view->text, view->text_size));
        ZPKG_REQUIRE_(zpkg_is_text_(r->extras, view->text, view->text_size));
    }
    for (uint32_t n = 0; n < s[variants_].count; n++) {
        const zpkg_variant *r = &view->variants[n];
        ZPKG_REQUIRE_(zpkg_is_text_(r->name, view->text, view->text_size));
        ZPKG_REQUIRE_(zpkg_is_text_(r->extras, view->text, view->text_size));
        ZPKG_REQUIRE_(zpkg_takes_(r->swaps, &s[swaps_]));
    }
    for (uint32_t n = 0; n < s[swaps_].count; n++) {
        const zpkg_swap *r = &view->swaps[n];
        ZPKG_REQUIRE_(zpkg_is_index_(r->entity, s[entities_].count));
    }
    for (uint32_t n = 0; n < s[references_].count; n++) {
        const zpkg_reference *r = &view->references[n];
        ZPKG_REQUIRE_(zpkg_is_text_(r->name, view->text, view->text_size));
        ZPKG_REQUIRE_(zpkg_is_index_(r->entity, s[entities_].count));
    }
    return ZPKG_OK;
}
