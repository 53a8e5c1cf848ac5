/* The reference generator as a program, and the benchmark's baseline:
 *
 *     plain [--tokens] [-k K] < words
 *
 * A unit is a UTF-8 code point or a token. Lists must be clean. */
#include "reference.h"

#include <stdlib.h>
#include <string.h>

enum { LINE_BYTES = 8192 };

static size_t split_characters(const char *line, const char **units, char *storage) {
    size_t count = 0;
    while (*line && count < REFERENCE_MAX_UNITS) {
        units[count++] = storage;
        do
            *storage++ = *line++;
        while ((*line & 0xC0) == 0x80);
        *storage++ = '\0';
    }
    return count;
}

static size_t split_tokens(char *line, const char **units) {
    size_t count = 0;
    for (char *token = strtok(line, " "); token && count < REFERENCE_MAX_UNITS;
         token = strtok(NULL, " "))
        units[count++] = token;
    return count;
}

int main(int count, char **arguments) {
    bool tokens = false;
    size_t take = 0;
    for (int i = 1; i < count; i++) {
        if (strcmp(arguments[i], "--tokens") == 0)
            tokens = true;
        else if (strcmp(arguments[i], "-k") == 0 && i + 1 < count)
            take = strtoul(arguments[++i], NULL, 10);
        else
            return 2;
    }
    static char line[LINE_BYTES], storage[2 * LINE_BYTES];
    const char *units[REFERENCE_MAX_UNITS];
    struct text out = {.file = stdout};
    while (fgets(line, sizeof line, stdin)) {
        line[strcspn(line, "\n")] = '\0';
        const size_t length =
            tokens ? split_tokens(line, units) : split_characters(line, units, storage);
        reference_permute((struct reference){.join = tokens ? " " : ""}, units, length,
                          take ? take : length, &out);
    }
    if (out.size)
        text_flush(&out);
    text_free(&out);
    return fflush(stdout) != 0;
}
