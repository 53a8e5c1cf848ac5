#include "output/journal.h"

#include "core/hash.h"
#include "core/io.h"

#include <errno.h>
#include <stdlib.h>

/* A record is: the body's size, a number, the body, and the XXH64 of those three. */
enum { HEAD_BYTES = 16, CHECKSUM_BYTES = 8 };

/* More than any run writes between two records. */
#define BODY_MAX_BYTES ((uint64_t)1 << 32)

/* The offset is the seed, so that a record is valid in its own place alone. */
static uint64_t record_checksum(const struct journal *journal, const uint8_t *head,
                                struct bytes body) {
    XXH64_state_t hash;
    XXH64_reset(&hash, journal->size);
    XXH64_update(&hash, head, HEAD_BYTES);
    XXH64_update(&hash, body.data, body.size);
    return XXH64_digest(&hash);
}

static bool append_record(struct journal *journal, int fd, uint64_t number, struct bytes body) {
    uint8_t head[HEAD_BYTES], checksum[CHECKSUM_BYTES];
    put_le(put_le(head, body.size, 8), number, 8);
    put_le(checksum, record_checksum(journal, head, body), sizeof checksum);
    if (!write_all(fd, head, sizeof head) || !write_all(fd, body.data, body.size) ||
        !write_all(fd, checksum, sizeof checksum) || !sync_to_disk(fd))
        return false;
    journal->size += sizeof head + body.size + sizeof checksum;
    return true;
}

bool journal_start(struct journal *journal, int fd) {
    uint8_t frame[TRAILER_MAX_BYTES];
    return append_record(journal, fd, journal->replaces,
                         (struct bytes){frame, trailer_format(&journal->description, frame)});
}

bool journal_record(struct journal *journal, int fd, const struct frame_index *index) {
    const size_t known = journal->recorded.frames * FRAME_ENTRY_BYTES;
    const struct buffer *entries = &index->entries;
    if (known == entries->size)
        return true;
    if (!append_record(journal, fd, index->totals.lines - journal->recorded.lines,
                       (struct bytes){entries->data + known, entries->size - known}))
        return false;
    journal->recorded = index->totals;
    return true;
}

bool journal_starts_as_one(int fd) {
    uint8_t start[HEAD_BYTES + sizeof(uint32_t)];
    return read_at(fd, start, sizeof start, 0) == sizeof start &&
           get_le(start + HEAD_BYTES, sizeof(uint32_t)) == TRAILER_MAGIC;
}

bool journal_could_be_cut(int fd) {
    uint8_t size[8];
    const ssize_t got = read_at(fd, size, sizeof size, 0);
    return got == 0 || (got == sizeof size && get_le(size, sizeof size) <= TRAILER_MAX_BYTES);
}

enum outcome { RECORD_VALID, RECORD_NONE, RECORD_UNREADABLE };

static enum outcome read_record(const struct journal *journal, int fd, uint64_t *number,
                                struct buffer *body) {
    uint8_t head[HEAD_BYTES] = {0};
    struct stat status;
    if (fstat(fd, &status) != 0 || read_at(fd, head, sizeof head, journal->size) < 0)
        return RECORD_UNREADABLE;
    const uint64_t size = get_le(head, 8);
    *number = get_le(head + 8, 8);
    if (size > BODY_MAX_BYTES ||
        journal->size + HEAD_BYTES + size + CHECKSUM_BYTES > (uint64_t)status.st_size)
        return RECORD_NONE;

    body->size = 0;
    if (!buffer_extend(body, size + CHECKSUM_BYTES)) {
        errno = ENOMEM;
        return RECORD_UNREADABLE;
    }
    const ssize_t got = read_at(fd, body->data, body->size, journal->size + HEAD_BYTES);
    if (got < 0)
        return RECORD_UNREADABLE;
    body->size = size;
    return (size_t)got == size + CHECKSUM_BYTES &&
                   get_le(body->data + size, CHECKSUM_BYTES) ==
                       record_checksum(journal, head, (struct bytes){body->data, size})
               ? RECORD_VALID
               : RECORD_NONE;
}

static bool apply_record(struct journal *journal, uint64_t number, struct bytes body,
                         struct frame_index *index, const char *name, struct error *error) {
    if (!journal->size) {
        journal->replaces = number != 0;
        journal->start_size = HEAD_BYTES + body.size + CHECKSUM_BYTES;
        return trailer_parse(&journal->description, body, name, error);
    }
    if (journal->description.version != FORMAT_VERSION)
        return true; /* another release's, which cannot be resumed here whatever it holds */
    if (body.size % FRAME_ENTRY_BYTES)
        return fail_input(error, "%s: damaged: a record holds part of an entry", name);
    if (!frame_index_add(index, body, number))
        return fail_memory(error);
    journal->recorded = index->totals;
    return true;
}

bool journal_load(struct journal *journal, int fd, struct frame_index *index, const char *name,
                  struct error *error) {
    struct buffer body = {0};
    uint64_t number;
    enum outcome outcome;
    *journal = (struct journal){0};
    while ((outcome = read_record(journal, fd, &number, &body)) == RECORD_VALID &&
           apply_record(journal, number, (struct bytes){body.data, body.size}, index, name, error))
        journal->size += HEAD_BYTES + body.size + CHECKSUM_BYTES;
    if (outcome == RECORD_UNREADABLE)
        fail_errno(error, "%s", name);
    buffer_free(&body);
    return outcome == RECORD_NONE;
}
