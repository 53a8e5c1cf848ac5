#include "preflight/pass.h"

#include <inttypes.h>
#include <stdlib.h>

bool pass_open(struct pass *pass, permgen_job *job, unsigned flags) {
    *pass = (struct pass){reader_new(&(struct reader_setup){
                              .lists = job_lists(job),
                              .list_count = job_list_count(job),
                              .rules = &job->input_rules,
                              .stop = &job->stop,
                              .again = flags & PASS_AGAIN,
                              .announce_waits = flags & PASS_PROMPTLY,
                          }),
                          NULL, NULL};
    if (pass->reader)
        pass->sections = sections_new(&job->line_rules, reader_source(pass->reader));
    return pass->sections || fail_memory(&job->error);
}

bool pass_plan(struct pass *pass, permgen_job *job, const struct selection *selection,
               size_t chunk_size) {
    pass->planner = planner_new(pass->sections, selection, chunk_size);
    return pass->planner || fail_memory(&job->error);
}

void pass_close(struct pass *pass) {
    free(pass->planner);
    sections_free(pass->sections);
    reader_free(pass->reader);
    *pass = (struct pass){0};
}

void pass_findings(const struct pass *pass, struct findings *findings) {
    findings->report = *reader_report(pass->reader);
    findings->unused = pass->sections->unused;
}

static const char *plural(uint64_t count) {
    return count == 1 ? "" : "s";
}

void note_findings(const permgen_job *job, const struct findings *findings) {
    const struct input_report *report = &findings->report;
    const uint64_t too_short = findings->unused.too_short;
    char where[PATH_MAX];
    if (report->first_trimmed.list)
        job_note(job, false, "%s: dropped the blanks around the word; --verbatim keeps them",
                 origin_text(report->first_trimmed, where, sizeof where));
    if (report->bad_lines)
        job_note(job, true, "skipped %" PRIu64 " bad line%s; the first is %s", report->bad_lines,
                 plural(report->bad_lines), report->first_bad.message);
    if (too_short)
        job_note(job, false, "left out %" PRIu64 " word%s shorter than --take asks for", too_short,
                 plural(too_short));
}

static const char *why_empty(const struct options *options, const struct findings *findings) {
    const struct input_report *report = &findings->report;
    const struct unused_words *unused = &findings->unused;
    if (options->range.bounded && big_is_zero(&options->range.lines))
        return "--limit is 0";
    if (options->has_sample && big_is_zero(&options->sample))
        return "--sample is 0";
    if (!report->words)
        return report->wrong_length ? "--min-word-length or --max-word-length left out every word"
                                    : "the input has no words";
    if (unused->too_short == report->words)
        return "every word is shorter than --take asks for";
    if (unused->too_short + unused->without_start == report->words)
        return "none starts as --starts-with asks";
    if (options->shards)
        return "none falls to this shard";
    return "--skip is past the last one";
}

void note_why_empty(const permgen_job *job, const struct findings *findings) {
    job_note(job, false, "no lines: %s", why_empty(&job->options, findings));
}
