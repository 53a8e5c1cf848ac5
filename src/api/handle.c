#include "api/handle.h"

#include "cuda/gpu.h"
#include "os/system.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

const char *permgen_version(void) {
    return PACKAGE_VERSION;
}

int permgen_has_cuda(void) {
    return gpu_is_built_in;
}

permgen_job *permgen_new(void) {
    permgen_job *job = calloc(1, sizeof *job);
    if (job)
        options_init(&job->options);
    return job;
}

void permgen_free(permgen_job *job) {
    if (!job)
        return;
    job_begin(job);
    for (size_t i = 0; i < job_list_count(job); i++)
        list_destroy(&job_lists(job)[i]);
    buffer_free(&job->lists);
    options_free(&job->options);
    free(job);
}

void job_begin(permgen_job *job) {
    if (job->sequel.state)
        job->sequel.drop(job->sequel.state);
    job->sequel.state = NULL;
    error_clear(&job->error);
    for (size_t i = 0; i < FIGURES; i++)
        job->figure[i][0] = '\0';
}

permgen_status job_end(permgen_job *job) {
    if (job->error.status != PERMGEN_OK)
        job->stop = false;
    return job->error.status;
}

const char *permgen_message(const permgen_job *job) {
    return job->error.message;
}

void permgen_cancel(permgen_job *job) {
    job->stop = true;
}

permgen_status permgen_set(permgen_job *job, const char *option, const char *value) {
    job_begin(job);
    options_set(&job->options, option, value, &job->error);
    return job->error.status;
}

permgen_status permgen_set_range(permgen_job *job, const char *first, const char *end) {
    job_begin(job);
    options_set_range(&job->options, first, end, &job->error);
    return job->error.status;
}

static permgen_status add_list(permgen_job *job, enum list_type type, const char *name,
                               struct bytes contents, int fd) {
    struct list list;
    if (!list_init(&list, type, name, contents, fd)) {
        fail_memory(&job->error);
    } else if (!buffer_append(&job->lists, &list, sizeof list)) {
        list_destroy(&list);
        fail_memory(&job->error);
    }
    return job->error.status;
}

permgen_status permgen_add_word(permgen_job *job, const char *word) {
    job_begin(job);
    if (!*word || strpbrk(word, "\n\r")) {
        fail_usage(&job->error, "--word: %s", *word ? "must be on one line" : "must not be empty");
        return job->error.status;
    }
    enum { SHOWN_BYTES = 40 };
    int shown = (int)strnlen(word, SHOWN_BYTES);
    while (shown > SHOWN_BYTES - 4 && (word[shown] & 0xC0) == 0x80)
        shown--;
    char name[SHOWN_BYTES + 16];
    snprintf(name, sizeof name, "word '%.*s%s'", shown, word, word[shown] ? "..." : "");
    return add_list(job, LIST_WORD, name, bytes_of(word), -1);
}

permgen_status permgen_add_list(permgen_job *job, const void *data, size_t size, const char *name) {
    job_begin(job);
    return add_list(job, LIST_MEMORY, name, (struct bytes){data, size}, -1);
}

permgen_status permgen_add_file(permgen_job *job, const char *path) {
    job_begin(job);
    return add_list(job, LIST_PATH, path, (struct bytes){0}, -1);
}

permgen_status permgen_add_fd(permgen_job *job, int fd, const char *name) {
    job_begin(job);
    for (size_t i = 0; i < job_list_count(job); i++)
        if (job_lists(job)[i].type == LIST_FD && job_lists(job)[i].fd == fd)
            return PERMGEN_OK;
    return add_list(job, LIST_FD, name, (struct bytes){0}, fd);
}

void permgen_on_note(permgen_job *job, permgen_note_fn *on_note, void *context) {
    job->on_note = on_note;
    job->note_context = context;
}

void job_note(const permgen_job *job, bool vital, const char *format, ...) {
    if (!job->on_note)
        return;
    char note[MESSAGE_MAX_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(note, sizeof note, format, arguments);
    va_end(arguments);
    job->on_note(job->note_context, note, vital);
}

void permgen_on_progress(permgen_job *job, permgen_progress_fn *on_progress, void *context) {
    job->on_progress = on_progress;
    job->progress_context = context;
}

void job_progress(permgen_job *job, permgen_progress progress) {
    if (!job->on_progress)
        return;
    const double now = seconds_now();
    if (now < job->next_progress)
        return;
    job->next_progress = now + 0.1;
    job->on_progress(job->progress_context, &progress);
}

void job_set_figure(permgen_job *job, permgen_figure_id figure, uint64_t value) {
    snprintf(job->figure[figure], sizeof job->figure[figure], "%" PRIu64, value);
}

const char *permgen_figure(const permgen_job *job, permgen_figure_id figure) {
    return (unsigned)figure < FIGURES && *job->figure[figure] ? job->figure[figure] : NULL;
}

/* Works on the digits, so that no size is too large and the locale has no say. */
const char *permgen_size_text(const char *bytes, char out[SIZE_TEXT_BYTES]) {
    static const char prefixes[] = "kMGTPE";
    const size_t digits = strlen(bytes), power = digits ? (digits - 1) / 3 : 0;
    const int whole = (int)(digits - 3 * power);
    if (!power)
        snprintf(out, SIZE_TEXT_BYTES, "%.3s B", bytes);
    else if (power < sizeof prefixes)
        snprintf(out, SIZE_TEXT_BYTES, "%.*s%s%.*s %cB", whole, bytes, whole < 3 ? "." : "",
                 3 - whole, bytes + whole, prefixes[power - 1]);
    else
        snprintf(out, SIZE_TEXT_BYTES, "%c.%.2se%u B", *bytes, bytes + 1, (unsigned)(digits - 1));
    return out;
}

const char *size_text(const struct big *bytes, char out[SIZE_TEXT_BYTES]) {
    char digits[BIG_TEXT_BYTES];
    return permgen_size_text(big_format(bytes, digits), out);
}
