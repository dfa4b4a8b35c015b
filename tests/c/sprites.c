/* Reads the payload on standard input. Its arguments are sprites' names, or one of:
 *     --sequence NAME TIME...    --shape NAME    --flipbook TIME... */
#include <stdio.h>
#include <stdlib.h>
#include <zpkg.h>

static zpkg_result show_sprite(const zpkg_atlas *atlas, const char *name) {
    const zpkg_sprite *s;
    ZPKG_TRY_(zpkg_atlas_find(atlas, name, &s));
    printf("%s %u %d %d %d %d %d %d %d %d ", atlas->text + s->name.first, s->page, s->x, s->y, s->width, s->height,
           s->offset_x, s->offset_y, s->full_width, s->full_height);
    printf("%u %u %d %u\n", atlas->pages[s->page].width, atlas->pages[s->page].height,
           atlas->pages[s->page].texture.bytes[15], atlas->info->padding);
    return ZPKG_OK;
}

static zpkg_result show_sequence(const zpkg_atlas *atlas, const char *name, char **times) {
    const zpkg_sequence *sequence;
    ZPKG_TRY_(zpkg_atlas_sequence(atlas, name, &sequence));
    puts(atlas->text + sequence->name.first);
    for (; *times; times++) {
        const zpkg_frame *frame = zpkg_sequence_frame_at(atlas, sequence, atof(*times));
        printf("%s %.6f\n", atlas->text + atlas->sprites[frame->sprite].name.first, (double)frame->duration);
    }
    return ZPKG_OK;
}

/* Its quad, and whether each half texel round its pivot hits it. */
static zpkg_result show_shape(const zpkg_atlas *atlas, const char *name) {
    const zpkg_sprite *sprite;
    ZPKG_TRY_(zpkg_atlas_find(atlas, name, &sprite));
    zpkg_quad q = zpkg_atlas_quad(atlas, sprite);
    const float numbers[] = {q.left, q.top, q.right, q.bottom, q.u0, q.v0, q.u1, q.v1};
    for (int n = 0; n < 8; n++) printf("%.8f%c", (double)numbers[n], n < 7 ? ' ' : '\n');
    for (double y = -8; y < 8; y += 0.5)
        for (double x = -8; x < 8; x += 0.5) printf("%d", zpkg_sprite_contains(atlas, sprite, x, y));
    return ZPKG_OK;
}

static zpkg_result show_flipbook(const void *data, size_t size, char **times) {
    zpkg_flipbook flipbook;
    ZPKG_TRY_(zpkg_flipbook_view(&flipbook, data, size));
    printf("%u frames, %u plays\n", flipbook.frame_count, flipbook.plays);
    for (; *times; times++) {
        uint32_t layer = zpkg_flipbook_layer_at(&flipbook, atof(*times));
        printf("%u %.6f\n", layer, (double)zpkg_flipbook_duration(&flipbook, layer));
    }
    return ZPKG_OK;
}

static int tell(zpkg_result result) { return result && puts(zpkg_message(result)) < 0; }

int main(int count, char **arguments) {
    static uint32_t data[1 << 16];
    size_t size = fread(data, 1, sizeof data, stdin);
    const char *mode = count > 1 ? arguments[1] : "";
    zpkg_atlas atlas;
    if (!strcmp(mode, "--flipbook")) return tell(show_flipbook(data, size, arguments + 2));
    zpkg_result result = zpkg_atlas_view(&atlas, data, size);
    if (result) return tell(result);
    if (!strcmp(mode, "--sequence")) return tell(show_sequence(&atlas, arguments[2], arguments + 3));
    if (!strcmp(mode, "--shape")) return tell(show_shape(&atlas, arguments[2]));
    for (int n = 1; n < count; n++) tell(show_sprite(&atlas, arguments[n]));
    return 0;
}
