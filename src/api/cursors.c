/* The public calls on cursors. */
#include "api/handle.h"
#include "api/snapshot.h"
#include "cuda/gpu.h"

#include <stdlib.h>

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
    self->cursor = (struct cursor){.selection = &snapshot->selection,
                                   .catalog = snapshot->selection.catalog,
                                   .stop = &self->stop,
                                   .chunk_size = CURSOR_BATCH_BYTES,
                                   .batch = self->batch};
    return self;
}

/* Takes the caller's hold on a new snapshot, which is NULL if it could not be made. */
static permgen_cursor *first_cursor_on(struct snapshot *snapshot, struct error *error) {
    if (!snapshot)
        return NULL;
    permgen_cursor *cursor = cursor_on(snapshot);
    if (!cursor)
        fail_memory(error);
    snapshot_release(snapshot);
    return cursor;
}

permgen_status permgen_cursor_open(permgen_job *job, permgen_cursor **cursor) {
    *cursor = NULL;
    if (!call_begin(job, CALL_ITERATE, NULL))
        return call_end(job);
    *cursor = first_cursor_on(snapshot_new(job->resolved, &job->caller), &job->caller.error);
    job->resolved = NULL;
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

size_t permgen_cursor_line_bytes(const permgen_cursor *cursor) {
    return cursor->snapshot->selection.catalog->line_bytes;
}

size_t permgen_cursor_spellings(const permgen_cursor *cursor) {
    return catalog_spellings(cursor->snapshot->selection.catalog);
}

const char *permgen_cursor_spelling(const permgen_cursor *cursor, size_t rank, size_t *size) {
    const struct catalog *catalog = snapshot_of_text(cursor->snapshot)->selection.catalog;
    const struct bytes text = rank < catalog_spellings(catalog)
                                  ? tree_text(&catalog->tree, (uint32_t)rank)
                                  : (struct bytes){0};
    *size = text.size;
    return (const char *)text.data;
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

permgen_status permgen_cursor_open_numbers(permgen_cursor *cursor, size_t number_bytes,
                                           const uint32_t *values, permgen_cursor **numbers) {
    error_clear(&cursor->error);
    *numbers = first_cursor_on(snapshot_as_numbers(cursor->snapshot,
                                                   (struct numbering){number_bytes, values},
                                                   &cursor->stop, &cursor->error),
                               &cursor->error);
    return end_call(cursor);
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
    const struct catalog *catalog = snapshot->selection.catalog;
    struct big target;
    if (!begin_seek(cursor, offset, &target))
        return end_call(cursor);
    if (catalog->line_bytes) {
        const size_t column = big_divide(&target, catalog->line_bytes);
        cursor_seek_line(&cursor->cursor, &target, column);
    } else if (!selection_is_drawn(&snapshot->selection) || big_is_zero(&catalog->lines)) {
        cursor_seek_byte(&cursor->cursor, &snapshot->bytes_before, &target, &cursor->error);
    } else {
        fail_usage(&cursor->error,
                   "the lines may differ in width, so no byte of a %s has a known place",
                   snapshot->selection.is_shuffled ? "shuffle" : "sample");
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
                                     snapshot_of_text(cursor->snapshot)->job->resources.max_blocks};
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
