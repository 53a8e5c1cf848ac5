#include "tools/shards.h"

#include "core/hash.h"
#include "file/frame_reader.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MOST_GAPS_NAMED = 20 };

/* Reading from the start tells better than the trailer can where a file goes wrong. */
static void explain_damage(struct frame_reader *reader, const struct error *from_the_end,
                           struct error *error) {
    struct stored_frame frame;
    enum pull pulled;
    do
        pulled = frame_reader_next(reader, &frame, error);
    while (pulled == PULL_ITEM);
    if (pulled == PULL_END)
        fail_with(error, from_the_end);
}

static bool load_shard(struct shard *shard, const char *path, struct error *error) {
    struct frame_reader *reader = frame_reader_open(path, error);
    if (!reader)
        return false;
    struct error from_the_end = {0};
    struct trailer trailer;
    const bool loaded = trailer_load(&trailer, frame_reader_fd(reader), path, &from_the_end);
    if (loaded) {
        const XXH128_hash_t hash = XXH3_128bits(trailer.identity.job, strlen(trailer.identity.job));
        *shard = (struct shard){path, {0}, trailer.shard, trailer.shards, trailer.totals};
        memcpy(shard->job_hash, &hash, sizeof shard->job_hash);
    } else {
        explain_damage(reader, &from_the_end, error);
    }
    frame_reader_close(reader);
    return loaded;
}

struct shard *shards_load(const char *const *paths, size_t count, struct totals *sum,
                          struct error *error) {
    struct shard *shards = count ? calloc(count, sizeof *shards) : NULL;
    bool loaded = shards || (count ? fail_memory(error) : fail_usage(error, "no files were named"));
    *sum = (struct totals){0};
    for (size_t i = 0; loaded && i < count; i++) {
        loaded = load_shard(&shards[i], paths[i], error);
        sum->lines += shards[i].totals.lines;
        sum->text_bytes += shards[i].totals.text_bytes;
        sum->frame_bytes += shards[i].totals.frame_bytes;
        sum->frames += shards[i].totals.frames;
    }
    if (loaded)
        return shards;
    free(shards);
    return NULL;
}

static int compare_numbers(uint64_t a, uint64_t b) {
    return (a > b) - (a < b);
}

static int compare_jobs(const struct shard *a, const struct shard *b) {
    const int order = memcmp(a->job_hash, b->job_hash, sizeof a->job_hash);
    return order ? order : compare_numbers(a->of, b->of);
}

static int compare_shards(const void *left, const void *right) {
    const struct shard *a = left, *b = right;
    const int order = compare_jobs(a, b);
    return order ? order : compare_numbers(a->number, b->number);
}

bool shards_of_one_job(const struct shard *a, const struct shard *b) {
    return compare_jobs(a, b) == 0;
}

static void add_fault(const struct shard *first, unsigned *faults, struct error *error) {
    if ((*faults)++)
        error_append(error, ", ");
    else
        fail_input(error, "%s: of its job's %" PRIu64 " shards, ", first->path, first->of);
}

/* Names the shards after `last_seen`, up to `last_missing`. */
static void name_gap(const struct shard *first, uint64_t last_seen, uint64_t last_missing,
                     unsigned *faults, struct error *error) {
    if (last_missing <= last_seen)
        return;
    add_fault(first, faults, error);
    if (last_missing == last_seen + 1)
        error_append(error, "%" PRIu64 " is missing", last_missing);
    else
        error_append(error, "%" PRIu64 " to %" PRIu64 " are missing", last_seen + 1, last_missing);
}

static bool check_job(const struct shard *shards, size_t count, struct error *error) {
    unsigned faults = 0;
    uint64_t last_seen = 0;
    for (size_t i = 0; i < count; last_seen = shards[i++].number) {
        if (faults >= MOST_GAPS_NAMED) {
            error_append(error, ", and perhaps more");
            return false;
        }
        name_gap(shards, last_seen, shards[i].number - 1, &faults, error);
        if (shards[i].number == last_seen && shards->of > 1) {
            add_fault(shards, &faults, error);
            error_append(error, "%" PRIu64 " is doubled (%s and %s)", last_seen, shards[i - 1].path,
                         shards[i].path);
        }
    }
    name_gap(shards, last_seen, shards->of, &faults, error);
    return faults == 0;
}

bool shards_check(struct shard *shards, size_t count, struct error *error) {
    qsort(shards, count, sizeof *shards, compare_shards);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && shards_of_one_job(&shards[first], &shards[end]))
            end++;
        if (!check_job(shards + first, end - first, error))
            return false;
    }
    return true;
}
