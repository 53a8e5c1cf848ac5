#include "text/cursor.h"

#include "plan/drawn.h"

#include <stdlib.h>

enum { LEAST_BATCH_BYTES = 1 << 10 };

void cursor_destroy(struct cursor *cursor) {
    free(cursor->planner);
    enumerator_free(cursor->enumerator);
    catalog_reader_free(cursor->reader);
    cursor->planner = NULL;
    cursor->enumerator = NULL;
    cursor->reader = NULL;
    cursor->planner_is_placed = false;
}

static bool give_up(struct cursor *cursor) {
    cursor_destroy(cursor);
    return false;
}

static bool need_planner(struct cursor *cursor, struct error *error) {
    if (cursor->planner)
        return true;
    if (cursor->catalog) {
        cursor->reader = catalog_reader_new(cursor->catalog, cursor->stop);
        cursor->sections = cursor->reader ? cursor->reader->sections : NULL;
    }
    cursor->enumerator = enumerator_new(instruction_set_at(0), cursor->stop);
    if (cursor->sections && cursor->enumerator)
        cursor->planner = planner_new(cursor->sections, cursor->selection, CHUNK_MAX_BYTES);
    return cursor->planner || fail_memory(error);
}

/* A planner goes only forwards, so the sections are first taken to where it will start. */
static bool place_planner(struct cursor *cursor, struct error *error) {
    const struct selection *selection = cursor->selection;
    if (cursor->planner_is_placed)
        return true;
    planner_jump(cursor->planner, &cursor->next_line);
    cursor->planner_is_placed = true;
    cursor->batch_bytes = 0;
    if (!cursor->catalog || selection_is_drawn(selection) || planner_is_done(cursor->planner))
        return true;
    struct big position, rank;
    selection_position(selection, &cursor->next_line, &position);
    return catalog_go_to(cursor->reader, &position, &rank, error);
}

static bool prepare_planner(struct cursor *cursor, struct error *error) {
    return stop_check(cursor->stop, error) && need_planner(cursor, error) &&
           place_planner(cursor, error);
}

enum pull cursor_take_chunk(struct cursor *cursor, size_t room, struct chunk **chunk,
                            struct error *error) {
    if (!prepare_planner(cursor, error))
        return PULL_FAILED;
    cursor->batch_bytes = 0;
    planner_set_chunk_size(cursor->planner, MIN(room, (size_t)CHUNK_MAX_BYTES));
    const enum pull pulled = planner_next(cursor->planner, chunk, error);
    if (pulled == PULL_ITEM)
        big_add_small(&cursor->next_line, (*chunk)->lines);
    return pulled;
}

/* After a seek, little more is made than was asked for. Batches then double, since a caller that
 * has read on is likely to go on doing so. Large pieces are the quickest, so they are not cut to
 * fit the caller's room: a chunk ends before the one that does not fit, which is then copied. */
static enum pull plan_batch(struct cursor *cursor, size_t room, bool may_skip_batch,
                            struct chunk **chunk, struct error *error) {
    if (!prepare_planner(cursor, error))
        return PULL_FAILED;
    room = MAX(room, (size_t)LEAST_BATCH_BYTES);
    cursor->batch_bytes = MIN(MAX(room, 2 * cursor->batch_bytes), cursor->chunk_size);
    const size_t direct_bytes =
        may_skip_batch ? MIN(room - VECTOR_SLACK, (size_t)CHUNK_MAX_BYTES) : 0;
    planner_set_chunk_size(cursor->planner, MAX(cursor->batch_bytes, direct_bytes));
    planner_end_chunk_within(cursor->planner, room - VECTOR_SLACK);
    return planner_next(cursor->planner, chunk, error);
}

/* Sets `unread`. The text goes straight to `out`, unless that is NULL or it does not fit there. */
static bool make_batch(struct cursor *cursor, uint8_t *out, size_t room, struct error *error) {
    struct chunk *chunk;
    if (!out || cursor->column)
        out = cursor->batch;
    const enum pull pulled = plan_batch(cursor, room, out != cursor->batch, &chunk, error);
    if (pulled != PULL_ITEM)
        return pulled == PULL_END || give_up(cursor);
    size_t size = chunk->text_bytes;
    if (size + VECTOR_SLACK > room)
        out = cursor->batch;
    const bool made = chunk->is_drawn ? write_drawn_text(cursor->reader, chunk, out, &size, error)
                                      : enumerate_text(cursor->enumerator, chunk, out, error);
    if (made) {
        cursor->unread = (struct bytes){out + cursor->column, size - cursor->column};
        cursor->column = 0;
        big_add_small(&cursor->next_line, chunk->lines);
    }
    free(chunk);
    return made || give_up(cursor);
}

