#include "run/preflight.h"

#include "plan/seek.h"

#include <inttypes.h>
#include <stdlib.h>

void preflight_init(struct preflight *preflight, const struct job *job, struct caller *caller) {
    *preflight =
        (struct preflight){.job = job,
                           .caller = caller,
                           .selection.range = job->selection.range,
                           .wants_catalog = job->selection.is_shuffled ||
                                            job->selection.is_sampled || job_is_split(job)};
}

void preflight_free(struct preflight *preflight) {
    sample_free(&preflight->selection.sample);
    catalog_free(preflight->catalog);
    free(preflight->sizes);
    buffer_free(&preflight->split.lines);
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

/* ---- The selection */

static void limit_lines(struct preflight *preflight, const struct big *lines) {
    struct range *range = &preflight->selection.range;
    if (range->bounded && big_compare(&range->lines, lines) <= 0)
        return;
    range->lines = *lines;
    range->bounded = true;
    preflight->first_line_is_too_large = big_is_zero(lines);
}

/* Turns --limit-bytes into a limit on lines. It reads only as far as they go. */
static bool limit_bytes_in_order(struct preflight *preflight) {
    const struct selection_rules *rules = &preflight->job->selection;
    const struct range *range = &rules->range;
    if (!rules->limits_bytes || rules->is_shuffled)
        return true;
    struct big reached = range->first, bytes = rules->most_bytes, end;
    big_add(&end, &range->first, &range->lines);
    struct pass pass;
    const bool done = pass_open(&pass, preflight->job, preflight->caller, PASS_AGAIN) &&
                      sections_pass_bytes(pass.sections, &reached, &bytes,
                                          range->bounded ? &end : NULL, &preflight->caller->error);
    big_subtract(&reached, &reached, &range->first);
    if (done && pass.sections->word) /* or else all the lines fit */
        limit_lines(preflight, &reached);
    pass_close(&pass);
    return done;
}

static bool settle_shuffle(struct preflight *preflight) {
    const struct job *job = preflight->job;
    const struct selection_rules *rules = &job->selection;
    const struct catalog *catalog = preflight->catalog;
    if (!rules->is_shuffled || !catalog || big_is_zero(&catalog->lines))
        return true;
    if (!catalog->line_bytes && (rules->limits_bytes || job->split.bytes))
        return fail_usage(
            &preflight->caller->error,
            "--%s cannot go with --shuffle unless the lines are known to have one width; use --%s",
            rules->limits_bytes ? "limit-bytes" : "split-bytes",
            rules->limits_bytes ? "limit" : "split-lines");
    preflight->selection.is_shuffled = true;
    shuffle_init(&preflight->selection.shuffle, &catalog->lines, rules->seed);
    if (rules->limits_bytes) {
        struct big lines = rules->most_bytes;
        big_divide(&lines, catalog->line_bytes);
        limit_lines(preflight, &lines);
    }
    return true;
}

static bool go_through(struct preflight *preflight, struct pass *pass) {
    struct error *error = &preflight->caller->error;
    if (!preflight->wants_catalog)
        return sections_finish(pass->sections, error);
    preflight->catalog = catalog_new(pass->sections, preflight->job->resources.memory, error);
    return preflight->catalog != NULL;
}

bool preflight_count(struct preflight *preflight, enum pass_kind kind) {
    const struct selection_rules *rules = &preflight->job->selection;
    struct caller *caller = preflight->caller;
    struct pass pass = {0};
    const bool counted = limit_bytes_in_order(preflight) &&
                         pass_open(&pass, preflight->job, caller, kind) &&
                         go_through(preflight, &pass) && record_pass(preflight, &pass);
    pass_close(&pass);
    if (!counted ||
        (preflight->catalog &&
         !catalog_finish(preflight->catalog, &caller->stop, &caller->error)) ||
        !settle_shuffle(preflight))
        return false;
    preflight->selection.catalog = preflight->catalog;
    range_shard(&preflight->selection.range, rules->shard, rules->shards);
    return true;
}

static bool draw_sample(struct preflight *preflight) {
    const struct selection_rules *rules = &preflight->job->selection;
    struct selection *selection = &preflight->selection;
    struct error *error = &preflight->caller->error;
    struct big *lines = &selection->range.lines;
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

static bool select_lines(struct preflight *preflight, enum pass_kind kind) {
    const struct job *job = preflight->job;
    if (!job_needs_total(job) && !preflight->wants_catalog)
        return limit_bytes_in_order(preflight);
    if (!preflight_count(preflight, kind))
        return false;
    if (job->selection.seed_was_drawn)
        caller_note(preflight->caller, true, "drew --seed=%" PRIu64, job->selection.seed);
    return !job->selection.is_sampled || draw_sample(preflight);
}

bool preflight_select(struct preflight *preflight) {
    return select_lines(preflight, preflight->wants_catalog ? PASS_ONCE : PASS_AGAIN);
}

/* ---- Sizes */

/* Which lines are in part of a shuffle is not known, so all are measured. */
static bool measure_selection(struct preflight *preflight) {
    static const struct selection all;
    const struct selection *selection = &preflight->selection;
    struct error *error = &preflight->caller->error;
    preflight->sizes = calloc(1, sizeof *preflight->sizes);
    if (!preflight->sizes)
        return fail_memory(error);
    struct pass pass;
    bool measured = pass_open(&pass, preflight->job, preflight->caller, PASS_AGAIN);
    if (selection->is_sampled)
        caller_begin_phase(preflight->caller, PERMGEN_SIZING, &preflight->sizes->sampled_lines,
                           selection->sample.count);
    measured = measured &&
               sizes_measure(preflight->sizes, pass.sections,
                             selection->is_shuffled ? &all : selection, error) &&
               record_pass(preflight, &pass);
    pass_close(&pass);
    if (measured && selection->is_shuffled)
        sizes_scale(preflight->sizes, &selection->range.lines);
    return measured;
}

static bool plan_parts(struct preflight *preflight) {
    struct caller *caller = preflight->caller;
    caller_begin_phase(caller, PERMGEN_SPLITTING, &preflight->split.parts, 0);
    const bool planned = split_plan(&preflight->split, preflight->job->split, preflight->catalog,
                                    &preflight->selection.range, &preflight->sizes->text_bytes,
                                    &caller->stop, &caller->error);
    caller_end_phase(caller);
    return planned;
}

bool preflight_measure(struct preflight *preflight) {
    return select_lines(preflight, PASS_AGAIN) && measure_selection(preflight) &&
           (!job_is_split(preflight->job) || plan_parts(preflight));
}

/* ---- Around the last pass */

static void give_notes(const struct preflight *preflight, const struct findings *findings,
                       bool is_empty) {
    note_findings(preflight->caller, findings);
    if (preflight->first_line_is_too_large)
        caller_note(preflight->caller, false, "no lines: the first is larger than --limit-bytes");
    else if (is_empty)
        note_why_empty(preflight->caller, preflight->job, findings);
}

void preflight_notes(const struct preflight *preflight) {
    give_notes(preflight, &preflight->findings, big_is_zero(&preflight->selection.range.lines));
}

bool preflight_open_last_pass(const struct preflight *preflight, struct pass *pass,
                              enum pass_kind kind, size_t chunk_size) {
    struct caller *caller = preflight->caller;
    return (preflight->catalog ? pass_open_catalog(pass, preflight->catalog, caller)
                               : pass_open(pass, preflight->job, caller, kind)) &&
           pass_plan(pass, &preflight->selection, chunk_size, &caller->error);
}

bool preflight_conclude(const struct preflight *preflight, struct pass *pass, uint64_t lines) {
    if (preflight->has_read_input)
        return preflight->catalog || check_same_words(preflight, pass);
    struct findings findings;
    pass_findings(pass, &findings);
    give_notes(preflight, &findings, !lines);
    return true;
}
