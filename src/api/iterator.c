/* Hands lines out in batches, on the caller's thread. */
#include "cpu/enumerator.h"
#include "job/job.h"
#include "preflight/preflight.h"

#include <stdlib.h>

enum { BATCH_BYTES = 256 << 10 }; /* stays in the cache while the caller goes through it */

struct puller {
    struct preflight preflight;
    struct pass pass;
    struct enumerator *enumerator;
    uint64_t lines;
    uint8_t text[LINE_MAX_BYTES + BATCH_BYTES + VECTOR_SLACK];
};

static void drop_puller(void *state) {
    struct puller *puller = state;
    pass_close(&puller->pass);
    preflight_free(&puller->preflight);
    enumerator_free(puller->enumerator);
    free(puller);
}

static bool start_pulling(permgen_job *job) {
    if (!job_prepare(job))
        return false;
    struct puller *puller = calloc(1, sizeof *puller);
    if (!puller)
        return fail_memory(&job->error);
    job->sequel = (struct sequel){puller, drop_puller};
    puller->enumerator = enumerator_new(instruction_set_at(0));
    if (!puller->enumerator)
        return fail_memory(&job->error);
    return preflight_if(preflight_is_needed(&job->options), &puller->preflight, job) &&
           pass_open(&puller->pass, job, PASS_PROMPTLY) &&
           pass_plan(&puller->pass, job, &puller->preflight.selection,
                     MIN(job->options.chunk_size, BATCH_BYTES));
}

/* Returns the size of the batch: 0 at the end, or on failure. */
static size_t pull_batch(permgen_job *job, struct puller *puller) {
    if (job->stop)
        return fail_cancelled(&job->error);
    struct chunk *chunk;
    const enum pull pulled = planner_next(puller->pass.planner, &chunk, &job->error);
    if (pulled == PULL_END)
        preflight_conclude(&puller->preflight, job, &puller->pass, puller->lines);
    if (pulled != PULL_ITEM)
        return 0;
    const size_t size = chunk->text_bytes;
    enumerate_text(puller->enumerator, chunk, puller->text);
    puller->lines += chunk->lines;
    free(chunk);
    return size;
}

permgen_status permgen_next_lines(permgen_job *job, const char **text, size_t *size) {
    const bool started = job->sequel.state || start_pulling(job);
    struct puller *puller = job->sequel.state;
    *size = started ? pull_batch(job, puller) : 0;
    *text = *size ? (const char *)puller->text : "";
    if (!*size && puller) {
        drop_puller(puller);
        job->sequel.state = NULL;
    }
    return job_end(job);
}
