/* The public calls on cursors. */
#include "api/handle.h"
#include "cuda/gpu.h"
#include "run/preflight.h"

#include <stdlib.h>

/* ---- All that cursors need of a job, kept apart from it and from its lists. It does not change,
 * so cursors on any threads share it, and the last of them frees it. */

struct snapshot {
    atomic_size_t holders;
    struct job *job;
    struct preflight preflight; /* for its selection and its catalog */
    struct big bytes_before;    /* the text before a selection that is not drawn */
    char lines[BIG_TEXT_BYTES], text_bytes[BIG_TEXT_BYTES]; /* the second is "" if not known */
};

static bool measure_range(struct snapshot *snapshot, struct big *bytes, struct caller *caller) {
    const struct range *range = &snapshot->preflight.selection.range;
    struct catalog_reader *reader = catalog_reader_new(snapshot->preflight.catalog, &caller->stop);
    struct big end;
    big_add(&end, &range->first, &range->lines);
    const bool measured = reader ? catalog_bytes_before(reader, &range->first,
                                                        &snapshot->bytes_before, &caller->error) &&
                                       catalog_bytes_before(reader, &end, bytes, &caller->error)
                                 : fail_memory(&caller->error);
    catalog_reader_free(reader);
    if (measured)
        big_subtract(bytes, bytes, &snapshot->bytes_before);
    return measured;
}

static bool measure(struct snapshot *snapshot, struct caller *caller) {
    const struct selection *selection = &snapshot->preflight.selection;
    const struct catalog *catalog = snapshot->preflight.catalog;
    struct big lines, bytes;
    selection_lines(selection, &lines);
    big_format(&lines, snapshot->lines);
    if (catalog->line_bytes || big_is_zero(&lines))
        big_scale(&bytes, &lines, catalog->line_bytes, 1);
    else if (big_compare(&lines, &catalog->lines) == 0)
        big_copy(&bytes, &catalog->text_bytes);
    else if (selection_is_drawn(selection))
        return true;
    else if (!measure_range(snapshot, &bytes, caller))
        return false;
    big_format(&bytes, snapshot->text_bytes);
    return true;
}

static void snapshot_release(struct snapshot *snapshot) {
    if (--snapshot->holders)
        return;
    preflight_free(&snapshot->preflight);
    job_free(snapshot->job);
    free(snapshot);
}

/* Takes the job over, even on failure, when it returns NULL. The caller is its one holder. */
static struct snapshot *snapshot_new(struct job *job, struct caller *caller) {
    struct snapshot *snapshot = calloc(1, sizeof *snapshot);
    if (!snapshot) {
        job_free(job);
        fail_memory(&caller->error);
        return NULL;
    }
    snapshot->holders = 1;
    snapshot->job = job;
    preflight_init(&snapshot->preflight, job, caller);
    snapshot->preflight.wants_catalog = true;
    if (!preflight_select(&snapshot->preflight) || !measure(snapshot, caller)) {
        snapshot_release(snapshot);
        return NULL;
    }
    preflight_notes(&snapshot->preflight);
    return snapshot;
}

/* ---- Cursors */

struct permgen_cursor {
    struct snapshot *snapshot;
    struct cursor cursor;
    struct gpu_reader *gpu_reader;
    struct stop stop;
    struct error error;
    char line[BIG_TEXT_BYTES];
    uint8_t batch[CURSOR_BATCH_CAPACITY];
};

static permgen_cursor *cursor_on(struct snapshot *snapshot) {
    permgen_cursor *self = calloc(1, sizeof *self);
    if (!self)
        return NULL;
    snapshot->holders++;
    self->snapshot = snapshot;
    self->cursor = (struct cursor){.selection = &snapshot->preflight.selection,
                                   .catalog = snapshot->preflight.catalog,
                                   .stop = &self->stop,
                                   .chunk_size = CURSOR_BATCH_BYTES,
                                   .batch = self->batch};
    return self;
}

permgen_status permgen_cursor_open(permgen_job *job, permgen_cursor **cursor) {
    *cursor = NULL;
    if (!call_begin(job, CALL_ITERATE, NULL))
        return call_end(job);
    struct snapshot *snapshot = snapshot_new(job->resolved, &job->caller);
    job->resolved = NULL;
    if (!snapshot)
        return call_end(job);
    *cursor = cursor_on(snapshot);
    if (!*cursor)
        fail_memory(&job->caller.error);
    snapshot_release(snapshot);
    return call_end(job);
}

permgen_cursor *permgen_cursor_open_another(const permgen_cursor *cursor) {
    return cursor_on(cursor->snapshot);
}

