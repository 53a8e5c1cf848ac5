#include "file/trailer.h"

#include "core/bounds.h"
#include "core/hash.h"
#include "core/io.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define SEEK_FOOTER_MAGIC 0x8F92EAB1U

enum { CHECKSUM_BYTES = 8, LENGTH_BYTES = 4, ENDING_BYTES = CHECKSUM_BYTES + LENGTH_BYTES };

/* Magic_Number, and Frame_Size, which leaves out this header. */
static void put_skippable_header(uint8_t *out, uint32_t magic, uint64_t frame_bytes) {
    put_le(put_le(out, magic, 4), frame_bytes - SKIPPABLE_HEADER_BYTES, 4);
}

size_t trailer_format(const struct trailer *trailer, uint8_t out[TRAILER_MAX_BYTES]) {
    const struct totals *totals = &trailer->totals;
    uint8_t *const text = out + SKIPPABLE_HEADER_BYTES;
    const size_t text_bytes =
        (size_t)snprintf((char *)text, TRAILER_MAX_BYTES - SKIPPABLE_HEADER_BYTES - ENDING_BYTES,
                         "permgen %d\njob %s\nencoding %s\nshard %" PRIu64 "\nshards %" PRIu64
                         "\nfirst %s\nlines %" PRIu64 "\ntext-bytes %" PRIu64 "\nframes %" PRIu64
                         "\nframe-bytes %" PRIu64 "\n",
                         FORMAT_VERSION, trailer->identity.job, trailer->identity.encoding,
                         trailer->shard, trailer->shards, trailer->first, totals->lines,
                         totals->text_bytes, totals->frames, totals->frame_bytes);
    const size_t size = SKIPPABLE_HEADER_BYTES + text_bytes + ENDING_BYTES;
    put_skippable_header(out, TRAILER_MAGIC, size);
    put_le(put_le(text + text_bytes, XXH64(text, text_bytes, 0), CHECKSUM_BYTES), size,
           LENGTH_BYTES);
    return size;
}

/* Takes the line "name value" off the front of the text. Values are printable ASCII. */
static bool take_text(struct bytes *text, const char *name, char *value, size_t capacity) {
    const size_t start = strlen(name) + 1;
    if (text->size < start || !bytes_start_with(*text, bytes_of(name)) ||
        text->data[start - 1] != ' ')
        return false;
    size_t end = start;
    while (end < text->size && text->data[end] >= ' ' && text->data[end] <= '~')
        end++;
    if (end == text->size || text->data[end] != '\n' || end - start >= capacity)
        return false;
    memcpy(value, text->data + start, end - start);
    value[end - start] = '\0';
    *text = (struct bytes){text->data + end + 1, text->size - end - 1};
    return true;
}

static bool take_digits(struct bytes *text, const char *name, char *value, size_t capacity) {
    return take_text(text, name, value, capacity) && *value && !value[strspn(value, "0123456789")];
}

static bool take_number(struct bytes *text, const char *name, uint64_t *value) {
    char digits[21];
    if (!take_digits(text, name, digits, sizeof digits))
        return false;
    errno = 0;
    *value = strtoull(digits, NULL, 10);
    return errno == 0;
}

/* Lines after the known ones are left for later releases. */
static bool take_fields(struct trailer *trailer, struct bytes text) {
    struct totals *totals = &trailer->totals;
    return take_text(&text, "job", trailer->identity.job, SETTINGS_MAX_BYTES) &&
           take_text(&text, "encoding", trailer->identity.encoding, SETTINGS_MAX_BYTES) &&
           take_number(&text, "shard", &trailer->shard) &&
           take_number(&text, "shards", &trailer->shards) &&
           take_digits(&text, "first", trailer->first, sizeof trailer->first) &&
           take_number(&text, "lines", &totals->lines) &&
           take_number(&text, "text-bytes", &totals->text_bytes) &&
           take_number(&text, "frames", &totals->frames) &&
           take_number(&text, "frame-bytes", &totals->frame_bytes) && trailer->shard >= 1 &&
           trailer->shard <= trailer->shards;
}

static bool is_intact(struct bytes frame) {
    if (frame.size < SKIPPABLE_HEADER_BYTES + ENDING_BYTES)
        return false;
    const uint8_t *text = frame.data + SKIPPABLE_HEADER_BYTES;
    const uint8_t *ending = frame.data + frame.size - ENDING_BYTES;
    return get_le(frame.data, 4) == TRAILER_MAGIC &&
           get_le(frame.data + 4, 4) == frame.size - SKIPPABLE_HEADER_BYTES &&
           get_le(ending + CHECKSUM_BYTES, LENGTH_BYTES) == frame.size &&
           get_le(ending, CHECKSUM_BYTES) == XXH64(text, (size_t)(ending - text), 0);
}

