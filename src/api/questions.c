#include "api/questions.h"

#include "preflight/estimate.h"
#include "preflight/preflight.h"

bool count_lines(const struct job *job, struct caller *caller) {
    struct preflight preflight;
    preflight_init(&preflight, job, caller);
    preflight.wants_catalog &= job->selection.limits_bytes; /* for the width of the lines */
    const bool counted = preflight_count(&preflight, PASS_ONCE);
    if (counted) {
        const struct big *lines = &preflight.selection.range.lines;
        if (job->selection.is_sampled && big_compare(&job->selection.sample_lines, lines) < 0)
            lines = &job->selection.sample_lines;
        preflight_notes(&preflight);
        big_format(lines, caller->figures.text[PERMGEN_LINES]);
    }
    preflight_free(&preflight);
    return counted;
}

static void report_rows(const struct sizes *sizes, permgen_row_fn *on_row, void *context) {
    struct big total_lines = {0}, total_bytes = {0};
    for (unsigned length = 1; length <= sizes->longest_word; length++) {
        const struct size_row *row = &sizes->row[length];
        if (!row->words)
            continue;
        const struct big *lines = row_lines(row), *bytes = row_text_bytes(row);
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
        preflight_measure(&preflight) && estimate_file_bytes(job, &preflight, &file_bytes);
    if (measured) {
        preflight_notes(&preflight);
        if (on_row && !preflight.sizes->is_scaled)
            report_rows(preflight.sizes, on_row, context);
        big_format(&preflight.sizes->lines, caller->figures.text[PERMGEN_LINES]);
        const permgen_figure_id text_figure = preflight_estimates_text(&preflight)
                                                  ? PERMGEN_ESTIMATED_TEXT_BYTES
                                                  : PERMGEN_TEXT_BYTES;
        big_format(&preflight.sizes->text_bytes, caller->figures.text[text_figure]);
        if (job_is_split(job))
            caller_set_figure(caller, PERMGEN_PARTS, preflight.split.parts);
        big_format(&file_bytes, caller->figures.text[PERMGEN_FILE_BYTES]);
    }
    preflight_free(&preflight);
    return measured;
}
