#include "cuda/trips.h"

/* ---- Streams */

/* What any stream but the first leaves free on the card: enough for the largest pool's units. */
#define SPARE_DEVICE_BYTES (64 * MIB)

void stream_pool_init(struct stream_pool *streams, struct gpu *gpu, size_t chunk_size,
                      const struct stop *stop) {
    *streams = (struct stream_pool){gpu,
                                    {chunk_text_bound(chunk_size), least_arena_bytes(chunk_size)},
                                    stop,
                                    .lock = PTHREAD_MUTEX_INITIALIZER,
                                    .wake = PTHREAD_COND_INITIALIZER};
}

static struct gpu_stream *take_idle(struct stream_pool *streams) {
    void *stream;
    streams->idle.size -= sizeof stream;
    memcpy(&stream, streams->idle.data + streams->idle.size, sizeof stream);
    return stream;
}

void stream_pool_destroy(struct stream_pool *streams) {
    while (streams->idle.size)
        gpu_stream_free(take_idle(streams));
    buffer_free(&streams->idle);
}

static bool has_room_for_another(const struct stream_pool *streams) {
    return !streams->count || gpu_free_bytes(streams->gpu) > streams->sizes.text_bytes +
                                                                 streams->sizes.arena_bytes +
                                                                 SPARE_DEVICE_BYTES;
}

/* A stream is made under the lock, so that two do not count on the same memory. */
struct gpu_stream *stream_pool_borrow(struct stream_pool *streams, struct error *error) {
    if (!gpu_enter(streams->gpu, error))
        return NULL;
    pthread_mutex_lock(&streams->lock);
    while (!streams->idle.size && !has_room_for_another(streams))
        pthread_cond_wait(&streams->wake, &streams->lock);
    const bool is_new = !streams->idle.size;
    struct gpu_stream *stream =
        is_new ? gpu_stream_new(streams->gpu, streams->sizes, streams->stop, error)
               : take_idle(streams);
    streams->count += is_new && stream;
    pthread_mutex_unlock(&streams->lock);
    if (!stream)
        gpu_leave(streams->gpu);
    return stream;
}

void stream_pool_return(struct stream_pool *streams, struct gpu_stream *stream, bool has_failed) {
    pthread_mutex_lock(&streams->lock);
    if (has_failed || !buffer_append(&streams->idle, &stream, sizeof(void *))) {
        gpu_stream_free(stream);
        streams->count--;
        pthread_cond_broadcast(&streams->wake);
    }
    pthread_cond_signal(&streams->wake);
    pthread_mutex_unlock(&streams->lock);
    gpu_leave(streams->gpu);
}

/* ---- Trips */

/* Past this size, the wait for a trip is little beside the time that its copy takes. */
enum { TRIP_ENOUGH_BYTES = 1 << 20 };

/* Each chunk is left the room that it would have needed by itself. Returns the most text. */
static size_t gather_chunks(struct gpu_trip *trip, const struct chunk *chunk, size_t room) {
    size_t bytes = 0;
    uint64_t end;
    trip->count = 0;
    do {
        trip->of[trip->count++].chunk = chunk;
        bytes += chunk->text_bytes;
        end = chunk->offset + chunk->lines;
        chunk = chunk->next;
    } while (chunk && trip->count < LENGTH_OF(trip->of) && chunk->offset == end &&
             bytes + chunk->text_bytes <= TRIP_ENOUGH_BYTES &&
             bytes + chunk->text_bytes + VECTOR_SLACK <= room);
    return bytes;
}

static bool write_chunks(const struct gpu_trip *trip, struct gpu_stream *stream,
                         const struct drawing *drawing, size_t *size, struct error *error) {
    const struct chunk *first = trip->of[0].chunk, *last = trip->of[trip->count - 1].chunk;
    if (first->is_drawn) {
        struct big offset;
        big_set(&offset, first->offset);
        return drawing_write(drawing, stream, &offset, last->offset + last->lines - first->offset,
                             stream->text, size, error);
    }
    *size = 0;
    for (size_t i = 0; i < trip->count; *size += trip->of[i++].chunk->text_bytes)
        if (!gpu_write_chunk(stream, trip->of[i].chunk, stream->text + *size, error))
            return false;
    return true;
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
        const struct chunk *chunk = trip->of[i].chunk;
        const size_t size = sizes_are_exact        ? chunk->text_bytes
                            : i + 1 == trip->count ? text.size
                                                   : bytes_of_lines(text.data, chunk->lines);
        trip->of[i].text = (struct bytes){text.data, size};
        text = (struct bytes){text.data + size, text.size - size};
    }
}

bool make_trip(struct gpu_trip *trip, struct stream_pool *streams, const struct drawing *drawing,
               const struct chunk *chunk, struct text_buffer buffer, struct error *error) {
    if (!*buffer.is_pinned)
        gpu_pin(streams->gpu, buffer.data, buffer.capacity);
    *buffer.is_pinned = true;
    uint8_t *out = buffer.data + buffer.used;
    const size_t most_bytes =
        gather_chunks(trip, chunk, MIN(buffer.capacity - buffer.used, streams->sizes.text_bytes));
    size_t size;
    struct gpu_stream *stream = stream_pool_borrow(streams, error);
    const bool made = stream && write_chunks(trip, stream, drawing, &size, error) &&
                      stream_fetch(stream, out, stream->text, size, error);
    if (stream)
        stream_pool_return(streams, stream, !made);
    if (made)
        share_out(trip, (struct bytes){out, size}, size == most_bytes);
    else
        trip->count = 0;
    return made;
}
