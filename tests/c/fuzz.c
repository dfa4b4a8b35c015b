/* Treats its input as a pak and as a payload. With -DLIBFUZZER it is a libFuzzer target, in which every
 * checksum is 0. Otherwise it takes inputs from standard input, each after its u32 size. */
#ifdef LIBFUZZER
#define ZPKG_CRC32(crc, bytes, size) ((void)(crc), (void)(bytes), (void)(size), 0u)
#endif
#include <stdio.h>

#include "exercise.h"

static unsigned long entries_read;

static void exercise_pak(const zpkg_pak *pak) {
    static char path[65537];
    zpkg_mount mount;
    zpkg_entry entry, found;
    uint32_t n;
    zpkg_mount_init(&mount, "/pak", NULL, NULL);
    (void)zpkg_mount_add(&mount, pak), (void)zpkg_mount_add(&mount, pak), (void)zpkg_expect(pak, "PC_Vulkan", "x");
    (void)zpkg_mount_find_by_suffix(&mount, "/pak/a\\\xC3\x89/00000000-0000-0000-0000-000000000001.tex", &found);
    for (n = 0; n < pak->count && n < 64; n++) {
        const void *in_place;
        void *data;
        size_t size;
        if (zpkg_entry_at(pak, n, &entry) != ZPKG_OK || entry.size > 1 << 24) continue;
        if (zpkg_entry_path(&entry, path, sizeof path) == ZPKG_OK) (void)zpkg_mount_find(&mount, path, &found);
        (void)zpkg_mount_find_uuid(&mount, &entry.uuid, &found);
        if (zpkg_in_place(&entry, &in_place) == ZPKG_OK) exercise_payload(in_place, entry.size);
        if (read_entry(&entry, &data) == ZPKG_OK) exercise_payload(data, entry.size), entries_read++;
        free(data);
        (void)read_range(&entry, entry.size / 3, entry.size / 2, &data), free(data);
        (void)read_by_regions(&entry, &data), free(data);
        (void)read_dependencies(&entry, &data, &size), free(data);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    zpkg_pak pak;
    exercise_payload(data, size);
    (void)zpkg_open_memory(&pak, data, size);
    exercise_pak(&pak);
    (void)zpkg_open_callback(&pak, read_from_memory, (void *)data, size);
    exercise_pak(&pak);
    return 0;
}

#ifndef LIBFUZZER
int main(void) {
    unsigned long inputs = 0;
    for (uint32_t size; fread(&size, 4, 1, stdin) == 1; inputs++) {
        uint8_t *data = (uint8_t *)malloc(size);
        if (fread(data, 1, size, stdin) != size) return 1;
        LLVMFuzzerTestOneInput(data, size);
        free(data);
    }
    printf("%lu %lu\n", inputs, entries_read);
    return 0;
}
#endif
