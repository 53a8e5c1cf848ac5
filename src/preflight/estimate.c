#include "preflight/estimate.h"

#include "pipeline/worker.h"

#include <stdlib.h>

enum {
    PROBES = 8,
    PROBE_STAMP_BYTES = 8 << 20,
    TRAILER_BYTES = 400,
};

struct prober {
    struct error *error;
    struct pass pass;
    struct worker worker;
    struct output_buffer buffer;
};

/* Encodes the next chunk, or just passes it. If there is none, the last probe's counts stay. */
static bool probe(struct prober *prober, bool encode) {
    struct chunk *chunk;
    struct error *error = prober->error;
    const enum pull pulled = planner_next(prober->pass.planner, &chunk, error);
    if (pulled != PULL_ITEM)
        return pulled == PULL_END;
    if (encode)
        prober->buffer.counts = (struct output_counts){0};
    const bool done =
        !encode || worker_add(&prober->worker, chunk, &prober->buffer, error) == CHUNK_ADDED;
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
            big_scale(&stretch, &stretch, probed->bytes + FRAME_ENTRY_BYTES, probed->lines);
        big_add(bytes, bytes, &stretch);
        start = end;
    }
    return true;
}

bool estimate_file_bytes(const struct preflight *preflight, struct big *bytes) {
    const struct job *job = preflight->job;
    *bytes = preflight->sizes->text_bytes;
    if (job->output.form == FORM_TEXT)
        return true;

    const struct output_rules trial = {.form = FORM_FRAMES,
                                       .allows_direct = job->output.allows_direct,
                                       .level = MIN(job->output.level, DEFAULT_LEVEL),
                                       .chunk_size = job->output.chunk_size};
    struct prober prober = {.error = &preflight->caller->error,
                            .buffer.capacity = output_bound(chunk_text_bound(trial.chunk_size))};
    struct stamp_cache stamps;
    stamp_cache_init(&stamps, PROBE_STAMP_BYTES);
    worker_init(&prober.worker, &trial, &stamps);
    const bool done =
        pass_open(&prober.pass, job, preflight->caller, PASS_AGAIN) &&
        pass_plan(&prober.pass, &preflight->selection, trial.chunk_size, prober.error) &&
        probe_stretches(&prober, &preflight->sizes->lines, bytes);
    pass_close(&prober.pass);
    worker_destroy(&prober.worker);
    stamp_cache_destroy(&stamps);
    free(prober.buffer.data);
    return done;
}
