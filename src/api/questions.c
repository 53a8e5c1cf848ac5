#include "api/questions.h"

#include "job/arguments.h"
#include "preflight/estimate.h"

bool count_lines(const struct job *job, struct caller *caller) {
    struct preflight preflight;
    preflight_init(&preflight, job, caller);
    if (!preflight_count(&preflight, PASS_ONCE))
        return false;
    const struct big *lines = &preflight.selection.range.lines;
    if (job->selection.is_sampled && big_compare(&job->selection.sample_lines, lines) < 0)
        lines = &job->selection.sample_lines;
    preflight_notes(&preflight);
    big_format(lines, caller->figure[PERMGEN_LINES]);
    return true;
}

static bool find_line(struct caller *caller, struct pass *pass, const struct phrase *line,
                      struct big *position) {
    enum pull pulled;
    do
        pulled = sections_next(pass->sections, &caller->error);
    while (pulled == PULL_ITEM && !section_find(pass->sections, line, position));
    if (pulled == PULL_FAILED)
        return false;

    struct findings findings;
    pass_findings(pass, &findings);
    note_findings(caller, &findings);
    if (pulled == PULL_END)
        return fail(&caller->error, PERMGEN_NOT_FOUND, "--rank: the job has no such line");
    big_add(position, position, tally_total(&pass->sections->start));
    return true;
}

bool rank_line(const struct job *job, struct caller *caller, const char *line,
               struct big *position) {
    struct pass pass = {0};
    struct phrase phrase;
    const bool found = argument_split(&job->input, "rank", line, &phrase, &caller->error) &&
                       pass_open(&pass, job, caller, PASS_ONCE) &&
                       find_line(caller, &pass, &phrase, position);
    pass_close(&pass);
    return found;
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

bool measure_job(const struct job *job, struct caller *caller, permgen_row_fn *on_row,
                 void *context) {
    struct preflight preflight;
    struct big file_bytes;
    preflight_init(&preflight, job, caller);
    const bool measured =
        preflight_measure(&preflight) && estimate_file_bytes(&preflight, &file_bytes);
    if (measured) {
        preflight_notes(&preflight);
        if (on_row)
            report_rows(preflight.sizes, on_row, context);
        big_format(&preflight.sizes->lines, caller->figure[PERMGEN_LINES]);
        big_format(&preflight.sizes->text_bytes, caller->figure[PERMGEN_TEXT_BYTES]);
        big_format(&file_bytes, caller->figure[PERMGEN_FILE_BYTES]);
    }
    preflight_free(&preflight);
    return measured;
}
