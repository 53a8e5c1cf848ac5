/* Has a GPU write a cursor's text into the caller's memory on that GPU. */
#include "cuda/drawing.h"
#include "text/cursor.h"

#include <stdlib.h>

/* A large read meets more shapes, and is better able to spare the memory for them. */
#define ARENA_MAX_BYTES (1024 * MIB)
enum { ARENA_DIVISOR = 4 };

struct gpu_reader {
    struct gpu *gpu;
    struct gpu_stream *stream;
    size_t wanted_arena_bytes; /* when the stream was made; the card may have had less */
    struct drawing drawing;
    bool draws_the_rest; /* of this read, though its lines are in order */
};

static void close_reader(struct gpu_reader *reader) {
    gpu_stream_free(reader->stream);
    drawing_free(&reader->drawing);
    if (reader->gpu)
        gpu_close(reader->gpu);
    *reader = (struct gpu_reader){0};
}

void gpu_reader_free(struct gpu_reader *reader) {
    if (reader)
        close_reader(reader);
    free(reader);
}

/* ---- Getting ready */

/* A buffer on another card takes the reader there. */
static bool need_gpu(struct gpu_reader *reader, const struct device_read *read,
                     struct error *error) {
    bool is_its_own = false;
    if (reader->gpu && !gpu_check_span(reader->gpu, read->buffer, &is_its_own, error))
        return false;
    if (is_its_own)
        return true;
    close_reader(reader);
    return gpu_open(&reader->gpu, &read->buffer, read->max_blocks, error) == GPU_OPENED;
}

static bool need_stream(struct gpu_reader *reader, const struct device_read *read,
                        const struct stop *stop, struct error *error) {
    const size_t least = least_arena_bytes(CHUNK_MAX_BYTES);
    const size_t wanted = MAX(MIN(read->buffer.size / ARENA_DIVISOR, ARENA_MAX_BYTES), least);
    if (wanted >= 2 * reader->wanted_arena_bytes) {
        gpu_stream_free(reader->stream);
        const size_t spare = gpu_free_bytes(reader->gpu) / 4;
        const struct stream_sizes sizes = {.arena_bytes = MAX(MIN(wanted, spare), least)};
        reader->stream = gpu_stream_new(reader->gpu, sizes, stop, error);
        reader->wanted_arena_bytes = wanted;
    }
    return reader->stream && batch_switch_stream(&reader->stream->batch, read->stream, error);
}

static bool need_drawing(struct gpu_reader *reader, const struct cursor *cursor,
                         struct error *error) {
    struct drawing *drawing = &reader->drawing;
    return drawing->tables || drawing->why_not ||
           drawing_make(drawing, cursor->selection, reader->stream, error);
}

/* ---- Reading. Each step fills the start of `rest`, and sets `size` to 0 only if no more fits. */

static bool write_drawn_lines(struct cursor *cursor, const struct gpu_reader *reader,
                              struct device_span rest, size_t *size, struct error *error) {
    struct big left;
    selection_lines(cursor->selection, &left);
    big_subtract(&left, &left, &cursor->next_line);
    const uint64_t lines = MIN(big_clamp(&left), rest.size / cursor->catalog->widest_line);
    const bool written = drawing_write(&reader->drawing, reader->stream, &cursor->next_line, lines,
                                       rest.address, size, error);
    big_add_small(&cursor->next_line, lines);
    cursor->planner_is_placed = false;
    return written;
}

/* With no shape to share, the host has work to do for each line, so a kernel that finds lines by
 * position is far quicker. One section's tables are small, and one width needs no wait. */
static bool is_better_drawn(struct gpu_stream *stream, const struct catalog *catalog,
                            const struct chunk *chunk) {
    return catalog->sections == 1 && catalog->line_bytes && chunk->lines >= TILE_LINES &&
           2 * lines_with_shared_text(stream, chunk) < chunk->lines;
}