void permgen_cursor_free(permgen_cursor *cursor) {
    if (!cursor)
        return;
    gpu_reader_free(cursor->gpu_reader);
    cursor_destroy(&cursor->cursor);
    snapshot_release(cursor->snapshot);
    free(cursor);
}

const char *permgen_cursor_message(const permgen_cursor *cursor) {
    return cursor->error.message;
}

const char *permgen_cursor_lines(const permgen_cursor *cursor) {
    return cursor->snapshot->lines;
}

const char *permgen_cursor_text_bytes(const permgen_cursor *cursor) {
    return *cursor->snapshot->text_bytes ? cursor->snapshot->text_bytes : NULL;
}

const char *permgen_cursor_tell_line(permgen_cursor *cursor) {
    struct big line;
    cursor_line(&cursor->cursor, &line);
    return big_format(&line, cursor->line);
}

static permgen_status end_call(permgen_cursor *cursor) {
    if (cursor->error.status == PERMGEN_CANCELLED)
        stop_clear(&cursor->stop);
    return cursor->error.status;
}

static bool begin_seek(permgen_cursor *cursor, const char *text, struct big *target) {
    const bool is_count = big_parse(target, text);
    error_clear(&cursor->error);
    return is_count ||
           fail_usage(&cursor->error, "a line or an offset must be a count, such as 500 or 2e9");
}

permgen_status permgen_cursor_seek_line(permgen_cursor *cursor, const char *line) {
    struct big target;
    if (begin_seek(cursor, line, &target))
        cursor_seek_line(&cursor->cursor, &target, 0);
    return end_call(cursor);
}

permgen_status permgen_cursor_seek_byte(permgen_cursor *cursor, const char *offset) {
    const struct snapshot *snapshot = cursor->snapshot;
    const struct catalog *catalog = snapshot->preflight.catalog;
    struct big target;
    if (!begin_seek(cursor, offset, &target))
        return end_call(cursor);
    if (catalog->line_bytes) {
        const size_t column = big_divide(&target, catalog->line_bytes);
        cursor_seek_line(&cursor->cursor, &target, column);
    } else if (!selection_is_drawn(&snapshot->preflight.selection) ||
               big_is_zero(&catalog->lines)) {
        cursor_seek_byte(&cursor->cursor, &snapshot->bytes_before, &target, &cursor->error);
    } else {
        fail_usage(&cursor->error,
                   "the lines may differ in width, so no byte of a %s has a known place",
                   snapshot->preflight.selection.is_shuffled ? "shuffle" : "sample");
    }
    return end_call(cursor);
}

static permgen_status read_text(permgen_cursor *cursor, void *buffer, size_t capacity,
                                bool whole_lines, size_t *size) {
    error_clear(&cursor->error);
    *size = 0;
    if (capacity || whole_lines)
        cursor_read(&cursor->cursor, capacity ? buffer : cursor->batch, capacity, whole_lines, size,
                    &cursor->error);
    return end_call(cursor);
}

permgen_status permgen_cursor_read(permgen_cursor *cursor, void *buffer, size_t capacity,
                                   size_t *size) {
    return read_text(cursor, buffer, capacity, false, size);
}

permgen_status permgen_cursor_read_lines(permgen_cursor *cursor, void *buffer, size_t capacity,
                                         size_t *size) {
    return read_text(cursor, buffer, capacity, true, size);
}

static permgen_status read_to_device(permgen_cursor *cursor, void *buffer, size_t capacity,
                                     void *stream, bool whole_lines, size_t *size) {
    if (!capacity)
        return read_text(cursor, NULL, 0, whole_lines, size);
    const struct device_read read = {{(uintptr_t)buffer, capacity},
                                     stream,
                                     whole_lines,
                                     cursor->snapshot->job->resources.max_blocks};
    error_clear(&cursor->error);
    gpu_read(&cursor->gpu_reader, &cursor->cursor, &read, size, &cursor->error);
    return end_call(cursor);
}

permgen_status permgen_cursor_read_to_device(permgen_cursor *cursor, void *buffer, size_t capacity,
                                             void *stream, size_t *size) {
    return read_to_device(cursor, buffer, capacity, stream, false, size);
}

permgen_status permgen_cursor_read_lines_to_device(permgen_cursor *cursor, void *buffer,
                                                   size_t capacity, void *stream, size_t *size) {
    return read_to_device(cursor, buffer, capacity, stream, true, size);
}

void permgen_cursor_cancel(permgen_cursor *cursor) {
    cursor->stop.is_cancelled = true;
}
