/* A job's options, as given. */
#ifndef JOB_OPTIONS_H
#define JOB_OPTIONS_H

#include "core/error.h"
#include "input/rules.h"
#include "plan/selection.h"

enum format { FORMAT_BY_NAME, FORMAT_TEXT, FORMAT_ZSTD };
enum backend { BACKEND_AUTO, BACKEND_CPU, BACKEND_CUDA };

struct options {
    struct input_rules input; /* but for its two strings, which are below */
    char *separator, *encoding, *join, *starts_with;
    unsigned take_min, take_max;

    struct range range;
    bool has_skip, has_sample, has_seed;
    uint64_t shard, shards; /* 0 and 0: none */
    struct big sample;
    uint64_t seed;

    enum format format;
    uint64_t level; /* 0: chosen for each chunk */
    bool no_check, single_frame, resume, force, no_space_check;

    enum backend backend;
    uint64_t threads, memory, chunk_size, max_blocks;
};

void options_init(struct options *options);
void options_free(struct options *options);

bool options_set(struct options *options, const char *name, const char *value, struct error *error);
bool options_set_range(struct options *options, const char *first, const char *end,
                       struct error *error);

/* Refuses options that cannot go together, whatever the output. */
bool options_check(const struct options *options, struct error *error);

/* Refuses options that need zstd. */
bool options_check_for_text(const struct options *options, struct error *error);

/* Settles the format. `path` may be NULL. */
bool options_format(const struct options *options, const char *path, enum format *format,
                    struct error *error);

#endif
