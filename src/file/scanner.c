#include "file/scanner.h"

#include "core/frame.h"
#include "core/hash.h"
#include "core/io.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>
#include <zstd_errors.h>

enum { READ_BYTES = 512 << 10 };

struct scanner {
    const char *path;
    int fd;
    uint64_t offset; /* in the file, of window[from] */
    size_t from, to;
    struct totals seen;
    XXH64_state_t entries_hash; /* of the seek table that the frames seen call for */
    struct trailer trailer;
    uint8_t window[SCANNER_BYTES];
};

struct scanner *scanner_open(const char *path, struct error *error) {
    struct scanner *scanner = calloc(1, sizeof *scanner);
    if (!scanner) {
        fail_memory(error);
        return NULL;
    }
    scanner->path = path;
    scanner->fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    XXH64_reset(&scanner->entries_hash, 0);
    struct stat status;
    if (scanner->fd < 0 || fstat(scanner->fd, &status) != 0)
        fail_errno(error, "%s", path);
    else if (!S_ISREG(status.st_mode))
        fail_input(error, "%s: is not a regular file", path);
    else
        return scanner;
    scanner_close(scanner);
    return NULL;
}

void scanner_close(struct scanner *scanner) {
    if (scanner && scanner->fd >= 0)
        close(scanner->fd);
    free(scanner);
}

int scanner_fd(const struct scanner *scanner) {
    return scanner->fd;
}

const struct trailer *scanner_trailer(const struct scanner *scanner) {
    return &scanner->trailer;
}

/* Sets `ahead` to at least `wanted` bytes, unless the file ends first. */
static bool look_ahead(struct scanner *scanner, size_t wanted, struct bytes *ahead,
                       struct error *error) {
    const size_t held = scanner->to - scanner->from;
    if (held < wanted) {
        memmove(scanner->window, scanner->window + scanner->from, held);
        const size_t more = MIN(wanted + READ_BYTES, sizeof scanner->window) - held;
        const ssize_t got =
            read_at(scanner->fd, scanner->window + held, more, scanner->offset + held);
        if (got < 0)
            return fail_errno(error, "%s", scanner->path);
        scanner->from = 0;
        scanner->to = held + (size_t)got;
    }
    *ahead = (struct bytes){scanner->window + scanner->from, scanner->to - scanner->from};
    return true;
}

static void pass(struct scanner *scanner, size_t frame_bytes) {
    scanner->from += frame_bytes;
    scanner->offset += frame_bytes;
}

static void expect_entry(struct scanner *scanner, size_t frame_bytes, size_t text_bytes) {
    uint8_t entry[SEEK_ENTRY_BYTES];
    seek_entry_write(entry, frame_bytes, text_bytes);
    XXH64_update(&scanner->entries_hash, entry, sizeof entry);
}

static bool fail_at(const struct scanner *scanner, const char *fault, const char *place,
                    struct error *error) {
    return fail_input(error, "%s: %s: %s, at byte %" PRIu64 " (after %" PRIu64 " whole frames)",
                      scanner->path, fault, place, scanner->offset, scanner->seen.frames);
}

/* Sets `ahead` to exactly `size` bytes, which the file must have. */
static bool require(struct scanner *scanner, size_t size, const char *place, struct bytes *ahead,
                    struct error *error) {
    if (!look_ahead(scanner, size, ahead, error))
        return false;
    if (ahead->size < size)
        return fail_at(scanner, "cut short", place, error);
    ahead->size = size;
    return true;
}

static bool scan_frame(struct scanner *scanner, struct scanned_frame *frame, struct error *error) {
    static const char inside[] = "it ends inside the frame that starts";
    struct bytes ahead;
    if (!require(scanner, FRAME_HEADER_BYTES, inside, &ahead, error))
        return false;
    const uint32_t text_bytes = frame_text_bytes(ahead.data);
    if (text_bytes > CHUNK_MAX_BYTES)
        return fail_at(scanner, "damaged", "a frame claims more than 8 MiB of text", error);

    const size_t bound = frame_bound(text_bytes);
    for (size_t wanted = ahead.size;; wanted = MIN(2 * ahead.size, bound)) {
        if (!look_ahead(scanner, wanted, &ahead, error))
            return false;
        const size_t size = ZSTD_findFrameCompressedSize(ahead.data, MIN(ahead.size, bound));
        if (!ZSTD_isError(size)) {
            *frame = (struct scanned_frame){
                {ahead.data, size}, text_bytes, scanner->seen.frames + 1, scanner->offset};
            return true;
        }
        if (ZSTD_getErrorCode(size) != ZSTD_error_srcSize_wrong || ahead.size >= bound)
            return fail_at(scanner, "damaged", "the blocks of a frame do not add up", error);
        if (ahead.size < wanted)
            return fail_at(scanner, "cut short", inside, error);
    }
}

