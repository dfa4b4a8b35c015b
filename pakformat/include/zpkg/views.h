/* The views of materials, scenes and reflections. */

static inline zpkg_result zpkg_material_view(zpkg_material *material, const void *payload, size_t size) {
    return zpkg_open_material_(material, payload, size);
}

static inline zpkg_result zpkg_scene_view(zpkg_scene *scene, const void *payload, size_t size) {
    return zpkg_open_scene_(scene, payload, size);
}

static inline zpkg_result zpkg_reflection_view(zpkg_reflection *reflection, const void *payload, size_t size) {
    return zpkg_open_reflection_(reflection, payload, size);
}