bool trailer_parse(struct trailer *trailer, struct bytes frame, const char *name,
                   struct error *error) {
    if (is_intact(frame)) {
        struct bytes text = {frame.data + SKIPPABLE_HEADER_BYTES,
                             frame.size - SKIPPABLE_HEADER_BYTES - ENDING_BYTES};
        uint64_t version = 0;
        if (take_number(&text, "permgen", &version) && version > FORMAT_VERSION)
            return fail_input(error, "%s: has format version %" PRIu64 "; it needs a later permgen",
                              name, version);
        if (version == FORMAT_VERSION && take_fields(trailer, text))
            return true;
    }
    return fail_input(error, "%s: damaged: the trailer that describes the job is not valid", name);
}

uint64_t seek_table_bytes(uint64_t data_frames) {
    if (data_frames >= SEEK_TABLE_MAX_ENTRIES)
        return 0;
    return SKIPPABLE_HEADER_BYTES + (data_frames + 1) * SEEK_ENTRY_BYTES + SEEK_FOOTER_BYTES;
}

void seek_table_ends(uint64_t data_frames, uint8_t header[SKIPPABLE_HEADER_BYTES],
                     uint8_t footer[SEEK_FOOTER_BYTES]) {
    put_skippable_header(header, SEEK_TABLE_MAGIC, seek_table_bytes(data_frames));
    footer = put_le(footer, data_frames + 1, 4); /* Number_Of_Frames, with the trailer */
    footer = put_le(footer, 0, 1);               /* Seek_Table_Descriptor: no checksums */
    put_le(footer, SEEK_FOOTER_MAGIC, 4);        /* Seekable_Magic_Number */
}

uint64_t trailer_write(const struct trailer *trailer, struct bytes seek_entries, int fd) {
    uint8_t head[TRAILER_MAX_BYTES + SKIPPABLE_HEADER_BYTES];
    uint8_t tail[SEEK_ENTRY_BYTES + SEEK_FOOTER_BYTES];
    const size_t size = trailer_format(trailer, head);
    const uint64_t table_bytes = seek_table_bytes(trailer->totals.frames);
    if (!table_bytes)
        return write_all(fd, head, size) ? size : 0;
    seek_table_ends(trailer->totals.frames, head + size, seek_entry_write(tail, size, 0));
    const bool written = write_all(fd, head, size + SKIPPABLE_HEADER_BYTES) &&
                         write_all(fd, seek_entries.data, seek_entries.size) &&
                         write_all(fd, tail, sizeof tail);
    return written ? size + table_bytes : 0;
}

/* Reads the `size` bytes that end at `end`, or zeros if the file does not reach back that far. */
static bool read_before(int fd, uint64_t end, uint8_t *out, size_t size) {
    memset(out, 0, size);
    return end < size || read_at(fd, out, size, end - size) >= 0;
}

bool trailer_load(struct trailer *trailer, int fd, const char *name, struct error *error) {
    uint8_t bytes[TRAILER_MAX_BYTES];
    struct stat status;
    if (fstat(fd, &status) != 0 ||
        !read_before(fd, (uint64_t)status.st_size, bytes, SEEK_FOOTER_BYTES))
        return fail_errno(error, "%s", name);

    const uint64_t file_bytes = (uint64_t)status.st_size;
    const bool has_table = get_le(bytes + 5, 4) == SEEK_FOOTER_MAGIC;
    const uint64_t table_bytes = has_table ? seek_table_bytes(get_le(bytes, 4) - 1) : 0;
    const uint64_t end = file_bytes - MIN(table_bytes, file_bytes);
    if (!read_before(fd, end, bytes, LENGTH_BYTES))
        return fail_errno(error, "%s", name);
    const size_t size = MIN(get_le(bytes, LENGTH_BYTES), sizeof bytes);
    if (!read_before(fd, end, bytes, size))
        return fail_errno(error, "%s", name);
    if (size < SKIPPABLE_HEADER_BYTES || get_le(bytes, 4) != TRAILER_MAGIC)
        return fail_input(error, "%s: is not a complete file of permgen's (--verify says more)",
                          name);

    if (!trailer_parse(trailer, (struct bytes){bytes, size}, name, error))
        return false;
    if (trailer->totals.frame_bytes != end - size ||
        seek_table_bytes(trailer->totals.frames) != table_bytes)
        return fail_input(error, "%s: damaged: its size is not what its trailer says", name);
    return true;
}
