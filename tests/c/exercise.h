/* Follows every pointer that a payload view hands out, so that a sanitizer sees any that is wild. */
#include <stdlib.h>
#include <zpkg.h>

static volatile uint32_t sink;

static void touch(const void *data, size_t size) {
    if (size) sink = sink + ((const uint8_t *)data)[0] + ((const uint8_t *)data)[size - 1];
}

#define TOUCH(array, span) touch((array) + (span).first, (span).count * sizeof *(array))
#define TEXT(view, span) (sink = sink + (uint32_t)strlen((view).text + (span).first))

/* Binds the clip to one entity, which has the name of its last channel. */
static void exercise_binding(const zpkg_animation *animation) {
    int32_t *bound = (int32_t *)malloc(animation->channel_count * sizeof *bound);
    zpkg_scene scene;
    zpkg_entity entity;
    memset(&entity, 0, sizeof entity);
    entity.name = animation->channels[animation->channel_count - 1].node_name;
    scene.text = animation->text, scene.entities = &entity, scene.entity_count = 1;
    if (zpkg_animation_bind(animation, &scene, bound, animation->channel_count) != ZPKG_OK) abort();
    free(bound);
}

static int exercise_animation(const void *data, size_t size) {
    size_t capacity = zpkg_animation_unpacked_size(data, size);
    void *unpacked = malloc(capacity);
    zpkg_animation animation = {0};
    int is_intact = zpkg_animation_unpack(&animation, data, size, unpacked, capacity) == ZPKG_OK, step;
    uint32_t n;
    for (n = 0; is_intact && n < animation.channel_count; n++) {
        const zpkg_channel *c = &animation.channels[n];
        float *value;
        TEXT(animation, c->node_name), TOUCH(animation.floats, c->times), TOUCH(animation.floats, c->values);
        if (c->path >= ZPKG_CHANNEL_PATH_COUNT || c->interpolation >= ZPKG_INTERPOLATION_COUNT) continue;
        value = (float *)malloc(c->width * sizeof *value);
        for (step = -1; step < 5; step++)
            if (zpkg_animation_sample(&animation, n, animation.info->duration * (float)step / 3, value, c->width))
                abort();
        free(value);
    }
    if (is_intact) TEXT(animation, animation.info->name), TEXT(animation, animation.info->extras);
    if (is_intact && animation.channel_count) exercise_binding(&animation);
    for (n = 0; is_intact && n < animation.event_count; n++) {
        TEXT(animation, animation.events[n].name);
        sink = sink + zpkg_event_count(&animation, &animation.events[n], 0.1, 99);
    }
    if (is_intact) sink = sink + (zpkg_root_step(&animation, 0.1, 99).rotation[1] > 0);
    free(unpacked);
    return is_intact;
}

static int exercise_strings(const void *data, size_t size) {
    zpkg_strings strings;
    if (zpkg_strings_view(&strings, data, size) != ZPKG_OK) return 0;
    sink = sink + (uint32_t)strlen(zpkg_translate(&strings, "door", "Open"));
    for (uint64_t n = 0; n < 6; n++)
        sink = sink + (uint32_t)strlen(zpkg_translate_plural(&strings, NULL, "coin", "coins", n));
    return 1;
}

static int exercise_languages(const void *data, size_t size) {
    zpkg_languages languages;
    if (zpkg_languages_view(&languages, data, size) != ZPKG_OK) return 0;
    for (uint32_t n = 0; n < languages.language_count; n++) {
        const zpkg_language *language = &languages.languages[n];
        sink = sink + !zpkg_language_for(&languages, languages.text + language->locale.first, 0);
        for (uint32_t i = 0; i < language->chunks.count; i++)
            TEXT(languages, languages.chunks[language->chunks.first + i].name);
    }
    return 1;
}

static int exercise_font(const void *data, size_t size) {
    static const char line[] = "AV \xD1\x8B?\xF0\x9F";
    zpkg_font font;
    zpkg_quad quads[3];
    if (zpkg_font_view(&font, data, size) != ZPKG_OK) return 0;
    sink = sink + (uint32_t)zpkg_font_line(&font, line, sizeof line - 1, 20, quads, 3, NULL);
    return 1;
}

static void exercise_members(const zpkg_reflection *reflection, zpkg_span members) {
    uint32_t n;
    for (n = 0; n < members.count; n++) TEXT(*reflection, reflection->members[members.first + n].name);
}

static int exercise_reflection(const void *data, size_t size) {
    zpkg_reflection r;
    uint32_t n;
    if (zpkg_reflection_view(&r, data, size) != ZPKG_OK) return 0;
    TEXT(r, r.info->entry), TEXT(r, r.info->push_constants.name);
    exercise_members(&r, r.info->push_constants.members);
    for (n = 0; n < r.descriptor_count; n++)
        TEXT(r, r.descriptors[n].name), exercise_members(&r, r.descriptors[n].members);
    for (n = 0; n < r.constant_count; n++)
        TEXT(r, r.constants[n].name), touch(r.constants[n].value, r.constants[n].size);
    for (n = 0; n < r.input_count; n++) TEXT(r, r.inputs[n].name);
    return 1;
}

