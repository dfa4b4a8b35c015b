/* released KIND: what that kind's view says of the payload on standard input. It is built with an older zpkg.h. */
#include <stdio.h>
#include <zpkg.h>

#define VIEW(kind)                                                            \
    if (!strcmp(arguments[count - 1], #kind)) {                               \
        zpkg_##kind view;                                                     \
        printf("%s", zpkg_message(zpkg_##kind##_view(&view, payload, size))); \
    }

int main(int count, char **arguments) {
    static uint32_t payload[1 << 16];
    size_t size = fread(payload, 1, sizeof payload, stdin);
    VIEW(mesh);
    VIEW(material);
    VIEW(scene);
    VIEW(animation);
    VIEW(reflection);
    VIEW(atlas);
    return 0;
}
