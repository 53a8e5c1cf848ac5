/* The plain way to permute, which shares no code with the library. */
#ifndef TESTS_REFERENCE_H
#define TESTS_REFERENCE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

enum { REFERENCE_MAX_UNITS = 1024 };

/* Growing text. If it has a file, it is written there in large blocks. */
struct text {
    char *data;
    size_t size, capacity;
    FILE *file;
};

void text_add(struct text *text, const void *data, size_t size);
void text_flush(struct text *text);
void text_free(struct text *text);

struct reference {
    const char *join;
    bool keep_duplicates;
    size_t most_lines; /* 0: no limit */
};

/* Adds the arrangements of `take` of the units, in order. */
void reference_permute(struct reference rules, const char *const *units, size_t count, size_t take,
                       struct text *out);

#endif
