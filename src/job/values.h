/* The types of option value: how each is parsed, and how it is written in a job's identity. */
#ifndef JOB_VALUES_H
#define JOB_VALUES_H

#include "core/big.h"
#include "core/bytes.h"
#include "core/error.h"

/* One option's value. Its type says which fields are used. */
struct value {
    bool is_given; /* all that a switch has */
    uint64_t number, second_number;
    char *text;
    struct big count;
};

/* What a parser is given. */
struct setting {
    const char *name, *text;
    const struct value *earlier; /* the option's value so far */
    uint64_t least, most;        /* of a number or a size, or of a text's bytes */
    struct error *error;
};

struct value_type {
    /* Fills a zeroed value. Text is allocated, and is then the caller's to free. */
    bool (*parse)(const struct setting *setting, struct value *value);
    /* Writes printable ASCII with no spaces. Files hold the result, so it can never change. */
    void (*spell)(const struct value *value, char *out, size_t capacity);
};

enum format_choice { FORMAT_TEXT, FORMAT_ZSTD };
enum backend { BACKEND_AUTO, BACKEND_CPU, BACKEND_CUDA };

extern const struct value_type switch_type;

/* In `number`. A size may end in K, M, G, T, P or E. */
extern const struct value_type number_type, size_type, seed_type, format_type, backend_type;

/* In `number` and `second_number`: K-M, and I/N. A take's `count` is its last number as written. */
extern const struct value_type take_type, shard_type;

/* In `count`. A position that is not given is 0, where a count is then no limit. */
extern const struct value_type position_type, count_type, any_size_type;

/* In `text`. A phrase is spelled as `number`, which is to be set to the hash of its units. */
extern const struct value_type text_type, encoding_type, phrase_type;

/* In `text`: each text that was given, ended by LF. `most` limits the whole. */
extern const struct value_type texts_type;

/* The same, but `most` limits each text, and a set has each once. They are spelled as `number`,
 * which is to be set to their hash; but a single join is spelled as a text is. A place's text is
 * P:UNIT. */
extern const struct value_type text_list_type, text_set_type, place_set_type, join_set_type;

/* Returns P and leaves the UNIT, or returns 0 if the text is no such thing. */
int take_place_number(struct bytes *text);

#endif
