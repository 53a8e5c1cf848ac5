/* Sorts finished files by job and shard, and finds the shards that do not fit together. */
#ifndef TOOLS_SHARDS_H
#define TOOLS_SHARDS_H

#include "format/trailer.h"
#include "job/caller.h"

struct shard {
    const char *path;
    uint8_t job_hash[16];
    uint64_t options_hash; /* of the job without its words */
    char unicode_version[16];
    uint64_t number, of;
    uint64_t first; /* the position of its first line, modulo 2^64 */
    size_t given;   /* its place among the files that were named */
    struct totals totals;
};

/* Reads the files' trailers, and adds up their totals. If a file has none, the message says what
 * it has. NULL on failure. Free the result with free(). */
struct shard *shards_load(const char *const *paths, size_t count, struct totals *sum,
                          struct caller *caller);

bool shards_of_one_job(const struct shard *a, const struct shard *b);

/* Adds to a failure's message, and returns true, if the two may be of other jobs only because their
 * words were split by other versions of Unicode. */
bool shards_blame_unicode(const struct shard *a, const struct shard *b, struct error *error);

/* Sorts them, and checks that each job has each of its shards once, and that each
 * starts where the last one ends. */
bool shards_check(struct shard *shards, size_t count, struct error *error);

/* For shards that have passed that check: whether each job's were named in order. */
bool shards_check_order(const struct shard *shards, size_t count, struct error *error);

#endif
