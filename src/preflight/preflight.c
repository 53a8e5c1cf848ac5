#include "preflight/preflight.h"

#include <inttypes.h>
#include <stdlib.h>

void preflight_init(struct preflight *preflight, const struct job *job, struct caller *caller) {
    *preflight =
        (struct preflight){.job = job, .caller = caller, .selection.range = job->selection.range};
}

void preflight_free(struct preflight *preflight) {
    sample_free(&preflight->selection.sample);
    free(preflight->sizes);
}

static bool check_same_words(const struct preflight *preflight, struct pass *pass) {
    struct words_hash words;
    return pass_hash_words(pass, &words) && (memcmp(&words, &preflight->words, sizeof words) == 0 ||
                                             fail_input_changed(&preflight->caller->error));
}

/* For a pass that has reached the end. Later passes must match the first one's hash. */
static bool record_pass(struct preflight *preflight, struct pass *pass) {
    if (preflight->has_read_input)
        return check_same_words(preflight, pass);
    preflight->has_read_input = true;
    pass_findings(pass, &preflight->findings);
    range_fit(&preflight->selection.range, tally_total(&pass->sections->start));
    return pass_hash_words(pass, &preflight->words);
}

bool preflight_count(struct preflight *preflight, enum pass_kind kind) {
    const struct selection_rules *rules = &preflight->job->selection;
    struct pass pass;
    const bool counted = pass_open(&pass, preflight->job, preflight->caller, kind) &&
                         sections_finish(pass.sections, &preflight->caller->error) &&
                         record_pass(preflight, &pass);
    pass_close(&pass);
    if (counted)
        range_shard(&preflight->selection.range, rules->shard, rules->shards);
    return counted;
}

static bool draw_sample(struct preflight *preflight) {
    const struct selection_rules *rules = &preflight->job->selection;
    struct selection *selection = &preflight->selection;
    struct error *error = &preflight->caller->error;
    struct big *lines = &selection->range.lines;
    if (rules->seed_was_drawn)
        caller_note(preflight->caller, true, "drew --seed=%" PRIu64, rules->seed);
    if (big_is_zero(&rules->sample_lines))
        big_set(lines, 0);
    if (big_compare(&rules->sample_lines, lines) >= 0) /* the whole range, then */
        return true;

    const uint64_t count = big_clamp(&rules->sample_lines);
    const size_t memory = sample_memory(count, lines);
    if (memory >= preflight->job->resources.memory)
        return fail_usage(error, "--sample: its positions need %s%zuM, which is over --memory",
                          memory == SIZE_MAX ? "more than " : "", memory / MIB + 1);
    selection->is_sampled = true;
    caller_begin_phase(preflight->caller, PERMGEN_SAMPLING, &selection->sample.steps, count);
    const bool drawn =
        sample_draw(&selection->sample, count, lines, rules->seed, &preflight->caller->stop, error);
    caller_end_phase(preflight->caller);
    return drawn;
}

static bool measure_selection(struct preflight *preflight) {
    struct error *error = &preflight->caller->error;
    preflight->sizes = calloc(1, sizeof *preflight->sizes);
    if (!preflight->sizes)
        return fail_memory(error);
    struct pass pass;
    bool measured = pass_open(&pass, preflight->job, preflight->caller, PASS_AGAIN);
    if (preflight->selection.is_sampled)
        caller_begin_phase(preflight->caller, PERMGEN_SIZING, &preflight->sizes->sampled_lines,
                           preflight->selection.sample.count);
    measured = measured &&
               sizes_measure(preflight->sizes, pass.sections, &preflight->selection, error) &&
               record_pass(preflight, &pass);
    pass_close(&pass);
    return measured;
}

bool preflight_measure(struct preflight *preflight) {
    const struct job *job = preflight->job;
    return (!job_needs_total(job) || preflight_count(preflight, PASS_AGAIN)) &&
           (!job->selection.is_sampled || draw_sample(preflight)) && measure_selection(preflight);
}

void preflight_notes(const struct preflight *preflight) {
    note_findings(preflight->caller, &preflight->findings);
    if (big_is_zero(&preflight->selection.range.lines))
        note_why_empty(preflight->caller, preflight->job, &preflight->findings);
}

bool preflight_conclude(const struct preflight *preflight, struct pass *pass, uint64_t lines) {
    if (preflight->has_read_input)
        return check_same_words(preflight, pass);
    struct findings findings;
    pass_findings(pass, &findings);
    note_findings(preflight->caller, &findings);
    if (!lines)
        note_why_empty(preflight->caller, preflight->job, &findings);
    return true;
}

bool preflight_any_line(const struct job *job, struct caller *caller, bool *has_lines) {
    struct pass pass;
    const enum pull pulled = pass_open(&pass, job, caller, PASS_AGAIN)
                                 ? sections_next(pass.sections, &caller->error)
                                 : PULL_FAILED;
    pass_close(&pass);
    *has_lines = pulled == PULL_ITEM;
    return pulled != PULL_FAILED;
}
