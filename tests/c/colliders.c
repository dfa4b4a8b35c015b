/* colliders: prints where a scene's colliders are. Standard input has it, and in its second half the one it places. */
#include <stdio.h>
#include <stdlib.h>
#include <zpkg.h>

static uint32_t data[1 << 14];
static zpkg_scene outer, inner;

static zpkg_result load_scene(void *user, const zpkg_uuid *uuid, const zpkg_scene **scene) {
    (void)user, (void)uuid;
    *scene = &inner;
    return ZPKG_OK;
}

int main(void) {
    const zpkg_loader loader = {NULL, load_scene, NULL};
    size_t size = fread(data, 1, sizeof data, stdin), half = size / 2;
    zpkg_flat flat;
    if (zpkg_scene_view(&outer, data, half) || zpkg_scene_view(&inner, (char *)data + half, half)) abort();
    if (zpkg_flat_size(&outer, &loader, &size)) abort();
    void *memory = malloc(size);
    if (zpkg_flatten(&flat, &outer, &loader, memory, size)) abort();
    const size_t count = zpkg_flat_colliders(&flat, NULL, 0);
    for (size_t capacity = 1; capacity <= count; capacity++) {
        zpkg_collider *all = (zpkg_collider *)malloc(capacity * sizeof *all), *last = all + capacity - 1;
        if (zpkg_flat_colliders(&flat, all, capacity) != count) abort();
        printf("%d %u %u %d", last->collision.bytes[15], last->model, last->entity, last->instance);
        printf(" %g %g %g\n", (double)last->world.m[12], (double)last->world.m[13], (double)last->world.m[14]);
        free(all);
    }
    free(memory);
    return 0;
}