static int exercise_atlas(const void *data, size_t size) {
    zpkg_atlas atlas;
    const zpkg_sprite *found;
    uint32_t n;
    if (zpkg_atlas_view(&atlas, data, size) != ZPKG_OK) return 0;
    for (n = 0; n < atlas.sprite_count; n++) {
        const zpkg_sprite *sprite = &atlas.sprites[n];
        const char *name = atlas.text + sprite->name.first;
        touch(&atlas.pages[sprite->page], sizeof(zpkg_page));
        (void)zpkg_atlas_find(&atlas, name, &found);
        if (strlen(name) == sprite->name.count && found != sprite) abort();
        sink = sink + (zpkg_atlas_quad(&atlas, sprite).left < 0) + (uint32_t)zpkg_sprite_contains(&atlas, sprite, 1, 1);
    }
    for (n = 0; n < atlas.sequence_count; n++) {
        const zpkg_sequence *sequence = &atlas.sequences[n], *named;
        sink = sink + zpkg_atlas_sequence(&atlas, atlas.text + sequence->name.first + sequence->stem_size / 2, &named);
        touch(&atlas.sprites[zpkg_sequence_frame_at(&atlas, sequence, 1.5)->sprite], sizeof(zpkg_sprite));
    }
    touch(atlas.info, sizeof *atlas.info);
    return 1;
}

static int exercise_collision(const void *data, size_t size) {
    zpkg_collision collision;
    if (zpkg_collision_view(&collision, data, size) != ZPKG_OK) return 0;
    for (uint32_t n = 0; n < collision.shape_count; n++) {
        const zpkg_shape *shape = &collision.shapes[n];
        const zpkg_point *vertices = collision.vertices + shape->vertices.first;
        TOUCH(collision.vertices, shape->vertices);
        for (uint32_t t = 0; t < 3 * shape->triangles.count; t++)
            touch(vertices + collision.triangles[shape->triangles.first + t / 3].corners[t % 3], sizeof *vertices);
    }
    touch(collision.info, sizeof *collision.info);
    return 1;
}

/* The kind whose view accepts the payload, or ZPKG_FILE. */
static uint32_t exercise_payload(const void *data, size_t size) {
    zpkg_texture texture;
    zpkg_mesh mesh;
    zpkg_material material;
    zpkg_scene scene;
    uint32_t n, i;
    if (zpkg_texture_view(&texture, data, size) == ZPKG_OK) {
        for (n = 0; n < texture.level_count; n++) touch(texture.levels[n].data, texture.levels[n].size);
        zpkg_flipbook flipbook;
        if (zpkg_flipbook_view(&flipbook, data, size) != ZPKG_OK) abort();
        sink = sink + (zpkg_flipbook_duration(&flipbook, zpkg_flipbook_layer_at(&flipbook, 1.5)) > 0);
        return ZPKG_TEXTURE;
    }
    if (zpkg_mesh_view_encoded(&mesh, data, size) == ZPKG_OK) {
        TEXT(mesh, mesh.info->extras);
        for (n = 0; n < mesh.target_count; n++) TEXT(mesh, mesh.targets[n].name);
        for (n = 0; n < mesh.primitive_count; n++) {
            const zpkg_primitive *p = &mesh.primitives[n];
            TEXT(mesh, p->extras);
            for (i = 0; i < p->attributes.count; i++) TOUCH(mesh.data, mesh.attributes[p->attributes.first + i].data);
            for (i = 0; i < p->lods.count; i++) TOUCH(mesh.data, mesh.lods[p->lods.first + i].data);
            for (i = 0; mesh.lod_meshlets && i < p->lods.count; i++) {
                const zpkg_lod_meshlets *lod = &mesh.lod_meshlets[p->lods.first + i];
                TOUCH(mesh.meshlets, lod->meshlets), TOUCH(mesh.meshlet_vertices, lod->vertices);
                TOUCH(mesh.meshlet_corners, lod->corners);
            }
        }
        return ZPKG_MESH;
    }
    if (zpkg_material_view(&material, data, size) == ZPKG_OK) {
        TEXT(material, material.info->name), TEXT(material, material.info->extensions);
        for (n = 0; n < material.texture_count; n++) TEXT(material, material.textures[n].slot_name);
        for (n = 0; n < material.reference_count; n++) TEXT(material, material.references[n].name);
        for (n = 0; n < material.shader_count; n++) {
            const zpkg_uuid *shader = zpkg_material_shader(&material, material.text + material.shaders[n].name.first);
            touch(shader, sizeof *shader);
        }
        for (n = 0; n < material.parameter_count; n++) {
            const char *name = material.text + material.parameters[n].name.first;
            const zpkg_binding *binding = zpkg_parameter_texture(&material, name);
            const float *floats = zpkg_parameter_floats(&material, name, material.parameters[n].width);
            if (binding) TEXT(material, binding->slot_name);
            if (floats) touch(floats, material.parameters[n].width * sizeof *floats);
        }
        return ZPKG_MATERIAL;
    }
    if (zpkg_scene_view(&scene, data, size) == ZPKG_OK) {
        TOUCH(scene.uuids, scene.info->animations);
        for (n = 0; n < scene.entity_count; n++) {
            const zpkg_entity *e = &scene.entities[n];
            TEXT(scene, e->name), TEXT(scene, e->extras);
            TOUCH(scene.uuids, e->materials), TOUCH(scene.floats, e->weights), TOUCH(scene.instances, e->instances);
            sink = sink + zpkg_entity_collision(&scene, e).bytes[15];
            if (scene.hidden) touch(scene.hidden + n, 1);
            if (e->parent >= 0) TEXT(scene, scene.entities[e->parent].name);
            if (e->camera >= 0) TEXT(scene, scene.cameras[e->camera].name);
            if (e->light >= 0) TEXT(scene, scene.lights[e->light].name);
            for (i = 0; e->skin >= 0 && i < scene.skins[e->skin].joints.count; i++)
                TEXT(scene, scene.entities[scene.joints[scene.skins[e->skin].joints.first + i].entity].name);
        }
        for (n = 0; n < scene.variant_count; n++) {
            const zpkg_variant *v = &scene.variants[n];
            TEXT(scene, v->name), TEXT(scene, v->extras);
            for (i = 0; i < v->swaps.count; i++)
                TEXT(scene, scene.entities[scene.swaps[v->swaps.first + i].entity].name);
        }
        for (n = 0; n < scene.reference_count; n++) {
            TEXT(scene, scene.references[n].name);
            if (scene.references[n].entity >= 0) TEXT(scene, scene.entities[scene.references[n].entity].name);
        }
        return ZPKG_SCENE;
    }
    if (exercise_reflection(data, size)) return ZPKG_REFLECTION;
    if (exercise_collision(data, size)) return ZPKG_COLLISION;
    if (exercise_strings(data, size)) return ZPKG_STRINGS;
    if (exercise_font(data, size)) return ZPKG_FONT;
    if (exercise_languages(data, size)) return ZPKG_LANGUAGES;
    if (exercise_atlas(data, size)) return ZPKG_ATLAS;
    return exercise_animation(data, size) ? ZPKG_ANIMATION : ZPKG_FILE;
}

