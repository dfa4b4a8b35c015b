/* languages PAK...: answers each line of standard input, whose fields are parted by tabs, and ends the answer with a
 * byte 1. A context of "-" is none, and so is an empty plural.
 *     say PATH LOCALE CONTEXT MESSAGE PLURAL N    the translation, from all the catalogues that the locale finds
 *     find PATH LOCALE                            the paths, the best first
 *     list LOCALE                                 the languages that serve it, with their chunks */
#include <stdio.h>
#include <stdlib.h>
#include <zpkg.h>

enum { MOST_PAKS = 16, MOST_CATALOGUES = 4, LARGEST = 1 << 16 };

static uint32_t files[MOST_PAKS][LARGEST], payloads[MOST_CATALOGUES][LARGEST];
static zpkg_mount mount;

static void check(zpkg_result result) {
    if (result == ZPKG_OK) return;
    fprintf(stderr, "%s\n", zpkg_message(result));
    exit(1);
}

static void say(char **field) {
    zpkg_strings strings[MOST_CATALOGUES];
    zpkg_entry entry;
    unsigned count = 0;
    for (; count < MOST_CATALOGUES && !zpkg_mount_find_localized(&mount, field[1], field[2], count, &entry); count++) {
        check(zpkg_read(&entry, payloads[count], sizeof payloads[count], NULL, 0));
        check(zpkg_strings_view(&strings[count], payloads[count], entry.size));
        if (count) strings[count - 1].fallback = &strings[count];
    }
    const zpkg_strings *first = count ? strings : NULL;
    const char *context = strcmp(field[3], "-") ? field[3] : NULL;
    printf("%s", *field[5] ? zpkg_translate_plural(first, context, field[4], field[5], strtoull(field[6], NULL, 10))
                           : zpkg_translate(first, context, field[4]));
}

static void find(char **field) {
    zpkg_entry entry;
    zpkg_result result;
    char path[256];
    for (unsigned rank = 0; !(result = zpkg_mount_find_localized(&mount, field[1], field[2], rank, &entry)); rank++) {
        check(zpkg_entry_path(&entry, path, sizeof path));
        printf("%s ", path);
    }
    if (result != ZPKG_NOT_FOUND) printf("%s", zpkg_message(result));
}

static void list(char **field) {
    zpkg_entry entry;
    zpkg_languages languages;
    const zpkg_language *language;
    check(zpkg_mount_find(&mount, "languages.zlang", &entry));
    check(zpkg_read(&entry, payloads[0], sizeof payloads[0], NULL, 0));
    check(zpkg_languages_view(&languages, payloads[0], entry.size));
    for (unsigned rank = 0; (language = zpkg_language_for(&languages, field[1], rank)) != NULL; rank++) {
        printf("%s ", languages.text + language->locale.first);
        for (uint32_t n = 0; n < language->chunks.count; n++)
            printf("+%s ", languages.text + languages.chunks[language->chunks.first + n].name.first);
    }
}

int main(int count, char **arguments) {
    static zpkg_pak paks[MOST_PAKS];
    char line[4096];
    zpkg_mount_init(&mount, "/", NULL, NULL);
    for (int n = 1; n < count; n++) {
        FILE *file = fopen(arguments[n], "rb");
        check(zpkg_open_memory(&paks[n], files[n], fread(files[n], 1, sizeof files[n], file)));
        check(zpkg_mount_add(&mount, &paks[n]));
        fclose(file);
    }
    while (fgets(line, sizeof line, stdin)) {
        char *field[8] = {line}, **last = field;
        for (char *at = line; *at; at++)
            if (*at == '\t' || *at == '\n') *at = 0, *++last = at + 1;
        (line[0] == 's' ? say : line[0] == 'f' ? find : list)(field);
        putchar(1);
    }
    return 0;
}
