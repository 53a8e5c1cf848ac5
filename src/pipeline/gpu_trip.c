#include "pipeline/gpu_trip.h"

#include "plan/ranks.h"

/* Past this size, the wait for a trip is little beside the time that its copy takes. */
enum { TRIP_ENOUGH_BYTES = 1 << 20 };

static bool may_join(const struct gpu_trip *trip, const struct chunk *next, size_t text_bytes,
                     size_t room) {
    const struct chunk *last = trip->chunk[trip->count - 1];
    return trip->count < BUFFER_MAX_CHUNKS && next->offset == last->offset + last->lines &&
           text_bytes + next->text_bytes <= TRIP_ENOUGH_BYTES &&
           text_bytes + output_bound(next->text_bytes) <= room;
}

static bool write_pieces(const struct gpu_trip *trip, struct gpu_stream *stream, size_t *size,
                         struct error *error) {
    *size = 0;
    for (size_t i = 0; i < trip->count; *size += trip->chunk[i++]->text_bytes)
        if (!gpu_write_chunk(stream, trip->chunk[i], gpu_stream_text(stream) + *size, error))
            return false;
    return true;
}

/* Consecutive lines, by their offsets in the selection. */
struct drawn_lines {
    const struct selection *selection;
    uint64_t first, end;
};

static void find_position(const struct selection *selection, uint64_t offset,
                          struct big *position) {
    struct big number;
    big_set(&number, drawn_line_number(selection, offset));
    if (selection->shuffled)
        shuffle_position(&selection->shuffle, &number, position);
    else
        selection_sampled(selection, offset, position);
}

/* For a job that has no tables: the reader finds each line, and a kernel spells it into the
 * stream's text. Sets `size`. */
static bool write_found_lines(struct drawn_lines lines, struct catalog_reader *reader,
                              struct gpu_stream *stream, size_t *size, struct error *error) {
    uint64_t address = gpu_stream_text(stream);
    for (uint64_t offset = lines.first; offset < lines.end; offset++) {
        struct big position, rank;
        find_position(lines.selection, offset, &position);
        if (!stop_check(reader->sections->stop, error) ||
            !catalog_go_to(reader, &position, &rank, error) ||
            !section_go_to_line(reader->sections, &rank, error) ||
            !gpu_write_line(stream, section_node(reader->sections), &address, error))
            return false;
    }
    *size = address - gpu_stream_text(stream);
    return true;
}

static bool write_drawn(const struct gpu_trip *trip, const struct gpu_owner *owner,
                        struct catalog_reader *reader, struct gpu_stream *stream, size_t *size,
                        struct error *error) {
    const struct chunk *last = trip->chunk[trip->count - 1];
    const struct drawn_lines lines = {owner->selection, trip->chunk[0]->offset,
                                      last->offset + last->lines};
    if (owner->drawing.on_gpu)
        return gpu_write_drawn(stream, owner->drawing.on_gpu,
                               drawn_line_number(lines.selection, lines.first),
                               lines.end - lines.first, gpu_stream_text(stream), size, error);
    return write_found_lines(lines, reader, stream, size, error);
}

static size_t bytes_of_lines(const uint8_t *text, size_t lines) {
    const uint8_t *end = text;
    while (lines--)
        end = (const uint8_t *)rawmemchr(end, '\n') + 1;
    return (size_t)(end - text);
}

/* A drawn chunk's size is only a bound. Unless all have reached theirs, lines are counted. */
static void share_out(struct gpu_trip *trip, struct bytes text, bool sizes_are_exact) {
    for (size_t i = 0; i < trip->count; i++) {
        const size_t size = sizes_are_exact ? trip->chunk[i]->text_bytes
                            : i + 1 == trip->count
                                ? text.size
                                : bytes_of_lines(text.data, trip->chunk[i]->lines);
        trip->text[i] = (struct bytes){text.data, size};
        text = (struct bytes){text.data + size, text.size - size};
    }
}

static bool make_trip(struct gpu_trip *trip, struct gpu_owner *owner, struct trip_request request,
                      struct error *error) {
    const struct chunk *chunk = request.chunk;
    size_t most_bytes = 0, size;
    trip->count = 0;
    do {
        trip->chunk[trip->count++] = chunk;
        most_bytes += chunk->text_bytes;
        chunk = chunk->next;
    } while (chunk &&
             may_join(trip, chunk, most_bytes, MIN(request.room, owner->streams.sizes.text_bytes)));

    struct gpu_stream *stream = stream_pool_borrow(&owner->streams, error);
    const bool made = stream &&
                      (selection_is_drawn(owner->selection)
                           ? write_drawn(trip, owner, request.reader, stream, &size, error)
                           : write_pieces(trip, stream, &size, error)) &&
                      gpu_fetch(stream, request.out, size, error);
    if (stream)
        stream_pool_return(&owner->streams, stream, !made);
    if (made)
        share_out(trip, (struct bytes){request.out, size}, size == most_bytes);
    else
        trip->count = 0;
    return made;
}

bool gpu_trip_text(struct gpu_trip *trip, struct gpu_owner *owner, struct trip_request request,
                   struct bytes *text, struct error *error) {
    size_t index = 0;
    while (index < trip->count && trip->chunk[index] != request.chunk)
        index++;
    const bool is_there = index < trip->count;
    if (!is_there && !make_trip(trip, owner, request, error))
        return false;
    *text = trip->text[is_there ? index : 0];
    return true;
}
