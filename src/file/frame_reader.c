#include "file/frame_reader.h"

#include "core/frame.h"
#include "core/hash.h"
#include "core/io.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>
#include <zstd_errors.h>

enum { READ_BYTES = 512 << 10 };

struct frame_reader {
    const char *path;
    int fd;
    uint64_t offset; /* in the file, of window[from] */
    size_t from, to; /* the bytes of the window that have not been passed */
    struct totals seen;
    XXH64_state_t entries_hash; /* of the seek entries that those frames should have */
    struct trailer trailer;
    uint8_t window[FRAME_READER_BYTES];
};

struct frame_reader *frame_reader_open(const char *path, struct error *error) {
    struct frame_reader *reader = calloc(1, sizeof *reader);
    if (!reader) {
        fail_memory(error);
        return NULL;
    }
    reader->path = path;
    reader->fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    XXH64_reset(&reader->entries_hash, 0);
    struct stat status;
    if (reader->fd < 0 || fstat(reader->fd, &status) != 0)
        fail_errno(error, "%s", path);
    else if (!S_ISREG(status.st_mode))
        fail_input(error, "%s: is not a regular file", path);
    else
        return reader;
    frame_reader_close(reader);
    return NULL;
}

void frame_reader_close(struct frame_reader *reader) {
    if (reader && reader->fd >= 0)
        close(reader->fd);
    free(reader);
}

int frame_reader_fd(const struct frame_reader *reader) {
    return reader->fd;
}

const struct trailer *frame_reader_trailer(const struct frame_reader *reader) {
    return &reader->trailer;
}

/* Sets `ahead` to at least `wanted` bytes, unless the file ends first. */
static bool look_ahead(struct frame_reader *reader, size_t wanted, struct bytes *ahead,
                       struct error *error) {
    const size_t held = reader->to - reader->from;
    if (held < wanted) {
        memmove(reader->window, reader->window + reader->from, held);
        const size_t more = MIN(wanted + READ_BYTES, sizeof reader->window) - held;
        const ssize_t got = read_at(reader->fd, reader->window + held, more, reader->offset + held);
        if (got < 0)
            return fail_errno(error, "%s", reader->path);
        reader->from = 0;
        reader->to = held + (size_t)got;
    }
    *ahead = (struct bytes){reader->window + reader->from, reader->to - reader->from};
    return true;
}

static void pass(struct frame_reader *reader, size_t frame_bytes) {
    reader->from += frame_bytes;
    reader->offset += frame_bytes;
}

static void expect_entry(struct frame_reader *reader, size_t frame_bytes, size_t text_bytes) {
    uint8_t entry[SEEK_ENTRY_BYTES];
    seek_entry_write(entry, frame_bytes, text_bytes);
    XXH64_update(&reader->entries_hash, entry, sizeof entry);
}

static bool fail_at(const struct frame_reader *reader, const char *fault, const char *place,
                    struct error *error) {
    return fail_input(error, "%s: %s: %s, at byte %" PRIu64 " (after %" PRIu64 " whole frames)",
                      reader->path, fault, place, reader->offset, reader->seen.frames);
}

/* Sets `ahead` to exactly `size` bytes, which the file must have. */
static bool require(struct frame_reader *reader, size_t size, const char *place,
                    struct bytes *ahead, struct error *error) {
    if (!look_ahead(reader, size, ahead, error))
        return false;
    if (ahead->size < size)
        return fail_at(reader, "cut short", place, error);
    ahead->size = size;
    return true;
}

static bool find_frame(struct frame_reader *reader, struct stored_frame *frame,
                       struct error *error) {
    static const char inside[] = "it ends inside the frame that starts";
    struct bytes ahead;
    if (!require(reader, FRAME_HEADER_BYTES, inside, &ahead, error))
        return false;
    const uint32_t text_bytes = frame_text_bytes(ahead.data);
    if (text_bytes > CHUNK_MAX_BYTES)
        return fail_at(reader, "damaged", "a frame claims more than 8 MiB of text", error);

    const size_t bound = frame_bound(text_bytes);
    for (size_t wanted = ahead.size;; wanted = MIN(2 * ahead.size, bound)) {
        if (!look_ahead(reader, wanted, &ahead, error))
            return false;
        const size_t size = ZSTD_findFrameCompressedSize(ahead.data, MIN(ahead.size, bound));
        if (!ZSTD_isError(size)) {
            *frame = (struct stored_frame){
                {ahead.data, size}, text_bytes, reader->seen.frames + 1, reader->offset};
            return true;
        }
        if (ZSTD_getErrorCode(size) != ZSTD_error_srcSize_wrong || ahead.size >= bound)
            return fail_at(reader, "damaged", "the blocks of a frame do not add up", error);
        if (ahead.size < wanted)
            return fail_at(reader, "cut short", inside, error);
    }
}