static uint64_t bytes_fetched;

static int read_from_memory(void *user, uint64_t offset, void *out, size_t size) {
    bytes_fetched += size;
    memcpy(out, (const uint8_t *)user + offset, size);
    return 0;
}

/* The caller frees `*data`, which is exactly as large as the payload. */
static zpkg_result read_entry(const zpkg_entry *entry, void **data) {
    size_t scratch_size = zpkg_scratch_size(entry);
    void *scratch = malloc(scratch_size);
    zpkg_result result = zpkg_read(entry, *data = malloc(entry->size), entry->size, scratch, scratch_size);
    free(scratch);
    return result;
}

static zpkg_result read_range(const zpkg_entry *entry, uint64_t offset, size_t size, void **data) {
    size_t scratch_size = zpkg_range_scratch_size(entry);
    void *scratch = malloc(scratch_size);
    zpkg_result result = zpkg_read_range(entry, offset, size, *data = malloc(size), scratch, scratch_size);
    free(scratch);
    return result;
}

/* As a game with its own IO does: it copies the stored bytes out, and has them decoded. */
static zpkg_result read_by_regions(const zpkg_entry *entry, void **data) {
    uint8_t *out = (uint8_t *)(*data = malloc(entry->size));
    zpkg_result result = ZPKG_OK;
    zpkg_region region;
    for (uint32_t n = 0; result == ZPKG_OK && n < entry->region_count; n++) {
        if ((result = zpkg_region_at(entry, n, &region)) != ZPKG_OK) break;
        const uint8_t *pak = region.pak->memory_ ? region.pak->memory_ : (const uint8_t *)region.pak->user_;
        size_t scratch_size = zpkg_decode_scratch_size(&region);
        void *stored = memcpy(malloc(region.stored_size + 1u), pak + region.offset, region.stored_size);
        void *scratch = malloc(scratch_size);
        result = zpkg_decode(&region, stored, out + region.start, region.size, scratch, scratch_size);
        free(stored), free(scratch);
    }
    return result;
}

static zpkg_result read_dependencies(const zpkg_entry *entry, void **data, size_t *size) {
    uint32_t count;
    zpkg_result result = zpkg_dependencies(entry, NULL, 0, &count);
    *data = malloc(*size = count * sizeof(zpkg_uuid));
    return result == ZPKG_BAD_BUFFER ? zpkg_dependencies(entry, (zpkg_uuid *)*data, count, &count) : result;
}
