// Tangents by MikkTSpace's rules, which bakers use: projected at each corner, weighted by its angle, and summed over a
// fan. A fan is the corners that share a position, normal, UV and handedness, and are joined by edges.
#include "vectors.h"

#define PI 3.14159265358979323846
#define NONE UINT32_MAX

typedef struct {
    double u, v;
} Uv;

typedef struct {
    const Vector *positions, *normals;
    const Uv *uvs;
    const uint32_t *indices;
    const uint32_t *welded;  // for each index: equal where position, normal and UV are
} Mesh;

// One of the corners round a vertex. Each is known by its place among them.
typedef struct {
    Vector weighted, fan_sum;
    uint32_t next, previous;  // the welded vertices at the other ends of its edges
    uint32_t queued;          // the next corner with the same `previous`
    uint32_t parent;          // leads to the corner that stands for its fan
    bool is_solid, has_area, is_mirrored;
} Corner;

// By Taylor's series, which for a sine of up to a half is within 1e-13.
INLINE double arcsine(double sine) {
    double sum = 0, power = sine, factor = 1;
    UNROLL
    for (int odd = 1; odd < 36; odd += 2) {
        sum += factor / odd * power;
        power *= sine * sine;
        factor *= odd / (odd + 1.0);
    }
    return sum;
}

// To the nearest millionth of a radian.
INLINE double angle_between(Vector a, Vector b) {
    double cosine = dot(a, b), size = __builtin_elementwise_min(__builtin_fabs(cosine), 1.0);
    double arc = arcsine(__builtin_elementwise_min(size, __builtin_sqrt((1 - size) / 2)));
    double acute = size > 0.5 ? 2 * arc : PI / 2 - arc;
    return ((cosine < 0 ? PI - acute : acute) * 1e6 + 0x1p52 - 0x1p52) / 1e6;
}

INLINE Vector flattened(Vector direction, Vector normal) {
    return normalized(minus(direction, times(normal, dot(normal, direction))), (Vector){0});
}

INLINE Corner measure_corner(const Mesh *mesh, uint32_t corner) {
    const uint32_t *triangle = mesh->indices + corner - corner % 3;
    uint32_t here = triangle[corner % 3], next = triangle[(corner + 1) % 3], previous = triangle[(corner + 2) % 3];
    const Vector *positions = mesh->positions, normal = mesh->normals[here];
    Vector first = minus(positions[triangle[1]], positions[triangle[0]]);
    Vector second = minus(positions[triangle[2]], positions[triangle[0]]);
    bool is_solid =
        !is_zero(first) && !is_zero(second) && !is_zero(minus(positions[triangle[2]], positions[triangle[1]]));
    Uv a = mesh->uvs[triangle[0]], b = mesh->uvs[triangle[1]], c = mesh->uvs[triangle[2]];
    double area = is_solid ? (b.u - a.u) * (c.v - a.v) - (b.v - a.v) * (c.u - a.u) : 0;
    Vector along_u = times(minus(times(first, c.v - a.v), times(second, b.v - a.v)), (area > 0) - (area < 0));
    double angle = angle_between(flattened(minus(positions[next], positions[here]), normal),
                                 flattened(minus(positions[previous], positions[here]), normal));
    return (Corner){.weighted = times(flattened(along_u, normal), angle),
                    .next = mesh->welded[next],
                    .previous = mesh->welded[previous],
                    .is_solid = is_solid,
                    .has_area = area != 0,
                    // V runs downwards in glTF, so an unmirrored triangle has a negative area here.
                    .is_mirrored = area > 0};
}

// A triangle with no UV area has no handedness, and takes that of its neighbours.
INLINE void lend_handedness(Corner *ring, uint32_t count) {
    bool has_side[2] = {false, false};
    for (uint32_t at = 0; at < count; at++) has_side[ring[at].is_mirrored] |= ring[at].has_area;
    for (uint32_t at = 0; at < count; at++) ring[at].is_mirrored |= has_side[true] && !has_side[false];
}

INLINE uint32_t fan_of(Corner *ring, uint32_t at) {
    while (ring[at].parent != at) at = ring[at].parent = ring[ring[at].parent].parent;
    return at;
}

