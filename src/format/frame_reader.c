#include "format/frame_reader.h"

#include "core/hash.h"
#include "core/io.h"
#include "format/ending.h"
#include "zstd/frame.h"

#include <assert.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>
#include <zstd_errors.h>

enum { READ_BYTES = 512 << 10, ENTRIES_HELD = 1024 };

static_assert(INDEX_FRAME_ENTRIES % ENTRIES_HELD == 0,
              "one read stays within a frame of the index");

struct frame_reader {
    const char *path;
    const struct stop *stop;
    int fd;
    struct trailer trailer;
    struct ending ending;
    bool has_index; /* it was found from the end, so frames are checked against it */
    uint8_t entries[ENTRIES_HELD * INDEX_ENTRY_BYTES]; /* the part of it that is in use */
    uint64_t entries_end;                              /* the frame after that part */

    /* The frames seen so far, and what the seek table should hold for them. */
    struct totals seen;
    bool lines_are_unknown;
    XXH64_state_t seek_table_hash;

    uint64_t offset; /* in the file, of window[from] */
    size_t from, to; /* the bytes of the window that have not been passed */
    uint8_t window[FRAME_READER_BYTES];
};

/* ---- The window */

/* Sets `ahead` to at least `wanted` bytes, unless the file ends first. */
static bool look_ahead(struct frame_reader *reader, size_t wanted, struct bytes *ahead,
                       struct error *error) {
    const size_t held = reader->to - reader->from;
    if (held < wanted) {
        if (!stop_check(reader->stop, error))
            return false;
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

/* ---- Checking the ending */

/* Adds the entry that the seek table should have for it. */
static void expect_skippable_frame(struct frame_reader *reader, size_t frame_bytes) {
    uint8_t entry[FRAME_ENTRY_BYTES];
    frame_entry_write(entry, (struct frame_entry){.bytes = (uint32_t)frame_bytes});
    XXH64_update(&reader->seek_table_hash, entry, SEEK_ENTRY_BYTES);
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
    if (reader->lines_are_unknown)
        reader->seen.lines = reader->trailer.totals.lines;
    if (memcmp(&reader->seen, &reader->trailer.totals, sizeof reader->seen) != 0)
        return fail_at(reader, "damaged", "the frames do not add up to the trailer's totals",
                       error);
    reader->ending = ending_of(&reader->trailer, size);
    expect_skippable_frame(reader, size);
    pass(reader, size);
    return true;
}

/* The index or the seek table, as it is read. */
struct table_check {
    const char *cut_short; /* what to say if the file ends in it */
    bool differs;
    XXH64_state_t hash; /* of its entries */
};

static bool pass_expected(struct frame_reader *reader, struct table_check *table,
                          const uint8_t *expected, size_t size, struct error *error) {
    struct bytes ahead;
    if (!require(reader, size, table->cut_short, &ahead, error))
        return false;
    table->differs |= memcmp(ahead.data, expected, size) != 0;
    pass(reader, size);
    return true;
}

static bool pass_entries(struct frame_reader *reader, struct table_check *table, uint64_t size,
                         struct error *error) {
    for (struct bytes ahead; size; size -= ahead.size) {
        if (!require(reader, MIN(size, READ_BYTES), table->cut_short, &ahead, error))
            return false;
        XXH64_update(&table->hash, ahead.data, ahead.size);
        pass(reader, ahead.size);
    }
    return true;
}

static bool check_index(struct frame_reader *reader, struct error *error) {
    struct table_check index = {.cut_short = "it ends before the index does"};
    XXH64_reset(&index.hash, 0);
    for (uint64_t number = 0; number < reader->ending.index_frames; number++) {
        const struct index_frame frame = ending_index_frame(&reader->ending, number);
        if (!pass_expected(reader, &index, frame.header, sizeof frame.header, error) ||
            !pass_entries(reader, &index, frame.entries * INDEX_ENTRY_BYTES, error) ||
            !pass_expected(reader, &index, frame.footer, sizeof frame.footer, error))
            return false;
        expect_skippable_frame(reader, frame.bytes);
    }
    return (!index.differs && XXH64_digest(&index.hash) == reader->trailer.index_hash) ||
           fail_at(reader, "damaged", "the index disagrees with the trailer; it ends", error);
}

static bool check_seek_table(struct frame_reader *reader, struct error *error) {
    struct table_check table = {.cut_short = "it ends before the seek table does"};
    uint8_t header[SKIPPABLE_HEADER_BYTES], footer[SEEK_FOOTER_BYTES];
    const uint64_t entry_bytes = reader->ending.seek_table_bytes - sizeof header - sizeof footer;
    ending_seek_table(&reader->ending, header, footer);
    XXH64_reset(&table.hash, 0);
    if (!pass_expected(reader, &table, header, sizeof header, error) ||
        !pass_entries(reader, &table, entry_bytes, error) ||
        !pass_expected(reader, &table, footer, sizeof footer, error))
        return false;
    return (!table.differs &&
            XXH64_digest(&table.hash) == XXH64_digest(&reader->seek_table_hash)) ||
           fail_at(reader, "damaged", "the seek table disagrees with the frames; it ends", error);
}

static bool check_ending(struct frame_reader *reader, struct error *error) {
    struct bytes ahead;
    if (!check_trailer(reader, error) ||
        (trailer_has_index(&reader->trailer) && !check_index(reader, error)) ||
        (reader->ending.seek_table_bytes && !check_seek_table(reader, error)) ||
        !look_ahead(reader, 1, &ahead, error))
        return false;
    return !ahead.size ||
           fail_at(reader, "damaged", "more follows its end (join shards with --merge, not cat)",
                   error);
}

/* ---- Data frames */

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
            const struct bytes bytes = {ahead.data, size};
            *frame = (struct stored_frame){
                bytes,
                {(uint32_t)size, text_bytes, LINES_UNKNOWN, frame_hash(bytes)},
                reader->seen.frames + 1,
                reader->offset};
            return true;
        }
        if (ZSTD_getErrorCode(size) != ZSTD_error_srcSize_wrong || ahead.size >= bound)
            return fail_at(reader, "damaged", "the blocks of a frame do not add up", error);
        if (ahead.size < wanted)
            return fail_at(reader, "cut short", inside, error);
    }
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

