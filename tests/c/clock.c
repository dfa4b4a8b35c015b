/* clock CLIP CLOCK...: a line for each clock after the first. It has the time, the root's place, the root's step from
 * the clock before, and how often each event came in between. */
#include <stdio.h>
#include <stdlib.h>
#include <zpkg.h>

static uint32_t file[1 << 16], unpacked[1 << 16];

static void print_transform(zpkg_transform transform) {
    for (int n = 0; n < 3; n++) printf("%.9g ", (double)transform.translation[n]);
    for (int n = 0; n < 4; n++) printf("%.9g ", (double)transform.rotation[n]);
    for (int n = 0; n < 3; n++) printf("%.9g ", (double)transform.scale[n]);
}

int main(int count, char **arguments) {
    FILE *stream = fopen(arguments[1], "rb");
    size_t size = fread(file, 1, sizeof file, stream);
    zpkg_animation clip;
    fclose(stream);
    if (zpkg_animation_unpack(&clip, file, size, unpacked, sizeof unpacked) != ZPKG_OK) return 1;
    for (int n = 3; n < count; n++) {
        const double from = atof(arguments[n - 1]), to = atof(arguments[n]);
        printf("%.9g ", (double)zpkg_animation_time(&clip, to));
        print_transform(zpkg_root_at(&clip, to));
        print_transform(zpkg_root_step(&clip, from, to));
        for (uint32_t e = 0; e < clip.event_count; e++)
            printf("%u ", zpkg_event_count(&clip, &clip.events[e], from, to));
        printf("\n");
    }
    return 0;
}
