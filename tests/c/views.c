/* views QUESTION: answers it of the payload on standard input, through the public calls alone. */
#include <stdio.h>
#include <stdlib.h>
#include <zpkg.h>
/* Its own header may come after, or before. */
#include <zpkg_gdeflate.h>

static uint32_t data[1 << 18];

/* What each view says, given `size`. */
static void print_results(size_t size) {
    zpkg_texture texture;
    zpkg_mesh mesh;
    zpkg_material material;
    zpkg_scene scene;
    zpkg_animation clip;
    zpkg_atlas atlas;
    zpkg_collision collision;
    zpkg_reflection reflection;
    zpkg_languages languages;
    zpkg_font font;
    printf("texture: %s\n", zpkg_message(zpkg_texture_view(&texture, data, size)));
    printf("mesh: %s\n", zpkg_message(zpkg_mesh_view_encoded(&mesh, data, size)));
    printf("material: %s\n", zpkg_message(zpkg_material_view(&material, data, size)));
    printf("scene: %s\n", zpkg_message(zpkg_scene_view(&scene, data, size)));
    printf("animation: %s\n", zpkg_message(zpkg_animation_view(&clip, data, size)));
    printf("atlas: %s\n", zpkg_message(zpkg_atlas_view(&atlas, data, size)));
    printf("collision: %s\n", zpkg_message(zpkg_collision_view(&collision, data, size)));
    printf("font: %s\n", zpkg_message(zpkg_font_view(&font, data, size)));
    printf("languages: %s\n", zpkg_message(zpkg_languages_view(&languages, data, size)));
    printf("reflection: %s\n", zpkg_message(zpkg_reflection_view(&reflection, data, size)));
}

/* For each semantic and set that the first primitive has: those two, its buffer, and its second vertex's float. */
static zpkg_result print_attributes(size_t size) {
    zpkg_mesh mesh;
    zpkg_result result = zpkg_mesh_view(&mesh, data, size);
    for (uint32_t key = 0; !result && key < ZPKG_SEMANTIC_COUNT * 4; key++) {
        const zpkg_attribute *a = zpkg_find_attribute(&mesh, mesh.primitives, (zpkg_semantic)(key / 4), key % 4, -1);
        float value;
        if (!a || key / 4 == ZPKG_UV1) continue;
        memcpy(&value, mesh.data + a->data.first + a->stride + zpkg_attribute_buffer_offset(&mesh, a), sizeof value);
        printf("%u %u %d %g\n", key / 4, key % 4, zpkg_attribute_buffer(&mesh, a), (double)value);
    }
    return result;
}

static zpkg_result print_samplers(size_t size) {
    zpkg_material material;
    zpkg_result result = zpkg_material_view(&material, data, size);
    for (uint32_t n = 0; !result && n < material.texture_count; n++) {
        const zpkg_binding *t = &material.textures[n];
        if (t->slot < ZPKG_SLOT_COUNT) printf("%u %d %d\n", t->slot, t->mip_filter, t->top_level_only);
    }
    return result;
}

static zpkg_result print_texture(size_t size) {
    zpkg_texture t;
    zpkg_result result = zpkg_texture_view(&t, data, size);
    if (result) return result;
    printf("%u %u %u %u %u", t.vk_format, t.width, t.level_count, t.alpha, (unsigned)t.levels[0].size);
    if (t.depth || t.has_harmonics)
        printf(" | %u %u %g %g", t.depth, t.levels[t.level_count - 1].depth, t.harmonics[0][0], t.harmonics[8][2]);
    return result;
}

static void print_mistakes(size_t size) {
    zpkg_pak pak;
    zpkg_scene scene;
    puts(zpkg_message(zpkg_open_memory(&pak, NULL, size)));
    puts(zpkg_message(zpkg_open_callback(&pak, NULL, NULL, size)));
    puts(zpkg_message(zpkg_scene_view(&scene, NULL, size)));
    memmove((char *)data + 1, data, size);
    puts(zpkg_message(zpkg_scene_view(&scene, (char *)data + 1, size)));
    puts(zpkg_message(zpkg_open_memory(&pak, data, size)));
}

int main(int count, char **arguments) {
    size_t size = fread(data, 1, sizeof data, stdin);
    const char *question = arguments[count - 1];
    zpkg_result result = ZPKG_OK;
    if (!strcmp(question, "results")) print_results(size);
    if (!strcmp(question, "capacity")) print_results(sizeof data);
    if (!strcmp(question, "attributes")) result = print_attributes(size);
    if (!strcmp(question, "samplers")) result = print_samplers(size);
    if (!strcmp(question, "texture")) result = print_texture(size);
    if (!strcmp(question, "mistakes")) print_mistakes(size);
    if (!strcmp(question, "version")) printf("%d", ZPKG_VERSION);
    if (result) printf("%s", zpkg_message(result));
    return 0;
}
