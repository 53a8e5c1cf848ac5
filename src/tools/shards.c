#include "tools/shards.h"

#include "core/hash.h"
#include "format/frame_reader.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MOST_GAPS_NAMED = 20 };

static bool load_shard(struct shard *shard, const char *path, struct caller *caller) {
    struct frame_reader *reader = frame_reader_open(path, &caller->stop, &caller->error);
    if (!reader)
        return false;
    const struct trailer *trailer = frame_reader_trailer(reader);
    const char *job = trailer->identity.job;
    const XXH128_hash_t hash = XXH3_128bits(job, strlen(job));
    const size_t options_bytes = strlen(job) - settings_get(job, "words").size; /* they are last */
    const struct bytes unicode = settings_get(trailer->identity.encoding, "unicode-version");
    *shard = (struct shard){.path = path,
                            .options_hash = XXH3_64bits(job, options_bytes),
                            .number = trailer->shard,
                            .of = trailer->shards,
                            .totals = trailer->totals};
    for (const char *digit = trailer->first; *digit; digit++)
        shard->first = 10 * shard->first + (uint64_t)(*digit - '0');
    memcpy(shard->job_hash, &hash, sizeof shard->job_hash);
    memcpy(shard->unicode_version, unicode.data,
           MIN(unicode.size, sizeof shard->unicode_version - 1));
    frame_reader_close(reader);
    return stop_check(&caller->stop, &caller->error);
}

struct shard *shards_load(const char *const *paths, size_t count, struct totals *sum,
                          struct caller *caller) {
    struct error *error = &caller->error;
    struct shard *shards = count ? calloc(count, sizeof *shards) : NULL;
    bool loaded = shards || (count ? fail_memory(error) : fail_usage(error, "no files were named"));
    *sum = (struct totals){0};
    for (size_t i = 0; loaded && i < count; i++) {
        loaded = load_shard(&shards[i], paths[i], caller);
        shards[i].given = i;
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

bool shards_blame_unicode(const struct shard *a, const struct shard *b, struct error *error) {
    if (shards_of_one_job(a, b) || a->options_hash != b->options_hash || a->of != b->of ||
        strcmp(a->unicode_version, b->unicode_version) == 0)
        return false;
    error_append(
        error,
        "; the words of %s and %s differ, and Unicode %s and %s, which they were made with, "
        "split some words differently: make all the shards with one version",
        a->path, b->path, a->unicode_version, b->unicode_version);
    return true;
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

static bool check_adjacent(const struct shard *shards, size_t count, struct error *error) {
    for (size_t i = 1; shards->of > 1 && i < count; i++) {
        const uint64_t gap = shards[i].first - (shards[i - 1].first + shards[i - 1].totals.lines);
        const bool overlap = gap > INT64_MAX;
        if (gap)
            return fail_input(error,
                              "%s and %s %s %" PRIu64 " lines, so they are not shards of one job; "
                              "make them all with one command, and one version of permgen",
                              shards[i - 1].path, shards[i].path,
                              overlap ? "overlap by" : "leave a gap of", overlap ? -gap : gap);
    }
    return true;
}

bool shards_check_order(const struct shard *shards, size_t count, struct error *error) {
    for (const struct shard *next = shards + 1; next < shards + count; next++)
        if (next->of > 1 && shards_of_one_job(next - 1, next) && next->given < next[-1].given)
            return fail_input(error,
                              "%s: is shard %" PRIu64 ", and is out of order: it is named before "
                              "%s, which is shard %" PRIu64,
                              next->path, next->number, next[-1].path, next[-1].number);
    return true;
}

bool shards_check(struct shard *shards, size_t count, struct error *error) {
    qsort(shards, count, sizeof *shards, compare_shards);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && shards_of_one_job(&shards[first], &shards[end]))
            end++;
        if (check_job(shards + first, end - first, error) &&
            check_adjacent(shards + first, end - first, error))
            continue;
        for (size_t other = 0; other < count; other++)
            if (shards_blame_unicode(&shards[first], &shards[other], error))
                break;
        return false;
    }
    return true;
}
