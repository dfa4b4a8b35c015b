/* Checks what a mesh's fields say of one another. */

enum { ZPKG_TRIANGLES_ = 3, ZPKG_MESHLET_VERTICES_ = 256, ZPKG_MESHLET_TRIANGLES_ = 512, ZPKG_SET_SHIFT_ = 16 };
enum { ZPKG_CODEC_RATIO_ = 1024 }; /* the meshopt codecs shrink no further */

static inline int zpkg_is_buffer_(const zpkg_mesh *mesh, zpkg_span data, uint64_t decoded) {
    if (mesh->info->codec == ZPKG_CODEC_NONE) return decoded == data.count;
    return decoded <= ZPKG_CODEC_RATIO_ * (uint64_t)data.count;
}

static inline zpkg_result zpkg_check_meshlets_(const zpkg_mesh *mesh, const zpkg_lod_meshlets *lod,
                                               uint32_t vertex_count) {
    uint64_t vertex = 0, corner = 0;
    for (uint32_t n = 0; n < lod->vertices.count; n++)
        ZPKG_REQUIRE_(mesh->meshlet_vertices[lod->vertices.first + n] < vertex_count);
    for (uint32_t n = 0; n < lod->meshlets.count; n++) {
        const zpkg_meshlet *m = &mesh->meshlets[lod->meshlets.first + n];
        ZPKG_REQUIRE_(m->vertices.first == vertex && m->vertices.count <= ZPKG_MESHLET_VERTICES_);
        ZPKG_REQUIRE_(m->first_corner == corner && m->triangle_count && m->triangle_count <= ZPKG_MESHLET_TRIANGLES_);
        vertex += m->vertices.count;
        corner += (3 * m->triangle_count + 3) / 4 * 4;
        ZPKG_REQUIRE_(vertex <= lod->vertices.count && corner <= lod->corners.count);
        for (uint32_t i = m->first_corner; i < corner; i++)
            ZPKG_REQUIRE_(mesh->meshlet_corners[lod->corners.first + i] < m->vertices.count);
    }
    return ZPKG_OK;
}

static inline zpkg_result zpkg_check_attribute_(const zpkg_mesh *mesh, const zpkg_attribute *a, uint32_t vertex_count) {
    uint64_t offset = zpkg_attribute_buffer_offset(mesh, a), size = zpkg_vertex_size_(a->vk_format);
    if (!size) return ZPKG_OK; /* a later release's format */
    ZPKG_REQUIRE_(offset + size <= a->stride && (a->stride | offset) % 4 == 0 && (!a->octahedral || a->stride == 4));
    ZPKG_REQUIRE_(zpkg_is_buffer_(mesh, a->data, (uint64_t)a->stride * vertex_count));
    return ZPKG_OK;
}

static inline zpkg_result zpkg_check_lod_(const zpkg_mesh *mesh, const zpkg_primitive *p, uint32_t number) {
    const zpkg_lod *lod = &mesh->lods[number];
    ZPKG_REQUIRE_(zpkg_is_buffer_(mesh, lod->data, (uint64_t)lod->index_count * p->index_size));
    ZPKG_REQUIRE_(p->topology != ZPKG_TRIANGLES_ || lod->index_count % 3 == 0);
    for (uint32_t n = 0; mesh->info->codec == ZPKG_CODEC_NONE && n < lod->index_count; n++) {
        const uint8_t *index = mesh->data + lod->data.first + (size_t)n * p->index_size;
        ZPKG_REQUIRE_((p->index_size == 2 ? zpkg_u16_(index) : zpkg_u32_(index)) < p->vertex_count);
    }
    return mesh->lod_meshlets ? zpkg_check_meshlets_(mesh, &mesh->lod_meshlets[number], p->vertex_count) : ZPKG_OK;
}

static inline zpkg_result zpkg_mesh_view_encoded(zpkg_mesh *mesh, const void *payload, size_t size) {
    ZPKG_TRY_(zpkg_open_mesh_(mesh, payload, size));
    if (mesh->info->codec >= ZPKG_CODEC_COUNT) return ZPKG_WRONG_VERSION;
    for (uint32_t n = 0; n < mesh->primitive_count; n++) {
        const zpkg_primitive *p = &mesh->primitives[n];
        if (p->index_size != 2 && p->index_size != 4) return ZPKG_WRONG_VERSION;
        for (uint32_t i = 0; i < p->attributes.count; i++)
            ZPKG_TRY_(zpkg_check_attribute_(mesh, &mesh->attributes[p->attributes.first + i], p->vertex_count));
        for (uint32_t i = 0; i < p->lods.count; i++) ZPKG_TRY_(zpkg_check_lod_(mesh, p, p->lods.first + i));
    }
    return ZPKG_OK;
}

static inline zpkg_result zpkg_mesh_view(zpkg_mesh *mesh, const void *payload, size_t size) {
    ZPKG_TRY_(zpkg_mesh_view_encoded(mesh, payload, size));
    if (mesh->info->codec == ZPKG_CODEC_NONE) return ZPKG_OK;
    memset(mesh, 0, sizeof *mesh); /* a caller that ignores the result still uploads nothing */
    return ZPKG_NOT_IN_PLACE;
}

static inline const zpkg_attribute *zpkg_find_attribute(const zpkg_mesh *mesh, const zpkg_primitive *primitive,
                                                        zpkg_semantic semantic, uint32_t set, int32_t target) {
    uint64_t key = semantic == ZPKG_UV0 && set == 1 ? (uint64_t)ZPKG_UV1 : semantic | (uint64_t)set << ZPKG_SET_SHIFT_;
    for (uint32_t n = 0; n < primitive->attributes.count; n++) {
        const zpkg_attribute *a = &mesh->attributes[primitive->attributes.first + n];
        if (a->semantic == key && a->target == target && zpkg_vertex_size_(a->vk_format)) return a;
    }
    return NULL;
}