/* `first` is the chunk's offset, which its own may be too small to hold. */
static bool write_chunk(const struct cursor *cursor, struct gpu_reader *reader,
                        const struct chunk *chunk, const struct big *first, uint64_t address,
                        struct error *error) {
    if (is_better_drawn(reader->stream, cursor->catalog, chunk)) {
        size_t size;
        if (!need_drawing(reader, cursor, error))
            return false;
        if (reader->drawing.tables) {
            /* A plain word, a proportional tree and a mask have chunks that are all alike, and
             * that take longer to plan than to draw. */
            reader->draws_the_rest = !cursor->catalog->needs_counting;
            return drawing_write(&reader->drawing, reader->stream, first, chunk->lines, address,
                                 &size, error);
        }
    }
    return gpu_write_chunk(reader->stream, chunk, address, error);
}

static bool write_next_chunk(struct cursor *cursor, struct gpu_reader *reader,
                             struct device_span rest, size_t *size, struct error *error) {
    struct chunk *chunk;
    struct big first;
    big_copy(&first, &cursor->next_line);
    const enum pull pulled = cursor_take_chunk(cursor, rest.size, &chunk, error);
    *size = 0;
    if (pulled != PULL_ITEM)
        return pulled == PULL_END;
    const bool written = write_chunk(cursor, reader, chunk, &first, rest.address, error);
    *size = chunk->text_bytes;
    free(chunk);
    return written;
}

/* Kernels write whole lines. One that an end of the buffer may cut is made on the CPU, as are those
 * of a shuffle or a sample that the GPU could not take. */
static bool take_step(struct cursor *cursor, struct gpu_reader *reader, struct device_span rest,
                      bool whole_lines, size_t *size, struct error *error) {
    const bool is_drawn = selection_is_drawn(cursor->selection);
    const bool is_uploaded = is_drawn && reader->drawing.why_not;
    if (!cursor->unread.size && !cursor->column && !is_uploaded &&
        rest.size >= cursor->catalog->widest_line)
        return is_drawn || reader->draws_the_rest
                   ? write_drawn_lines(cursor, reader, rest, size, error)
                   : write_next_chunk(cursor, reader, rest, size, error);
    struct bytes text = {0};
    const bool taken =
        cursor_take_text(cursor, rest.size, whole_lines, is_uploaded ? rest.size : 1, &text, error);
    *size = text.size;
    return taken && batch_write(&reader->stream->batch, text, rest.address, error);
}

static bool fill_buffer(struct cursor *cursor, struct gpu_reader *reader,
                        const struct device_read *read, size_t *size, struct error *error) {
    struct device_span rest = read->buffer;
    reader->draws_the_rest = false;
    for (size_t step = 1; step && rest.size; rest.address += step, rest.size -= step)
        if (!take_step(cursor, reader, rest, read->whole_lines, &step, error))
            return false;
    *size = read->buffer.size - rest.size;
    return batch_launch(&reader->stream->batch, error);
}

bool gpu_read(struct gpu_reader **kept, struct cursor *cursor, const struct device_read *read,
              size_t *size, struct error *error) {
    *size = 0;
    if (!*kept && !(*kept = calloc(1, sizeof **kept)))
        return fail_memory(error);
    struct gpu_reader *reader = *kept;
    if (!need_gpu(reader, read, error) || !gpu_enter(reader->gpu, error))
        return false;
    if (!gpu_check_callers_stream(reader->gpu, read->stream, error)) {
        gpu_leave(reader->gpu);
        return false;
    }
    struct big line;
    const size_t column = cursor_column(cursor);
    cursor_line(cursor, &line);
    const bool filled =
        need_stream(reader, read, cursor->stop, error) &&
        (!selection_is_drawn(cursor->selection) || need_drawing(reader, cursor, error)) &&
        fill_buffer(cursor, reader, read, size, error);
    gpu_leave(reader->gpu);
    if (filled)
        return *size || !read->whole_lines || cursor_check_end(cursor, error);
    *size = 0;
    close_reader(reader);
    cursor_destroy(cursor);
    cursor_seek_line(cursor, &line, column);
    return false;
}
