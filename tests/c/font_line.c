/* Lays each line of its input out in a font: font_line PAYLOAD SIZE CAPACITY. It prints a JSON list for each. */
#include <stdio.h>
#include <stdlib.h>

#include "zpkg.h"

static uint64_t payload[1 << 16];

int main(int count, char **arguments) {
    FILE *file = count == 4 ? fopen(arguments[1], "rb") : NULL;
    zpkg_font font;
    char line[256];
    if (!file || zpkg_font_view(&font, payload, fread(payload, 1, sizeof payload, file)) != ZPKG_OK) return 1;
    fclose(file);
    const float size = strtof(arguments[2], NULL);
    const size_t capacity = strtoul(arguments[3], NULL, 10);
    while (fgets(line, sizeof line, stdin)) {
        /* Both have no room to spare, so that the sanitizer sees a step past either. */
        const size_t length = strlen(line) - 1;
        char *text = (char *)memcpy(malloc(length + !length), line, length);
        zpkg_quad *quads = capacity ? (zpkg_quad *)malloc(capacity * sizeof *quads) : NULL;
        float advance;
        const size_t needed = zpkg_font_line(&font, text, length, size, quads, capacity, &advance);
        printf("[%u, %f", (unsigned)needed, advance);
        for (size_t n = 0; n < needed && n < capacity; n++) {
            const zpkg_quad q = quads[n];
            printf(", %f, %f, %f, %f, %f, %f, %f, %f, %u", q.left, q.top, q.right, q.bottom, q.u0, q.v0, q.u1, q.v1,
                   q.page);
        }
        puts("]");
        free(text), free(quads);
    }
    return 0;
}
