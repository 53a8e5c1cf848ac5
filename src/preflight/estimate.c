#include "preflight/estimate.h"

#include "pipeline/worker.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    PROBES = 8,
    PROBE_STAMP_BYTES = 8 << 20,
    TRAILER_BYTES = 400,
    BEST_POSSIBLE_RATIO = 1 << 15, /* a block is at least 4 bytes, for 128 KiB */
};

struct prober {
    permgen_job *job;
    struct pass pass;
    struct worker worker;
    struct output_buffer buffer;
};

/* Encodes the next chunk, or just passes it. At the end, the buffer's counts stay as they were. */
static bool probe(struct prober *prober, bool encode) {
    struct chunk *chunk;
    struct error *error = &prober->job->error;
    const enum pull pulled = planner_next(prober->pass.planner, &chunk, error);
    if (pulled != PULL_ITEM)
        return pulled == PULL_END;
    if (encode)
        prober->buffer.counts = (struct output_counts){0};
    const bool done =
        !encode || worker_add(&prober->worker, chunk, &prober->buffer, error) == FIT_ADDED;
    free(chunk);
    return done;
}

/* Each probe stands for the lines from its own start up to the end of its stretch. */
static bool probe_stretches(struct prober *prober, const struct big *lines, struct big *bytes) {
    struct planner *planner = prober->pass.planner;
    const struct output_counts *probed = &prober->buffer.counts;
    struct big start = {0}, end, stretch, middle;
    big_set(bytes, TRAILER_BYTES);
    for (uint64_t i = 0; i < PROBES; i++) {
        big_scale(&middle, lines, 2 * i + 1, 2 * (uint64_t)PROBES);
        big_scale(&end, lines, i + 1, PROBES);
        /* A jump cuts a piece, which makes the first chunk after it unlike the rest. */
        const bool jumps = probed->lines && big_compare(&middle, planner_offset(planner)) > 0;
        if (jumps)
            planner_jump(planner, &middle);
        if ((jumps && !probe(prober, false)) || !probe(prober, true))
            return false;
        if (big_compare(&end, planner_offset(planner)) < 0)
            end = *planner_offset(planner);
        big_subtract(&stretch, &end, &start);
        if (probed->lines)
            big_scale(&stretch, &stretch, probed->bytes + SEEK_ENTRY_BYTES, probed->lines);
        big_add(bytes, bytes, &stretch);
        start = end;
    }
    return true;
}

bool estimate_file_bytes(permgen_job *job, const struct preflight *preflight, enum format format,
                         struct big *bytes) {
    const struct options *options = &job->options;
    *bytes = preflight->sizes->text_bytes;
    if (format == FORMAT_TEXT)
        return true;

    struct stamp_cache stamps;
    const int level =
        options->single_frame ? libzstd_level((int)options->level) : (int)options->level;
    const struct worker_config config = {.frames = true,
                                         .level = MIN(level, DEFAULT_LEVEL),
                                         .chunk_size = options->chunk_size,
                                         .stamps = &stamps};
    struct prober prober = {.job = job,
                            .buffer.capacity = output_bound(chunk_text_bound(config.chunk_size))};
    stamp_cache_init(&stamps, PROBE_STAMP_BYTES);
    worker_init(&prober.worker, &config);
    const bool done = pass_open(&prober.pass, job, PASS_AGAIN) &&
                      pass_plan(&prober.pass, job, &preflight->selection, config.chunk_size) &&
                      probe_stretches(&prober, &preflight->sizes->lines, bytes);
    pass_close(&prober.pass);
    worker_destroy(&prober.worker);
    stamp_cache_destroy(&stamps);
    free(prober.buffer.data);
    return done;
}

struct room {
    enum format format;
    uint64_t free_bytes;
};

static bool is_within(const struct big *bytes, uint64_t times, uint64_t over, struct room room) {
    struct big scaled;
    big_scale(&scaled, bytes, times, over);
    return big_clamp(&scaled) <= room.free_bytes;
}

/* Sets `fits`, and `estimate` if it takes one to tell. */
static bool weigh(permgen_job *job, const struct preflight *preflight, struct room room,
                  struct big *estimate, bool *fits) {
    const struct big *text_bytes = &preflight->sizes->text_bytes;
    *fits = is_within(text_bytes, 1, 1, room);
    if (*fits || room.format == FORMAT_TEXT || !is_within(text_bytes, 1, BEST_POSSIBLE_RATIO, room))
        return true;
    if (!estimate_file_bytes(job, preflight, room.format, estimate))
        return false;
    *fits = is_within(estimate, job->options.level > DEFAULT_LEVEL ? 1 : 3, 4, room);
    return true;
}

/* Weighs the job as it would be with --max-word-length=`length`. */
static bool weigh_shorter(permgen_job *job, unsigned length, struct room room, bool *fits,
                          bool *has_lines) {
    const uint64_t max_units = job->input_rules.max_units;
    struct preflight preflight;
    struct big estimate;
    job->input_rules.max_units = length;
    const bool done =
        preflight_take(&preflight, job) && weigh(job, &preflight, room, &estimate, fits);
    *has_lines = done && !big_is_zero(&preflight.sizes->lines);
    preflight_free(&preflight);
    job->input_rules.max_units = max_units;
    return done;
}

/* Sets `length` to 0 if no limit leaves any lines and makes them fit. */
static bool find_longest_fit(permgen_job *job, unsigned too_long, struct room room,
                             unsigned *length) {
    *length = 0;
    for (unsigned fitting = 0; fitting + 1 < too_long;) {
        const unsigned middle = (fitting + too_long) / 2;
        bool fits, has_lines;
        if (!weigh_shorter(job, middle, room, &fits, &has_lines))
            return false;
        *(fits ? &fitting : &too_long) = middle;
        if (fits && has_lines)
            *length = middle;
    }
    return true;
}

static bool refuse(permgen_job *job, const struct sizes *sizes, const char *name, struct room room,
                   const struct big *estimate, unsigned fitting_length) {
    struct error *error = &job->error;
    char size[SIZE_TEXT_BYTES], where[PATH_MAX];
    struct big free_bytes;
    big_set(&free_bytes, room.free_bytes);
    fail(error, PERMGEN_FAILED, "%s: will not fit: %s of text", name,
         size_text(&sizes->text_bytes, size));
    if (!big_is_zero(estimate))
        error_append(error, " (about %s as zstd)", size_text(estimate, size));
    error_append(error, ", and %s free.", size_text(&free_bytes, size));
    error_append(error, " Most to blame is %s, of length %u, which makes %s.",
                 origin_text(sizes->heaviest, where, sizeof where), sizes->heaviest_units,
                 size_text(&sizes->heaviest_bytes, size));
    if (fitting_length)
        error_append(error, " The largest that fits is --max-word-length=%u.", fitting_length);
    else
        error_append(error, " No --max-word-length fits; try --limit, --take or --shard.");
    error_append(error, " See also --dry-run and --no-space-check");
    return false;
}

bool check_space(permgen_job *job, const struct preflight *preflight, enum format format,
                 const char *name, uint64_t free_bytes) {
    const struct room room = {format, free_bytes};
    struct big estimate = {0};
    bool fits;
    unsigned length;
    if (!weigh(job, preflight, room, &estimate, &fits))
        return false;
    return fits || (find_longest_fit(job, preflight->sizes->longest_word, room, &length) &&
                    refuse(job, preflight->sizes, name, room, &estimate, length));
}