/* Loads the part of the index that has a frame's entry. Frames count from 0 here. */
static bool load_entries(struct frame_reader *reader, uint64_t number, struct error *error) {
    const uint64_t first = number - number % ENTRIES_HELD;
    if (reader->entries_end == first + ENTRIES_HELD)
        return true;
    reader->entries_end = first + ENTRIES_HELD;
    const uint64_t offset =
        reader->trailer.totals.frame_bytes + ending_entry_offset(&reader->ending, first);
    return read_at(reader->fd, reader->entries, sizeof reader->entries, offset) >= 0 ||
           fail_errno(error, "%s", reader->path);
}

/* Checks the frame against its entry in the index, and takes its lines from there. */
static bool check_entry(struct frame_reader *reader, struct stored_frame *frame,
                        struct error *error) {
    const uint64_t number = reader->seen.frames;
    if (!load_entries(reader, number, error))
        return false;
    const uint8_t *entry = reader->entries + number % ENTRIES_HELD * INDEX_ENTRY_BYTES;
    frame->entry.lines = (uint32_t)get_le(entry, 4);
    if (number < reader->ending.data_frames && get_le(entry + 4, 8) == frame->entry.hash)
        return true;
    return fail_input(error,
                      "%s: damaged: frame %" PRIu64 ", at byte %" PRIu64 ": it does not match its "
                      "checksum in the index, so it is changed, out of place or from another file",
                      reader->path, frame->number, frame->offset);
}

enum pull frame_reader_next(struct frame_reader *reader, struct stored_frame *frame,
                            struct error *error) {
    const enum pull pulled = look_at_next(reader, frame, error);
    if (pulled != PULL_ITEM)
        return pulled;
    if (reader->has_index && !check_entry(reader, frame, error))
        return PULL_FAILED;
    uint8_t entry[FRAME_ENTRY_BYTES];
    frame_entry_write(entry, frame->entry);
    XXH64_update(&reader->seek_table_hash, entry, SEEK_ENTRY_BYTES);
    reader->seen.frames++;
    reader->seen.lines += frame->entry.lines;
    reader->lines_are_unknown |= frame->entry.lines == LINES_UNKNOWN;
    reader->seen.text_bytes += frame->entry.text_bytes;
    reader->seen.frame_bytes += frame->bytes.size;
    pass(reader, frame->bytes.size);
    return PULL_ITEM;
}

/* ---- Jumping */

/* What the index and the seek table say of the frames that a jump passes, and of them all. */
struct jump {
    uint64_t most_lines;
    struct totals passed, all;
    XXH64_state_t passed_seek_hash, index_hash;
};

