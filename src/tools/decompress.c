#include "tools/tools.h"

#include "output/sink.h"
#include "tools/decoding.h"
#include "tools/shards.h"

#include <inttypes.h>
#include <stdlib.h>

/* What is still wanted of the text. No file has 2^64 lines or bytes, so numbers are clamped. */
struct slice {
    uint64_t skip, lines, bytes;
};

struct decompressor {
    struct caller *caller;
    struct sink *sink;
    struct decoders *decoders;
    struct slice unwritten;
    struct slice unread; /* by the frames' entries, so it runs ahead; it may be too much */
};

static bool is_empty(const struct slice *slice) {
    return !slice->lines || !slice->bytes;
}

static bool needs_next(void *self, const struct frame_entry *entry) {
    struct slice *unread = &((struct decompressor *)self)->unread;
    const uint64_t lines = entry->lines == LINES_UNKNOWN ? 0 : entry->lines;
    const uint64_t skipped = MIN(unread->skip, lines);
    if (!unread->skip)
        unread->bytes -= MIN(unread->bytes, entry->text_bytes);
    unread->skip -= skipped;
    unread->lines -= MIN(unread->lines, lines - skipped);
    return !is_empty(unread);
}

/* The text must have that many lines. */
static size_t size_of_lines(const uint8_t *text, uint64_t lines) {
    const uint8_t *end = text;
    while (lines--)
        end = (const uint8_t *)rawmemchr(end, '\n') + 1;
    return (size_t)(end - text);
}

/* Cuts a frame's text down to its part of the slice, and takes that part off the slice. */
static struct output_counts cut(struct slice *slice, struct bytes *text, uint64_t lines) {
    const uint64_t skipped = MIN(slice->skip, lines);
    const size_t start = skipped == lines ? text->size : size_of_lines(text->data, skipped);
    *text = (struct bytes){text->data + start, text->size - start};
    slice->skip -= skipped;
    lines -= skipped;
    if (lines > slice->lines) {
        lines = slice->lines;
        text->size = size_of_lines(text->data, lines);
    }
    if (text->size > slice->bytes) {
        const uint8_t *last = memrchr(text->data, '\n', slice->bytes);
        slice->bytes = text->size = last ? (size_t)(last + 1 - text->data) : 0;
        lines = count_newlines(*text);
    }
    slice->lines -= lines;
    slice->bytes -= text->size;
    return (struct output_counts){1, lines, text->size, .bytes = text->size};
}

static enum pull take_frame(void *self, const struct decoded_frame *frame, struct error *error) {
    struct decompressor *decompressor = self;
    struct bytes text = frame->text;
    const struct output_counts counts = cut(&decompressor->unwritten, &text, frame->lines);
    const struct output_buffer buffer = {.data = (uint8_t *)text.data, .counts = counts};
    if (!sink_take(decompressor->sink, &buffer, error))
        return PULL_FAILED;
    return is_empty(&decompressor->unwritten) ? PULL_END : PULL_ITEM;
}

static bool decompress_file(struct decompressor *decompressor, const struct shard *file) {
    struct caller *caller = decompressor->caller;
    struct slice *slice = &decompressor->unwritten;
    if (slice->skip && slice->skip >= file->totals.lines) {
        slice->skip -= file->totals.lines;
        return true;
    }
    struct frame_reader *reader = frame_reader_open(file->path, &caller->stop, &caller->error);
    bool done = reader && frame_reader_jump(reader, slice->skip, &caller->error);
    if (done) {
        slice->skip -= frame_reader_lines_passed(reader);
        decompressor->unread = *slice;
        done = decode_file(decompressor->decoders, reader,
                           (struct frame_consumer){needs_next, take_frame, decompressor, true});
    }
    frame_reader_close(reader);
    return done;
}

/* The estimate is exact for all the text, and for lines of one size. */
static uint64_t estimate_bytes(const struct slice *slice, const struct totals *sum) {
    const uint64_t lines = MIN(slice->lines, sum->lines - MIN(slice->skip, sum->lines));
    const uint64_t bytes =
        lines ? (uint64_t)((__uint128_t)sum->text_bytes * lines / sum->lines) : 0;
    return MIN(bytes, slice->bytes);
}