static bool check_trailer(struct frame_reader *reader, struct error *error) {
    static const char inside[] = "it ends inside the trailer";
    struct bytes ahead;
    if (!require(reader, SKIPPABLE_HEADER_BYTES, inside, &ahead, error))
        return false;
    const size_t size = SKIPPABLE_HEADER_BYTES + get_le(ahead.data + 4, 4);
    if (size > TRAILER_MAX_BYTES)
        return fail_at(reader, "damaged", "the trailer claims too large a size", error);
    if (!require(reader, size, inside, &ahead, error) ||
        !trailer_parse(&reader->trailer, ahead, reader->path, error))
        return false;
    reader->seen.lines = reader->trailer.totals.lines;
    if (memcmp(&reader->seen, &reader->trailer.totals, sizeof reader->seen) != 0)
        return fail_at(reader, "damaged", "the frames do not add up to the trailer's totals",
                       error);
    expect_entry(reader, size, 0);
    pass(reader, size);
    return true;
}

static bool check_seek_table(struct frame_reader *reader, struct error *error) {
    static const char inside[] = "it ends before the seek table does";
    uint8_t header[SKIPPABLE_HEADER_BYTES], footer[SEEK_FOOTER_BYTES];
    seek_table_ends(reader->seen.frames, header, footer);
    struct bytes ahead;
    if (!require(reader, sizeof header, inside, &ahead, error))
        return false;
    bool agrees = memcmp(ahead.data, header, sizeof header) == 0;
    pass(reader, ahead.size);

    XXH64_state_t hash;
    XXH64_reset(&hash, 0);
    for (uint64_t left = (reader->seen.frames + 1) * SEEK_ENTRY_BYTES; left; left -= ahead.size) {
        if (!require(reader, MIN(left, READ_BYTES), inside, &ahead, error))
            return false;
        XXH64_update(&hash, ahead.data, ahead.size);
        pass(reader, ahead.size);
    }
    if (!require(reader, sizeof footer, inside, &ahead, error))
        return false;
    agrees &= memcmp(ahead.data, footer, sizeof footer) == 0 &&
              XXH64_digest(&hash) == XXH64_digest(&reader->entries_hash);
    pass(reader, ahead.size);
    return agrees ||
           fail_at(reader, "damaged", "the seek table disagrees with the frames; it ends", error);
}

static bool check_ending(struct frame_reader *reader, struct error *error) {
    struct bytes ahead;
    if (!check_trailer(reader, error) ||
        (seek_table_bytes(reader->seen.frames) && !check_seek_table(reader, error)) ||
        !look_ahead(reader, 1, &ahead, error))
        return false;
    return !ahead.size ||
           fail_at(reader, "damaged", "more follows its end (join shards with --merge, not cat)",
                   error);
}

static bool could_be_trailer(struct bytes head) {
    uint8_t magic[4];
    put_le(magic, TRAILER_MAGIC, sizeof magic);
    return memcmp(head.data, magic, MIN(head.size, sizeof magic)) == 0;
}

/* Finds out what comes next; for a data frame, without passing it. */
static enum pull look_at_next(struct frame_reader *reader, struct stored_frame *frame,
                              struct error *error) {
    struct bytes ahead;
    if (!look_ahead(reader, FRAME_HEADER_BYTES, &ahead, error))
        return PULL_FAILED;
    if (!ahead.size)
        fail_at(reader, "cut short", "it ends between frames, with no trailer", error);
    else if (frame_could_be_ours(ahead))
        return find_frame(reader, frame, error) ? PULL_ITEM : PULL_FAILED;
    else if (!reader->offset)
        fail_input(error, "%s: not written by permgen, or written with --single-frame; try zstd -t",
                   reader->path);
    else if (could_be_trailer(ahead))
        return check_ending(reader, error) ? PULL_END : PULL_FAILED;
    else
        fail_at(reader, "damaged", "there is no frame where one should start", error);
    return PULL_FAILED;
}

enum pull frame_reader_next(struct frame_reader *reader, struct stored_frame *frame,
                            struct error *error) {
    const enum pull pulled = look_at_next(reader, frame, error);
    if (pulled == PULL_ITEM) {
        reader->seen.frames++;
        reader->seen.text_bytes += frame->text_bytes;
        reader->seen.frame_bytes += frame->bytes.size;
        expect_entry(reader, frame->bytes.size, frame->text_bytes);
        pass(reader, frame->bytes.size);
    }
    return pulled;
}
