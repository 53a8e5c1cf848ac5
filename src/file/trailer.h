/* The skippable frame that describes a file's job. doc/file-format.md gives its layout. */
#ifndef FILE_TRAILER_H
#define FILE_TRAILER_H

#include "core/big.h"
#include "core/error.h"
#include "file/identity.h"
#include "file/index.h"

#define TRAILER_MAGIC 0x184D2A57U

enum {
    FORMAT_VERSION = 2, /* what is written; every earlier one is read too */
    SKIPPABLE_HEADER_BYTES = 8,
    TRAILER_MAX_BYTES = 32 << 10,
    TRAILER_LENGTH_BYTES = 4, /* it ends with its own size */
};

struct trailer {
    unsigned version; /* of the file that it was read from */
    struct identity identity;
    uint64_t shard, shards;     /* 1 and 1 for a whole job */
    char first[BIG_TEXT_BYTES]; /* the position of the file's first line */
    struct totals totals;
    uint64_t index_hash; /* of all the index's entries, from version 2 */
};

static inline bool trailer_has_index(const struct trailer *trailer) {
    return trailer->version >= 2;
}

/* Magic_Number, and Frame_Size, which leaves out this header. Returns its end. */
static inline uint8_t *put_skippable_header(uint8_t *out, uint32_t magic, uint64_t frame_bytes) {
    return put_le(put_le(out, magic, 4), frame_bytes - SKIPPABLE_HEADER_BYTES, 4);
}

/* Writes the whole frame, and returns its size. */
size_t trailer_format(const struct trailer *trailer, uint8_t out[TRAILER_MAX_BYTES]);

/* Reads a whole frame, which may hold anything. `name` is for messages. */
bool trailer_parse(struct trailer *trailer, struct bytes frame, const char *name,
                   struct error *error);

#endif
