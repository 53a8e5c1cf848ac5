/* The public calls that do work, but for ranks and cursors. Each resolves the job first. */
#include "api/handle.h"
#include "core/bounds.h"
#include "job/caller.h"
#include "job/job.h"
#include "run/estimate.h"
#include "run/preflight.h"
#include "run/write.h"
#include "tools/tools.h"

#include <pthread.h>
#include <signal.h>
#include <time.h>

/* ---- Answers questions about a job, and writes nothing. */

/* Sets the figure LINES. */
static bool count_lines(const struct job *job, struct caller *caller) {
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

/* Sets the figures LINES, TEXT_BYTES or ESTIMATED_TEXT_BYTES, FILE_BYTES and, for a split, PARTS.
 * `on_row` may be NULL. */
static bool measure_job(const struct job *job, struct caller *caller, permgen_row_fn *on_row,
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

permgen_status permgen_count(permgen_job *job, const char **lines) {
    const bool counted =
        call_begin(job, CALL_COUNT, NULL) && count_lines(job->resolved, &job->caller);
    *lines = counted ? job->figures.text[PERMGEN_LINES] : NULL;
    return call_end(job);
}

permgen_status permgen_measure(permgen_job *job, const char *path, permgen_row_fn *on_row,
                               void *context) {
    if (call_begin(job, CALL_MEASURE, path))
        measure_job(job->resolved, &job->caller, on_row, context);
    return call_end(job);
}

permgen_status permgen_next_lines(permgen_job *job, const char **text, size_t *size) {
    if (!job->iterator && call_begin(job, CALL_ITERATE, NULL))
        job->iterator = iterator_new(job->resolved, &job->caller, job->batch);
    *size = job->iterator ? iterator_next(job->iterator) : 0;
    *text = *size ? (const char *)job->batch : "";
    return *size ? call_publish(job) : call_end(job);
}

/* ---- Keeps SIGPIPE and SIGXFSZ from the calling thread, so that a write fails with errno. */

static const int write_signals[] = {SIGPIPE, SIGXFSZ};

static void write_signals_block(sigset_t *mask_before) {
    sigset_t blocked;
    sigemptyset(&blocked);
    for (size_t i = 0; i < LENGTH_OF(write_signals); i++)
        sigaddset(&blocked, write_signals[i]);
    pthread_sigmask(SIG_BLOCK, &blocked, mask_before);
}

/* A signal that was raised meanwhile is pending, so it is taken before the mask is restored. */
static void write_signals_restore(const sigset_t *mask_before) {
    for (size_t i = 0; i < LENGTH_OF(write_signals); i++) {
        sigset_t raised;
        sigemptyset(&raised);
        sigaddset(&raised, write_signals[i]);
        if (!sigismember(mask_before, write_signals[i]))
            sigtimedwait(&raised, NULL, &(struct timespec){0});
    }
    pthread_sigmask(SIG_SETMASK, mask_before, NULL);
}

/* ---- Calls that write or read files */

static const char *path_of(struct destination destination) {
    return destination.is_descriptor ? NULL : destination.name;
}

static permgen_status write_to(permgen_job *job, struct destination destination) {
    sigset_t mask_before;
    write_signals_block(&mask_before);
    if (call_begin(job, CALL_WRITE, path_of(destination)))
        write_job(job->resolved, &job->caller, destination);
    write_signals_restore(&mask_before);
    return call_end(job);
}

permgen_status permgen_write_file(permgen_job *job, const char *path) {
    return write_to(job, (struct destination){.name = path});
}

permgen_status permgen_write_fd(permgen_job *job, int fd, const char *name) {
    return write_to(job, (struct destination){name, .is_descriptor = true, .fd = fd});
}

permgen_status permgen_verify(permgen_job *job, const char *const *paths, size_t count) {
    if (call_begin(job, CALL_VERIFY, NULL))
        verify_files(job->resolved, &job->caller, paths, count);
    return call_end(job);
}

static permgen_status convert_files(permgen_job *job, enum call call, const char *const *paths,
                                    size_t count, const char *output, int fd) {
    const struct destination destination = {output, .is_descriptor = fd >= 0, .fd = fd};
    sigset_t mask_before;
    write_signals_block(&mask_before);
    if (call_begin(job, call, path_of(destination)))
        (call == CALL_MERGE ? merge_shards : decompress_files)(job->resolved, &job->caller, paths,
                                                               count, destination);
    write_signals_restore(&mask_before);
    return call_end(job);
}

permgen_status permgen_merge(permgen_job *job, const char *const *paths, size_t count,
                             const char *output, int fd) {
    return convert_files(job, CALL_MERGE, paths, count, output, fd);
}

permgen_status permgen_decompress(permgen_job *job, const char *const *paths, size_t count,
                                  const char *output, int fd) {
    return convert_files(job, CALL_DECOMPRESS, paths, count, output, fd);
}
