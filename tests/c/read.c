/* read [--callback] [--by-suffix] [--together] [--platform=P] [--stamp=S] [--offset=N] PAK...
 * Mounts the paks at /pak. For each name on standard input, prints its size and payload, or a message.
 * After a tab, a name may have `OFFSET SIZE`, `regions`, `uses`, `kind` or `payload`. `?fetched` prints what the
 * callback has read. */
#define _POSIX_C_SOURCE 200809L
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "exercise.h"

static zpkg_result answer(const zpkg_entry *entry, const char *question, void **data, size_t *size) {
    unsigned long long offset;
    zpkg_result result;
    *size = entry->size;
    if (!strcmp(question, "regions")) return read_by_regions(entry, data);
    if (!strcmp(question, "uses")) return read_dependencies(entry, data, size);
    if (!strcmp(question, "kind")) return *data = memset(malloc(*size = 1), (int)entry->kind, 1), ZPKG_OK;
    if (!strcmp(question, "payload")) {
        *size = (size_t)sprintf((char *)(*data = malloc(64)), "%p %llx", (const void *)entry->pak,
                                (unsigned long long)entry->payload_id);
        return ZPKG_OK;
    }
    if (sscanf(question, "%llu %zu", &offset, size) == 2) return read_range(entry, offset, *size, data);
    result = read_entry(entry, data);
    if (entry->kind == ZPKG_FILE || entry->kind == ZPKG_SHADER || entry->kind == ZPKG_SOUND) return result;
    if (entry->kind == ZPKG_TYPEFACE) return result;
    if (result == ZPKG_OK && exercise_payload(*data, *size) != entry->kind) puts("its view refuses it");
    return result;
}

int main(int count, char **arguments) {
    static zpkg_pak paks[ZPKG_MAX_LAYERS];
    static char name[4096];
    const zpkg_pak *opened[ZPKG_MAX_LAYERS];
    zpkg_mount mount;
    zpkg_result result = ZPKG_OK;
    size_t offset = 0;
    uint32_t pak_count = 0;
    int callback = 0, by_suffix = 0, together = 0;
    zpkg_mount_init(&mount, "/pak", NULL, NULL);
    for (int n = 1; n < count && result == ZPKG_OK; n++) {
        const char *word = arguments[n];
        if (!strcmp(word, "--callback"))
            callback = 1;
        else if (!strcmp(word, "--by-suffix"))
            by_suffix = 1;
        else if (!strcmp(word, "--together"))
            together = 1;
        else if (!strncmp(word, "--platform=", 11))
            mount.platform = word + 11;
        else if (!strncmp(word, "--stamp=", 8))
            mount.stamp = word + 8;
        else if (!strncmp(word, "--offset=", 9))
            offset = (size_t)atol(word + 9);
        else {
            int file = open(word, O_RDONLY);
            size_t size = (size_t)lseek(file, 0, SEEK_END);
            uint8_t *start = (uint8_t *)mmap(NULL, size, PROT_READ, MAP_SHARED, file, 0) + offset;
            zpkg_pak *pak = &paks[pak_count];
            opened[pak_count++] = pak;
            result = callback ? zpkg_open_callback(pak, read_from_memory, start, size - offset)
                              : zpkg_open_memory(pak, start, size - offset);
            if (result == ZPKG_OK && !together) result = zpkg_mount_add(&mount, pak);
        }
    }
    if (result == ZPKG_OK && together) result = zpkg_mount_add_all(&mount, opened, pak_count);
    if (result != ZPKG_OK) return puts(zpkg_message(result)) < 0;
    while (fgets(name, sizeof name, stdin)) {
        zpkg_entry entry;
        void *data = NULL;
        size_t size = 0;
        char *question;
        name[strcspn(name, "\n")] = 0;
        if (*(question = name + strcspn(name, "\t"))) *question++ = 0;
        if (*name == '?') {
            printf("%s %llu\n", name + 1, (unsigned long long)(name[1] == 's' ? paks[0].size : bytes_fetched));
            continue;
        }
        result = (by_suffix ? zpkg_mount_find_by_suffix : zpkg_mount_find)(&mount, name, &entry);
        if (result == ZPKG_OK) result = answer(&entry, question, &data, &size);
        if (result == ZPKG_OK) {
            printf("%zu\n", size);
            fwrite(data, 1, size, stdout);
        } else {
            puts(zpkg_message(result));
        }
        free(data);
    }
    return 0;
}
