#include "run/survey.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/random.h>

static void survey_waive(struct survey *survey, const permgen_job *job) {
    *survey = (struct survey){.selection.range = job->options.range};
}

void survey_free(struct survey *survey) {
    sample_free(&survey->selection.sample);
    free(survey->census);
    survey->census = NULL;
}

static bool check_same_words(const struct survey *survey, permgen_job *job, struct pass *pass) {
    const struct words_hash words = reader_hash(pass->reader);
    return memcmp(&words, &survey->words, sizeof words) == 0 ||
           fail_input(&job->error, "the input changed after it was checked and counted");
}

static bool take_census(struct survey *survey, permgen_job *job, const struct selection *selection,
                        unsigned pass_flags) {
    const bool is_first = !survey->census;
    free(survey->census);
    survey->census = calloc(1, sizeof *survey->census);
    if (!survey->census)
        return fail_memory(&job->error);
    struct pass pass;
    bool done = pass_open(&pass, job, pass_flags) &&
                census_take(survey->census, pass.sections, selection, &job->error);
    if (done && is_first) {
        survey->words = reader_hash(pass.reader);
        pass_findings(&pass, &survey->findings);
        range_fit(&survey->selection.range, &survey->census->job_lines);
    }
    done = done && check_same_words(survey, job, &pass);
    pass_close(&pass);
    return done;
}

bool survey_count(struct survey *survey, permgen_job *job, unsigned pass_flags) {
    survey_waive(survey, job);
    if (!take_census(survey, job, NULL, pass_flags))
        return false;
    if (job->options.shards)
        range_shard(&survey->selection.range, job->options.shard, job->options.shards);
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

bool survey_take(struct survey *survey, permgen_job *job) {
    survey_waive(survey, job);
    if (survey_is_needed(&job->options) && !survey_count(survey, job, PASS_AGAIN))
        return false;
    return (!job->options.has_sample || draw_sample(&survey->selection, job)) &&
           take_census(survey, job, &survey->selection, PASS_AGAIN);
}

void survey_notes(const struct survey *survey, const permgen_job *job) {
    note_findings(job, &survey->findings);
    if (big_is_zero(&survey->selection.range.lines))
        note_why_empty(job, &survey->findings);
}

bool survey_if(bool wanted, struct survey *survey, permgen_job *job) {
    survey_waive(survey, job);
    if (!wanted)
        return true;
    if (!survey_take(survey, job))
        return false;
    survey_notes(survey, job);
    return true;
}

bool survey_conclude(const struct survey *survey, permgen_job *job, struct pass *pass,
                     uint64_t lines) {
    if (survey->census)
        return reader_drain(pass->reader, &job->error) && check_same_words(survey, job, pass);
    struct findings findings;
    pass_findings(pass, &findings);
    note_findings(job, &findings);
    if (!lines)
        note_why_empty(job, &findings);
    return true;
}
