#include "tools/tools.h"

#include "format/frame_reader.h"
#include "output/sink.h"
#include "tools/shards.h"

#include <stdio.h>
#include <stdlib.h>

struct merger {
    struct caller *caller;
    struct sink *sink;
    struct output_buffer buffer;
};

static bool flush(struct merger *merger) {
    const bool done = sink_take(merger->sink, &merger->buffer, &merger->caller->error);
    merger->buffer.counts = (struct output_counts){0};
    return done && stop_check(&merger->caller->stop, &merger->caller->error);
}

static bool add_frame(struct merger *merger, const struct stored_frame *frame) {
    struct output_buffer *buffer = &merger->buffer;
    struct output_counts *counts = &buffer->counts;
    if (!frame->entry.text_bytes) /* all that an empty shard has */
        return true;
    if ((counts->chunks == BUFFER_MAX_CHUNKS ||
         counts->bytes + frame->bytes.size > buffer->capacity) &&
        !flush(merger))
        return false;
    put_bytes(buffer->data + counts->bytes, frame->bytes);
    frame_entry_write(buffer->entries + counts->chunks++ * FRAME_ENTRY_BYTES, frame->entry);
    counts->bytes += frame->bytes.size;
    counts->text_bytes += frame->entry.text_bytes;
    return true;
}

static void add_trailer(struct merger *merger, const struct trailer *theirs) {
    struct trailer *ours = &merger->sink->trailer;
    merger->buffer.counts.lines += theirs->totals.lines;
    if (theirs->shard == 1) {
        *ours = *theirs;
        ours->shards = 1;
    } else if (strcmp(ours->identity.encoding, theirs->identity.encoding) != 0) {
        snprintf(ours->identity.encoding, sizeof ours->identity.encoding, "mixed=1");
    }
}

static bool copy_shard(struct merger *merger, const struct shard *shard) {
    struct error *error = &merger->caller->error;
    struct frame_reader *reader = frame_reader_open(shard->path, &merger->caller->stop, error);
    if (!reader)
        return false;
    struct stored_frame frame;
    enum pull pulled;
    do
        pulled = frame_reader_next(reader, &frame, error);
    while (pulled == PULL_ITEM && add_frame(merger, &frame));
    if (pulled == PULL_END)
        add_trailer(merger, frame_reader_trailer(reader));
    if (pulled == PULL_END && !trailer_has_index(frame_reader_trailer(reader)))
        caller_note(merger->caller, false,
                    "%s: format version 1 has no hashes, so only --verify can check its text",
                    shard->path);
    frame_reader_close(reader);
    return pulled == PULL_END;
}

static bool check_shards(struct merger *merger, struct shard *shards, size_t count) {
    struct error *error = &merger->caller->error;
    for (size_t i = 0; i < count; i++) {
        if (!sink_add_file(merger->sink, shards[i].path))
            return false;
        if (!shards_of_one_job(shards, &shards[i]) || (i && shards->of == 1)) {
            fail_input(error, "%s and %s are not shards of one job", shards->path, shards[i].path);
            shards_blame_unicode(shards, &shards[i], error);
            return false;
        }
    }
    return shards_check(shards, count, error);
}

static bool merge(struct merger *merger, struct shard *shards, size_t count,
                  const struct totals *sum) {
    merger->buffer.capacity = frame_bound(CHUNK_MAX_BYTES);
    merger->buffer.data = malloc(merger->buffer.capacity);
    if (!merger->buffer.data)
        return fail_memory(&merger->caller->error);
    if (!check_shards(merger, shards, count) || !sink_check_name(merger->sink) ||
        !sink_check_room(merger->sink, sum->frame_bytes) || !sink_open(merger->sink))
        return false;
    caller_begin_work(merger->caller, 0, (double)sum->text_bytes);
    for (size_t i = 0; i < count; i++)
        if (!copy_shard(merger, &shards[i]))
            return false;
    return flush(merger) && sink_finish(merger->sink);
}

bool merge_shards(const struct job *job, struct caller *caller, const char *const *paths,
                  size_t count, struct destination destination) {
    struct merger merger = {.caller = caller};
    struct totals sum;
    struct shard *shards = shards_load(paths, count, &sum, caller);
    if (shards)
        merger.sink = sink_new(job, caller, destination, false);
    const bool merged = merger.sink && merge(&merger, shards, count, &sum);
    sink_free(merger.sink);
    free(merger.buffer.data);
    free(shards);
    return merged;
}