static bool scan_trailer(struct scanner *scanner, struct error *error) {
    static const char inside[] = "it ends inside the trailer";
    struct bytes ahead;
    if (!require(scanner, SKIPPABLE_HEADER_BYTES, inside, &ahead, error))
        return false;
    const size_t size = SKIPPABLE_HEADER_BYTES + get_le(ahead.data + 4, 4);
    if (size > TRAILER_MAX_BYTES)
        return fail_at(scanner, "damaged", "the trailer claims too large a size", error);
    if (!require(scanner, size, inside, &ahead, error) ||
        !trailer_parse(&scanner->trailer, ahead, scanner->path, error))
        return false;
    scanner->seen.lines = scanner->trailer.totals.lines;
    if (memcmp(&scanner->seen, &scanner->trailer.totals, sizeof scanner->seen) != 0)
        return fail_at(scanner, "damaged", "the frames do not add up to the trailer's totals",
                       error);
    expect_entry(scanner, size, 0);
    pass(scanner, size);
    return true;
}

static bool scan_seek_table(struct scanner *scanner, struct error *error) {
    static const char inside[] = "it ends before the seek table does";
    uint8_t header[SKIPPABLE_HEADER_BYTES], footer[SEEK_FOOTER_BYTES];
    seek_table_ends(scanner->seen.frames, header, footer);
    struct bytes ahead;
    if (!require(scanner, sizeof header, inside, &ahead, error))
        return false;
    bool agrees = memcmp(ahead.data, header, sizeof header) == 0;
    pass(scanner, ahead.size);

    XXH64_state_t hash;
    XXH64_reset(&hash, 0);
    for (uint64_t left = (scanner->seen.frames + 1) * SEEK_ENTRY_BYTES; left; left -= ahead.size) {
        if (!require(scanner, MIN(left, READ_BYTES), inside, &ahead, error))
            return false;
        XXH64_update(&hash, ahead.data, ahead.size);
        pass(scanner, ahead.size);
    }
    if (!require(scanner, sizeof footer, inside, &ahead, error))
        return false;
    agrees &= memcmp(ahead.data, footer, sizeof footer) == 0 &&
              XXH64_digest(&hash) == XXH64_digest(&scanner->entries_hash);
    pass(scanner, ahead.size);
    return agrees ||
           fail_at(scanner, "damaged", "the seek table disagrees with the frames; it ends", error);
}

static bool scan_ending(struct scanner *scanner, struct error *error) {
    struct bytes ahead;
    if (!scan_trailer(scanner, error) ||
        (seek_table_bytes(scanner->seen.frames) && !scan_seek_table(scanner, error)) ||
        !look_ahead(scanner, 1, &ahead, error))
        return false;
    return !ahead.size ||
           fail_at(scanner, "damaged", "more follows its end (join shards with --merge, not cat)",
                   error);
}

static bool could_be_trailer(struct bytes head) {
    uint8_t magic[4];
    put_le(magic, TRAILER_MAGIC, sizeof magic);
    return memcmp(head.data, magic, MIN(head.size, sizeof magic)) == 0;
}

/* Finds out what comes next; for a data frame, without passing it. */
static enum pull scan(struct scanner *scanner, struct scanned_frame *frame, struct error *error) {
    struct bytes ahead;
    if (!look_ahead(scanner, FRAME_HEADER_BYTES, &ahead, error))
        return PULL_FAILED;
    if (!ahead.size)
        fail_at(scanner, "cut short", "it ends between frames, with no trailer", error);
    else if (frame_could_be_ours(ahead))
        return scan_frame(scanner, frame, error) ? PULL_ITEM : PULL_FAILED;
    else if (!scanner->offset)
        fail_input(error, "%s: not written by permgen, or written with --single-frame; try zstd -t",
                   scanner->path);
    else if (could_be_trailer(ahead))
        return scan_ending(scanner, error) ? PULL_END : PULL_FAILED;
    else
        fail_at(scanner, "damaged", "there is no frame where one should start", error);
    return PULL_FAILED;
}

enum pull scanner_next(struct scanner *scanner, struct scanned_frame *frame, struct error *error) {
    const enum pull pulled = scan(scanner, frame, error);
    if (pulled == PULL_ITEM) {
        scanner->seen.frames++;
        scanner->seen.text_bytes += frame->text_bytes;
        scanner->seen.frame_bytes += frame->bytes.size;
        expect_entry(scanner, frame->bytes.size, frame->text_bytes);
        pass(scanner, frame->bytes.size);
    }
    return pulled;
}
