/* Prints the last meshlet of the last LOD of the mesh on standard input. */
#include <stdio.h>
#include <zpkg.h>

int main(void) {
    static uint32_t data[1 << 18];
    size_t size = fread(data, 1, sizeof data, stdin);
    zpkg_mesh mesh;
    const zpkg_lod_meshlets *lod;
    const zpkg_meshlet *m;
    uint32_t n;
    if (zpkg_mesh_view_encoded(&mesh, data, size) != ZPKG_OK) return printf("refused") < 0;
    lod = &mesh.lod_meshlets[mesh.primitives->lods.count - 1];
    m = &mesh.meshlets[lod->meshlets.first + lod->meshlets.count - 1];
    printf("%g %g %g", m->radius, m->cone_cutoff, m->cone_apex[2]);
    for (n = 0; n < 3 * m->triangle_count; n++) {
        uint8_t place = mesh.meshlet_corners[lod->corners.first + m->first_corner + n];
        printf(" %u", mesh.meshlet_vertices[lod->vertices.first + m->vertices.first + place]);
    }
    return 0;
}
