/* ranges PAK NAME: prints the microseconds that 64 KiB from a random place of the entry takes, through pread. */
#define _POSIX_C_SOURCE 200809L
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>
#include <zpkg.h>

enum { RANGE = 1 << 16, READS = 300 };

static int fetch(void *user, uint64_t offset, void *out, size_t size) {
    return pread(*(int *)user, out, size, (off_t)offset) != (ssize_t)size;
}

static double microseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

int main(int count, char **arguments) {
    static char out[RANGE];
    int file = count == 3 ? open(arguments[1], O_RDONLY) : -1;
    zpkg_pak pak;
    zpkg_entry entry;
    if (file < 0 || zpkg_open_callback(&pak, fetch, &file, (uint64_t)lseek(file, 0, SEEK_END))) return 1;
    if (zpkg_find(&pak, arguments[2], &entry)) return 1;
    size_t scratch_size = zpkg_range_scratch_size(&entry);
    void *scratch = malloc(scratch_size);
    double started = microseconds();
    for (int n = 0; n < READS; n++)
        if (zpkg_read_range(&entry, (uint64_t)rand() % (entry.size - RANGE), RANGE, out, scratch, scratch_size))
            return 1;
    printf("%f\n", (microseconds() - started) / READS);
    return 0;
}
