/* The calls that answer questions about a job, and write nothing. */
#include "job/job.h"
#include "preflight/estimate.h"

permgen_status permgen_count(permgen_job *job, const char **lines) {
    struct preflight preflight = {0};
    *lines = NULL;
    if (job_prepare(job) && preflight_count(&preflight, job, 0)) {
        struct big *count = &preflight.selection.range.lines;
        if (job->options.has_sample && big_compare(&job->options.sample, count) < 0)
            *count = job->options.sample;
        preflight_notes(&preflight, job);
        *lines = big_format(count, job->figure[PERMGEN_LINES]);
    }
    preflight_free(&preflight);
    return job_end(job);
}

static bool check_rank_options(permgen_job *job) {
    const struct options *options = &job->options;
    const char *clash = options->has_skip        ? "skip"
                        : options->range.bounded ? "limit"
                        : options->shards        ? "shard"
                        : options->has_sample    ? "sample"
                                                 : NULL;
    return !clash || fail_usage(&job->error, "--rank cannot go with --%s", clash);
}

static bool find_line(permgen_job *job, struct pass *pass, const struct phrase *line,
                      struct big *position) {
    enum pull pulled;
    do
        pulled = sections_next(pass->sections, &job->error);
    while (pulled == PULL_ITEM && !section_find(pass->sections, line, position));
    if (pulled == PULL_FAILED)
        return false;

    struct findings findings;
    pass_findings(pass, &findings);
    note_findings(job, &findings);
    if (pulled == PULL_END)
        return fail(&job->error, PERMGEN_NOT_FOUND, "--rank: the job has no such line");
    big_add(position, position, tally_total(&pass->sections->start));
    return true;
}

permgen_status permgen_rank(permgen_job *job, const char *line, const char **position) {
    struct pass pass = {0};
    struct phrase phrase;
    struct big found;
    *position = NULL;
    if (job_prepare(job) && check_rank_options(job) &&
        job_split_argument(job, "rank", line, &phrase) && pass_open(&pass, job, 0) &&
        find_line(job, &pass, &phrase, &found))
        *position = big_format(&found, job->answer);
    pass_close(&pass);
    return job_end(job);
}

static void report_rows(struct sizes *sizes, permgen_row_fn *on_row, void *context) {
    struct big total_lines = {0}, total_bytes = {0};
    for (unsigned length = 1; length <= sizes->longest_word; length++) {
        struct size_row *row = &sizes->row[length];
        if (!row->words)
            continue;
        const struct big *lines = tally_total(&row->lines), *bytes = tally_total(&row->text_bytes);
        char text[4][BIG_TEXT_BYTES];
        big_add(&total_lines, &total_lines, lines);
        big_add(&total_bytes, &total_bytes, bytes);
        on_row(context,
               &(permgen_row){length, row->words, big_format(lines, text[0]),
                              big_format(bytes, text[1]), big_format(&total_lines, text[2]),
                              big_format(&total_bytes, text[3])});
    }
}

permgen_status permgen_measure(permgen_job *job, const char *path, permgen_row_fn *on_row,
                               void *context) {
    struct preflight preflight = {0};
    struct big file_bytes;
    enum format format = FORMAT_ZSTD;
    if (job_prepare(job) &&
        (!(path || job->options.format) ||
         options_format(&job->options, path, &format, &job->error)) &&
        preflight_take(&preflight, job) &&
        estimate_file_bytes(job, &preflight, format, &file_bytes)) {
        preflight_notes(&preflight, job);
        if (on_row)
            report_rows(preflight.sizes, on_row, context);
        big_format(&preflight.sizes->lines, job->figure[PERMGEN_LINES]);
        big_format(&preflight.sizes->text_bytes, job->figure[PERMGEN_TEXT_BYTES]);
        big_format(&file_bytes, job->figure[PERMGEN_FILE_BYTES]);
    }
    preflight_free(&preflight);
    return job_end(job);
}
