/* The two skippable frames that end a file: the job's description, and the seek table.
 * doc/file-format.md gives their layout. */
#ifndef FILE_TRAILER_H
#define FILE_TRAILER_H

#include "core/bytes.h"
#include "file/identity.h"

#define TRAILER_MAGIC 0x184D2A57U
#define SEEK_TABLE_MAGIC 0x184D2A5EU
#define SEEK_TABLE_MAX_ENTRIES ((uint64_t)1 << 27) /* what readers allow */

enum {
    FORMAT_VERSION = 1,
    SKIPPABLE_HEADER_BYTES = 8,
    SEEK_ENTRY_BYTES = 8,
    SEEK_FOOTER_BYTES = 9,
    POSITION_MAX_BYTES = 3400,
    TRAILER_MAX_BYTES = 32 << 10,
};

/* What a file's data frames add up to. */
struct totals {
    uint64_t frames, lines, text_bytes, frame_bytes;
};

struct trailer {
    struct identity identity;
    uint64_t shard, shards;         /* 1 and 1 for a whole job */
    char first[POSITION_MAX_BYTES]; /* the position of the file's first line */
    struct totals totals;
};

/* Writes the whole frame, and returns its size. */
size_t trailer_format(const struct trailer *trailer, uint8_t out[TRAILER_MAX_BYTES]);

/* Reads a whole frame, which may hold anything. `name` is for messages. */
bool trailer_parse(struct trailer *trailer, struct bytes frame, const char *name,
                   struct error *error);

/* Finds the trailer from the end of a file, and checks that the file has the size it implies. */
bool trailer_load(struct trailer *trailer, int fd, const char *name, struct error *error);

/* Writes the trailer and the seek table, given an entry for each data frame. Returns the number of
 * bytes, or 0 with errno set. */
uint64_t trailer_write(const struct trailer *trailer, struct bytes seek_entries, int fd);

/* Compressed_Size and Decompressed_Size. */
static inline uint8_t *seek_entry_write(uint8_t *out, size_t frame_bytes, size_t text_bytes) {
    return put_le(put_le(out, frame_bytes, 4), text_bytes, 4);
}

/* The size of the seek table after so many data frames; 0 if they are too many to have one. */
uint64_t seek_table_bytes(uint64_t data_frames);

/* What comes before and after the entries. */
void seek_table_ends(uint64_t data_frames, uint8_t header[SKIPPABLE_HEADER_BYTES],
                     uint8_t footer[SEEK_FOOTER_BYTES]);

#endif