static void add_to_jump(struct jump *jump, const uint8_t *seek_entry, const uint8_t *index_entry) {
    const uint64_t lines = get_le(index_entry, 4);
    const bool passes = jump->passed.frames == jump->all.frames && lines != LINES_UNKNOWN &&
                        jump->passed.lines + lines <= jump->most_lines;
    XXH64_update(&jump->index_hash, index_entry, INDEX_ENTRY_BYTES);
    jump->all.frames++;
    jump->all.lines += lines;
    jump->all.frame_bytes += get_le(seek_entry, 4);
    jump->all.text_bytes += get_le(seek_entry + 4, 4);
    if (!passes)
        return;
    jump->passed = jump->all;
    XXH64_update(&jump->passed_seek_hash, seek_entry, SEEK_ENTRY_BYTES);
}

/* The trailer's hash vouches for the lines. No hash covers the seek table, but if it leads to the
 * wrong place, what is there will not match the index. */
bool frame_reader_jump(struct frame_reader *reader, uint64_t lines, struct error *error) {
    const struct ending *ending = &reader->ending;
    const struct totals *totals = &reader->trailer.totals;
    if (!lines || !reader->has_index || !ending->seek_table_bytes)
        return true;
    const uint64_t seek_table =
        totals->frame_bytes + ending->trailer_bytes + ending->index_bytes + SKIPPABLE_HEADER_BYTES;
    struct jump jump = {.most_lines = lines};
    XXH64_reset(&jump.passed_seek_hash, 0);
    XXH64_reset(&jump.index_hash, 0);
    for (uint64_t first = 0; first < totals->frames; first += ENTRIES_HELD) {
        uint8_t seek[ENTRIES_HELD * SEEK_ENTRY_BYTES] = {0};
        if (!stop_check(reader->stop, error) || !load_entries(reader, first, error))
            return false;
        if (read_at(reader->fd, seek, sizeof seek, seek_table + first * SEEK_ENTRY_BYTES) < 0)
            return fail_errno(error, "%s", reader->path);
        for (size_t i = 0; i < MIN(totals->frames - first, (uint64_t)ENTRIES_HELD); i++)
            add_to_jump(&jump, seek + i * SEEK_ENTRY_BYTES,
                        reader->entries + i * INDEX_ENTRY_BYTES);
    }
    if (XXH64_digest(&jump.index_hash) == reader->trailer.index_hash &&
        jump.all.frame_bytes == totals->frame_bytes) {
        reader->seen = jump.passed;
        reader->seek_table_hash = jump.passed_seek_hash;
        reader->offset = jump.passed.frame_bytes;
    }
    return true;
}

uint64_t frame_reader_lines_passed(const struct frame_reader *reader) {
    return reader->seen.lines;
}

/* ---- Opening */

/* If the trailer cannot be found from the end, reading from the start tells better why. */
static bool load_ending(struct frame_reader *reader, struct error *error) {
    struct error from_the_end = {0};
    if (ending_load(&reader->ending, &reader->trailer, reader->fd, reader->path, &from_the_end)) {
        reader->has_index = trailer_has_index(&reader->trailer);
        return true;
    }
    struct stored_frame frame;
    enum pull pulled;
    do
        pulled = frame_reader_next(reader, &frame, error);
    while (pulled == PULL_ITEM);
    return pulled == PULL_END && fail_with(error, &from_the_end);
}

struct frame_reader *frame_reader_open(const char *path, const struct stop *stop,
                                       struct error *error) {
    struct frame_reader *reader = calloc(1, sizeof *reader);
    if (!reader) {
        fail_memory(error);
        return NULL;
    }
    reader->path = path;
    reader->stop = stop;
    reader->fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    XXH64_reset(&reader->seek_table_hash, 0);
    struct stat status;
    if (reader->fd < 0 || fstat(reader->fd, &status) != 0)
        fail_errno(error, "%s", path);
    else if (!S_ISREG(status.st_mode))
        fail_input(error, "%s: is not a regular file", path);
    else if (load_ending(reader, error))
        return reader;
    frame_reader_close(reader);
    return NULL;
}

void frame_reader_close(struct frame_reader *reader) {
    if (reader && reader->fd >= 0)
        close(reader->fd);
    free(reader);
}

const struct trailer *frame_reader_trailer(const struct frame_reader *reader) {
    return &reader->trailer;
}

const char *frame_reader_path(const struct frame_reader *reader) {
    return reader->path;
}
