/* The view of a collision, and where a flat scene's colliders are. */

static inline zpkg_result zpkg_collision_view(zpkg_collision *collision, const void *payload, size_t size) {
    ZPKG_TRY_(zpkg_open_collision_(collision, payload, size));
    for (uint32_t n = 0; n < collision->shape_count; n++) {
        const zpkg_shape *shape = &collision->shapes[n];
        const zpkg_triangle *triangles = collision->triangles + shape->triangles.first;
        for (uint32_t t = 0; t < shape->triangles.count; t++)
            for (int corner = 0; corner < 3; corner++)
                ZPKG_REQUIRE_(triangles[t].corners[corner] < shape->vertices.count);
    }
    return ZPKG_OK;
}

static inline size_t zpkg_flat_colliders(const zpkg_flat *flat, zpkg_collider *out, size_t capacity) {
    size_t count = 0;
    zpkg_collider collider;
    for (collider.model = 0; collider.model < flat->model_count; collider.model++) {
        const zpkg_model *model = &flat->models[collider.model];
        const zpkg_scene *scene = model->pose.scene;
        for (collider.entity = 0; collider.entity < scene->entity_count; collider.entity++) {
            const zpkg_entity *entity = &scene->entities[collider.entity];
            const zpkg_span instances = entity->instances;
            const uint32_t copies = instances.count ? instances.count : 1;
            collider.collision = zpkg_entity_collision(scene, entity);
            if (zpkg_uuid_is_nil(&collider.collision)) continue;
            for (uint32_t n = 0; n < copies && count + n < capacity; n++) {
                const zpkg_matrix *world = &model->worlds[collider.entity];
                collider.world =
                    instances.count ? zpkg_beneath_(world, &scene->instances[instances.first + n]) : *world;
                collider.instance = instances.count ? (int32_t)n : -1;
                out[count + n] = collider;
            }
            count += copies;
        }
    }
    return count;
}
