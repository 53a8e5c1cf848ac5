/* Sorts finished files by job and shard, and finds the shards that are missing or doubled. */
#ifndef TOOLS_SHARDS_H
#define TOOLS_SHARDS_H

#include "file/trailer.h"

struct shard {
    const char *path;
    uint8_t job_hash[16];
    uint64_t number, of;
    struct totals totals;
};

/* Reads the files' trailers, and adds up their totals. If a file has none, the message says what
 * it has. NULL on failure. Free the result with free(). */
struct shard *shards_load(const char *const *paths, size_t count, struct totals *sum,
                          struct error *error);

bool shards_of_one_job(const struct shard *a, const struct shard *b);

/* Sorts them, and checks that each job has each of its shards once. */
bool shards_check(struct shard *shards, size_t count, struct error *error);

#endif