bool cursor_next_batch(struct cursor *cursor, struct bytes *batch, struct error *error) {
    const bool made = make_batch(cursor, NULL, SIZE_MAX, error);
    *batch = cursor->unread;
    cursor->unread.size = 0;
    return made;
}

/* For text that ends with a line. */
static size_t bytes_that_fit(const struct cursor *cursor, struct bytes text, size_t room,
                             bool whole_lines) {
    const size_t line_bytes = cursor->catalog->line_bytes;
    if (text.size <= room || !whole_lines)
        return MIN(text.size, room);
    if (line_bytes)
        return text.size - MIN(ROUND_UP(text.size - room, line_bytes), text.size);
    const uint8_t *last = memrchr(text.data, '\n', room);
    return last ? (size_t)(last + 1 - text.data) : 0;
}

static struct bytes take_unread(struct cursor *cursor, size_t room, bool whole_lines) {
    struct bytes *unread = &cursor->unread;
    const struct bytes taken = {unread->data, bytes_that_fit(cursor, *unread, room, whole_lines)};
    if (taken.size)
        *unread = (struct bytes){unread->data + taken.size, unread->size - taken.size};
    return taken;
}

bool cursor_take_text(struct cursor *cursor, size_t room, bool whole_lines, size_t wanted_bytes,
                      struct bytes *text, struct error *error) {
    if (!cursor->unread.size && !make_batch(cursor, NULL, wanted_bytes, error))
        return false;
    *text = take_unread(cursor, room, whole_lines);
    return true;
}

bool cursor_read(struct cursor *cursor, uint8_t *out, size_t capacity, bool whole_lines,
                 size_t *size, struct error *error) {
    *size = 0;
    do {
        if (!cursor->unread.size && !make_batch(cursor, out + *size, capacity - *size, error))
            return false;
        const struct bytes taken = take_unread(cursor, capacity - *size, whole_lines);
        if (!taken.size)
            break;
        if (taken.data != out + *size)
            memcpy(out + *size, taken.data, taken.size);
        *size += taken.size;
    } while (*size < capacity);
    return *size || !whole_lines || cursor_check_end(cursor, error);
}

bool cursor_check_end(const struct cursor *cursor, struct error *error) {
    if (!cursor->unread.size)
        return true;
    const size_t column = cursor_column(cursor);
    return fail_usage(error, "the buffer is too small for the next line, which has %zu bytes",
                      catalog_size_of_line(cursor->catalog, cursor->unread.data - column) - column);
}

void cursor_line(const struct cursor *cursor, struct big *line) {
    const size_t line_bytes = cursor->catalog->line_bytes;
    big_set(line, line_bytes ? DIVIDE_UP(cursor->unread.size, line_bytes)
                             : count_newlines(cursor->unread));
    big_subtract(line, &cursor->next_line, line);
}

/* Between reads, what is unread is in the batch, which starts with a line. */
size_t cursor_column(const struct cursor *cursor) {
    if (!cursor->unread.size)
        return cursor->column;
    const size_t offset = (size_t)(cursor->unread.data - cursor->batch);
    const struct bytes batch = {cursor->batch, offset + cursor->unread.size};
    return offset - bytes_that_fit(cursor, batch, offset, true);
}

void cursor_seek_line(struct cursor *cursor, const struct big *line, size_t column) {
    selection_lines(cursor->selection, &cursor->next_line);
    if (big_compare(line, &cursor->next_line) < 0)
        big_copy(&cursor->next_line, line);
    cursor->column = column;
    cursor->unread.size = 0;
    cursor->planner_is_placed = false;
}

bool cursor_seek_byte(struct cursor *cursor, const struct big *bytes_before,
                      const struct big *offset, struct error *error) {
    struct big in_job, line;
    size_t column = 0;
    big_add(&in_job, bytes_before, offset);
    big_copy(&line, &cursor->catalog->lines);
    if (big_compare(&in_job, &cursor->catalog->text_bytes) < 0 &&
        !(need_planner(cursor, error) &&
          catalog_find_byte(cursor->reader, &in_job, &line, &column, error)))
        return give_up(cursor);
    big_subtract(&line, &line, &cursor->selection->range.first);
    cursor_seek_line(cursor, &line, column);
    return true;
}
