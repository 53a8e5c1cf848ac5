#include "preflight/preflight.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/random.h>

static void preflight_waive(struct preflight *preflight, const permgen_job *job) {
    *preflight = (struct preflight){.selection.range = job->options.range};
}

void preflight_free(struct preflight *preflight) {
    sample_free(&preflight->selection.sample);
    free(preflight->sizes);
    preflight->sizes = NULL;
}

static bool check_same_words(const struct preflight *preflight, permgen_job *job,
                             struct pass *pass) {
    const struct words_hash words = reader_hash(pass->reader);
    return memcmp(&words, &preflight->words, sizeof words) == 0 ||
           fail_input(&job->error, "the input changed after it was checked and counted");
}

static bool measure_sizes(struct preflight *preflight, permgen_job *job,
                          const struct selection *selection, unsigned pass_flags) {
    const bool is_first = !preflight->sizes;
    free(preflight->sizes);
    preflight->sizes = calloc(1, sizeof *preflight->sizes);
    if (!preflight->sizes)
        return fail_memory(&job->error);
    struct pass pass;
    bool done = pass_open(&pass, job, pass_flags) &&
                sizes_measure(preflight->sizes, pass.sections, selection, &job->error);
    if (done && is_first) {
        preflight->words = reader_hash(pass.reader);
        pass_findings(&pass, &preflight->findings);
        range_fit(&preflight->selection.range, &preflight->sizes->job_lines);
    }
    done = done && check_same_words(preflight, job, &pass);
    pass_close(&pass);
    return done;
}

bool preflight_count(struct preflight *preflight, permgen_job *job, unsigned pass_flags) {
    preflight_waive(preflight, job);
    if (!measure_sizes(preflight, job, NULL, pass_flags))
        return false;
    if (job->options.shards)
        range_shard(&preflight->selection.range, job->options.shard, job->options.shards);
    return true;
}

static bool draw_seed(permgen_job *job) {
    if (job->options.has_seed || job->seed_drawn)
        return true;
    if (getentropy(&job->seed, sizeof job->seed) != 0)
        return fail_errno(&job->error, "cannot draw a seed (give one with --seed)");
    job->seed_drawn = true;
    job_note(job, true, "drew --seed=%" PRIu64, job->seed);
    return true;
}

static bool draw_sample(struct selection *selection, permgen_job *job) {
    const struct options *options = &job->options;
    struct big *lines = &selection->range.lines;
    if (!draw_seed(job))
        return false;
    if (big_is_zero(&options->sample))
        big_set(lines, 0);
    if (big_compare(&options->sample, lines) >= 0)
        return true;

    const uint64_t count = big_clamp(&options->sample);
    const size_t memory = sample_memory(count, lines);
    if (memory >= options->memory)
        return fail_usage(&job->error,
                          "--sample: its positions need %s%zuM, which is over --memory",
                          memory == SIZE_MAX ? "more than " : "", memory / MIB + 1);
    return sample_draw(&selection->sample, count, lines, job->seed) || fail_memory(&job->error);
}

bool preflight_take(struct preflight *preflight, permgen_job *job) {
    preflight_waive(preflight, job);
    if (preflight_is_needed(&job->options) && !preflight_count(preflight, job, PASS_AGAIN))
        return false;
    return (!job->options.has_sample || draw_sample(&preflight->selection, job)) &&
           measure_sizes(preflight, job, &preflight->selection, PASS_AGAIN);
}

void preflight_notes(const struct preflight *preflight, const permgen_job *job) {
    note_findings(job, &preflight->findings);
    if (big_is_zero(&preflight->selection.range.lines))
        note_why_empty(job, &preflight->findings);
}

bool preflight_if(bool wanted, struct preflight *preflight, permgen_job *job) {
    preflight_waive(preflight, job);
    if (!wanted)
        return true;
    if (!preflight_take(preflight, job))
        return false;
    preflight_notes(preflight, job);
    return true;
}

bool preflight_conclude(const struct preflight *preflight, permgen_job *job, struct pass *pass,
                        uint64_t lines) {
    if (preflight->sizes)
        return reader_drain(pass->reader, &job->error) && check_same_words(preflight, job, pass);
    struct findings findings;
    pass_findings(pass, &findings);
    note_findings(job, &findings);
    if (!lines)
        note_why_empty(job, &findings);
    return true;
}