static void say_how_to_go_on(const struct decompressor *decompressor, uint64_t skip) {
    const struct sink *sink = decompressor->sink;
    const struct selection_rules *rules = &sink->job->selection;
    struct error *error = &decompressor->caller->error;
    const enum cut_off cut_off = sink_cut_off(sink);
    if (cut_off == CUT_OFF_FROM_READER) {
        sink_say_reader_is_behind(sink);
        error_append(error, "find the last line that it tried in the files' whole text, with grep "
                            "-nxF -m1, and give that number to -s");
    }
    if (cut_off != CUT_OFF_IN_FILE)
        return;
    const struct totals *written = &sink->index.totals;
    error_append(error, "; to go on after the last whole line, use --skip=%" PRIu64,
                 skip + written->lines);
    if (rules->range.bounded)
        error_append(error, " --limit=%" PRIu64, big_clamp(&rules->range.lines) - written->lines);
    if (rules->limits_bytes)
        error_append(error, " --limit-bytes=%" PRIu64,
                     big_clamp(&rules->most_bytes) - written->text_bytes);
}

/* Any files may be read, so this is no failure. But a pattern such as out-*.zst hides a loss. */
static bool note_unless_whole(const struct shard *files, size_t count, struct caller *caller) {
    if (!count)
        return true;
    struct shard *sorted = malloc(count * sizeof *sorted);
    if (!sorted)
        return fail_memory(&caller->error);
    struct error fault = {0};
    memcpy(sorted, files, count * sizeof *sorted);
    if (!shards_check(sorted, count, &fault) || !shards_check_order(sorted, count, &fault))
        caller_note(caller, true, "%s; the text is that of the files as they are named",
                    fault.message);
    free(sorted);
    return true;
}

static bool decompress(struct decompressor *decompressor, const struct shard *files, size_t count,
                       const struct totals *sum) {
    struct sink *sink = decompressor->sink;
    const struct slice whole = decompressor->unwritten;
    const uint64_t text_bytes = estimate_bytes(&whole, sum);
    for (size_t i = 0; i < count; i++)
        if (!sink_add_file(sink, files[i].path))
            return false;
    if (!sink_check_name(sink) || !sink_check_room(sink, text_bytes) ||
        !note_unless_whole(files, count, decompressor->caller) || !sink_open(sink))
        return false;
    caller_begin_work(decompressor->caller, 0, (double)text_bytes);
    if (whole.skip && whole.skip >= sum->lines)
        caller_note(decompressor->caller, false, "no lines: --skip is past the last one");
    for (size_t i = 0; i < count && !is_empty(&decompressor->unwritten); i++) {
        if (!decompress_file(decompressor, &files[i])) {
            say_how_to_go_on(decompressor, whole.skip);
            return false;
        }
    }
    return sink_finish(sink);
}

bool decompress_files(const struct job *job, struct caller *caller, const char *const *paths,
                      size_t count, struct destination destination) {
    const struct selection_rules *rules = &job->selection;
    struct decompressor decompressor = {
        .caller = caller,
        .unwritten = {big_clamp(&rules->range.first),
                      rules->range.bounded ? big_clamp(&rules->range.lines) : UINT64_MAX,
                      rules->limits_bytes ? big_clamp(&rules->most_bytes) : UINT64_MAX}};
    struct totals sum;
    struct shard *files = shards_load(paths, count, &sum, caller);
    if (files)
        decompressor.decoders = decoders_new(job, caller);
    else if (caller->error.status == PERMGEN_BAD_INPUT)
        error_append(&caller->error, "; zstd -d can decode it without permgen's checks");
    if (decompressor.decoders)
        decompressor.sink = sink_new(job, caller, destination, false);
    const bool done = decompressor.sink && decompress(&decompressor, files, count, &sum);
    sink_free(decompressor.sink);
    decoders_free(decompressor.decoders);
    free(files);
    return done;
}
