/* The calls that make a job, describe it and watch it. */
#include "api/handle.h"

#include "cuda/gpu.h"
#include "run/preflight.h"

#include <stdio.h>
#include <stdlib.h>

static struct list *lists_of(const permgen_job *job) {
    return (struct list *)job->lists.data;
}

static size_t list_count(const permgen_job *job) {
    return job->lists.size / sizeof(struct list);
}

static void drop_call(permgen_job *job) {
    iterator_free(job->iterator);
    job_free(job->resolved);
    job->iterator = NULL;
    job->resolved = NULL;
}

/* Every call that returns a status starts here. */
static struct error *forget_last_call(permgen_job *job) {
    drop_call(job);
    caller_reset(&job->caller);
    return &job->caller.error;
}

bool call_begin(permgen_job *job, enum call call, const char *output_path) {
    struct error *error = forget_last_call(job);
    const struct request request = {call, output_path, lists_of(job), list_count(job)};
    for (size_t i = 0; i < request.list_count; i++)
        list_allow_change(&request.lists[i]);
    job->resolved = job_resolve(&job->options, request, error);
    if (!job->resolved || !stop_check(&job->caller.stop, error))
        return false;
    note_options(&job->caller, job->resolved);
    return true;
}

permgen_status call_publish(permgen_job *job) {
    const struct caller *caller = &job->caller;
    snprintf(job->message, sizeof job->message, "%s", caller->error.message);
    for (size_t i = 0; i < FIGURES; i++)
        memccpy(job->figures.text[i], caller->figures.text[i], '\0', sizeof *job->figures.text);
    return caller->error.status;
}

permgen_status call_end(permgen_job *job) {
    caller_end_phase(&job->caller);
    drop_call(job);
    /* A cancel that came too late for a call that succeeded is kept for the next one. */
    if (job->caller.error.status != PERMGEN_OK)
        stop_clear(&job->caller.stop);
    return call_publish(job);
}

const char *permgen_version(void) {
    return PACKAGE_VERSION;
}

const char *permgen_unicode_version(void) {
    return units_unicode_version();
}

int permgen_has_cuda(void) {
    return gpu_is_built_in;
}

permgen_job *permgen_new(void) {
    return calloc(1, sizeof(permgen_job));
}

void permgen_free(permgen_job *job) {
    if (!job)
        return;
    drop_call(job);
    for (size_t i = 0; i < list_count(job); i++)
        list_destroy(&lists_of(job)[i]);
    buffer_free(&job->lists);
    options_free(&job->options);
    free(job);
}

const char *permgen_message(const permgen_job *job) {
    return job->message;
}

permgen_status permgen_set(permgen_job *job, const char *option, const char *value) {
    struct error *error = forget_last_call(job);
    options_set(&job->options, option, value, error);
    return call_publish(job);
}

permgen_status permgen_add_join(permgen_job *job, const char *text) {
    struct error *error = forget_last_call(job);
    options_add_join(&job->options, text, error);
    return call_publish(job);
}

permgen_status permgen_unset(permgen_job *job, const char *option) {
    struct error *error = forget_last_call(job);
    options_unset(&job->options, option, error);
    return call_publish(job);
}

permgen_status permgen_set_range(permgen_job *job, const char *first, const char *end) {
    struct error *error = forget_last_call(job);
    options_set_range(&job->options, first, end, error);
    return call_publish(job);
}

static permgen_status add_list(permgen_job *job, enum list_type type, const char *name,
                               struct bytes contents, int fd) {
    struct error *error = forget_last_call(job);
    struct list list;
    if (!list_init(&list, type, name, contents, fd)) {
        fail_memory(error);
    } else if (!buffer_append(&job->lists, &list, sizeof list)) {
        list_destroy(&list);
        fail_memory(error);
    }
    return call_publish(job);
}

permgen_status permgen_add_word(permgen_job *job, const char *word) {
    if (!*word || strpbrk(word, "\n\r")) {
        const char *fault = *word ? "must be on one line" : "must not be empty";
        fail_usage(forget_last_call(job), "--word: %s", fault);
        return call_publish(job);
    }
    /* Messages show the start of the word, cut between two characters. */
    enum { SHOWN_BYTES = 40 };
    int shown = (int)strnlen(word, SHOWN_BYTES);
    while (shown > SHOWN_BYTES - 4 && (word[shown] & 0xC0) == 0x80)
        shown--;
    char name[SHOWN_BYTES + 16];
    snprintf(name, sizeof name, "word '%.*s%s'", shown, word, word[shown] ? "..." : "");
    return add_list(job, LIST_WORD, name, bytes_of(word), -1);
}

permgen_status permgen_add_list(permgen_job *job, const void *data, size_t size, const char *name) {
    return add_list(job, LIST_MEMORY, name, (struct bytes){data, size}, -1);
}

permgen_status permgen_add_file(permgen_job *job, const char *path) {
    return add_list(job, LIST_PATH, path, (struct bytes){0}, -1);
}

permgen_status permgen_add_fd(permgen_job *job, int fd, const char *name) {
    for (size_t i = 0; i < list_count(job); i++)
        if (lists_of(job)[i].type == LIST_FD && lists_of(job)[i].fd == fd) {
            forget_last_call(job);
            return call_publish(job);
        }
    return add_list(job, LIST_FD, name, (struct bytes){0}, fd);
}

permgen_status permgen_make_one_of(permgen_job *job) {
    struct error *error = forget_last_call(job);
    if (list_count(job))
        lists_of(job)[list_count(job) - 1].is_one_of = true;
    else
        fail_usage(error, "--one-of: no list has been added");
    return call_publish(job);
}

void permgen_cancel(permgen_job *job) {
    job->caller.stop.is_cancelled = true;
}

void permgen_on_note(permgen_job *job, permgen_note_fn *on_note, void *context) {
    job->caller.on_note = on_note;
    job->caller.note_context = context;
}

void permgen_on_progress(permgen_job *job, permgen_progress_fn *on_progress, void *context) {
    job->caller.on_progress = on_progress;
    job->caller.progress_context = context;
}

const char *permgen_figure(const permgen_job *job, permgen_figure_id figure) {
    const bool exists = (unsigned)figure < FIGURES && *job->figures.text[figure];
    return exists ? job->figures.text[figure] : NULL;
}

const char *permgen_size_text(const char *bytes, char out[SIZE_TEXT_BYTES]) {
    return size_text(bytes, out);
}