// An edge that leaves the vertex is paired with one that arrives from the same place. Where many coincide, they pair
// off in order. No fan spans two hands, or a collapsed triangle. `queues` is all NONE before and after.
INLINE void join_fans(Corner *ring, uint32_t count, uint32_t *queues) {
    for (uint32_t at = count; at--;) {
        ring[at].parent = at;
        if (!ring[at].is_solid) continue;
        ring[at].queued = queues[ring[at].previous];
        queues[ring[at].previous] = at;
    }
    for (uint32_t at = 0; at < count; at++) {
        uint32_t beside = queues[ring[at].next];
        if (!ring[at].is_solid || beside == NONE) continue;
        queues[ring[at].next] = ring[beside].queued;
        if (ring[at].is_mirrored == ring[beside].is_mirrored) ring[fan_of(ring, at)].parent = fan_of(ring, beside);
    }
    for (uint32_t at = 0; at < count; at++) queues[ring[at].previous] = NONE;
}

static Vector any_tangent(Vector normal) {
    double x = __builtin_fabs(normal.x), y = __builtin_fabs(normal.y), z = __builtin_fabs(normal.z);
    Vector axis = x <= y && x <= z ? (Vector){1, 0, 0} : y <= z ? (Vector){0, 1, 0} : (Vector){0, 0, 1};
    return normalized(cross(normal, axis), (Vector){1, 0, 0});
}

INLINE void write_tangents(const Mesh *mesh, const uint32_t *corners, Corner *ring, uint32_t count, float *tangents) {
    Vector hand_sums[2] = {0};
    for (uint32_t at = 0; at < count; at++) {
        Vector *fan_sum = &ring[fan_of(ring, at)].fan_sum, *hand_sum = &hand_sums[ring[at].is_mirrored];
        *fan_sum = plus(*fan_sum, ring[at].weighted);
        *hand_sum = plus(*hand_sum, ring[at].weighted);
    }
    for (uint32_t at = 0; at < count; at++) {
        Vector sum = ring[fan_of(ring, at)].fan_sum;
        if (is_zero(sum)) sum = hand_sums[ring[at].is_mirrored];  // a fan with no direction borrows its vertex's
        float *tangent = tangents + 4 * (int64_t)corners[at];
        store_vector(tangent, dot(sum, sum) > 1e-12 ? normalized(sum, sum)
                                                    : any_tangent(mesh->normals[mesh->indices[corners[at]]]));
        tangent[3] = ring[at].is_mirrored ? -1 : 1;
    }
}

// Lists the corners by welded vertex. `starts` is zeroed, with a word for each vertex and one for the end.
EXPORT void list_corners(const uint32_t *indices, int64_t count, const uint32_t *welded, int64_t vertex_count,
                         uint32_t *starts, uint32_t *corners) {
    for (int64_t corner = 0; corner < count; corner++) starts[welded[indices[corner]]]++;
    for (int64_t vertex = 0; vertex < vertex_count; vertex++) starts[vertex + 1] += starts[vertex];
    for (int64_t corner = count; corner--;) corners[--starts[welded[indices[corner]]]] = corner;
}

// Writes the tangents of the corners of `count` vertices. `ring` has room for the corners of any one, and `queues` a
// word for each vertex.
EXPORT void make_tangents(const Vector *positions, const Vector *normals, const Uv *uvs, const uint32_t *indices,
                          const uint32_t *welded, const uint32_t *corners, const uint32_t *starts, int64_t count,
                          Corner *ring, uint32_t *queues, float *tangents) {
    Mesh mesh = {positions, normals, uvs, indices, welded};
    for (int64_t vertex = 0; vertex < count; vertex++) queues[vertex] = NONE;
    for (int64_t vertex = 0; vertex < count; vertex++) {
        const uint32_t *own = corners + starts[vertex];
        uint32_t size = starts[vertex + 1] - starts[vertex];
        for (uint32_t at = 0; at < size; at++) ring[at] = measure_corner(&mesh, own[at]);
        lend_handedness(ring, size);
        join_fans(ring, size, queues);
        write_tangents(&mesh, own, ring, size, tangents);
    }
}
