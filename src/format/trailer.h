/* The skippable frame that describes a file's job. doc/file-format.md gives its layout. */
#ifndef FORMAT_TRAILER_H
#define FORMAT_TRAILER_H

#include "core/big.h"
#include "core/bytes.h"
#include "core/error.h"
#include "format/index.h"

/* ---- What a file was made from, as two lines of "name=value" settings (doc/file-format.md). A
 * setting at its default is left out, so that a new option changes no older job's identity. */

enum {
    SETTINGS_MAX_BYTES = 21000, /* three numbers of any size, a join and some hashes */
    SETTING_NAME_BYTES = 32,
};

struct identity {
    char job[SETTINGS_MAX_BYTES];      /* all that decides the text, but for the shard */
    char encoding[SETTINGS_MAX_BYTES]; /* all else that decides its bytes as zstd */
};

/* Format version 1 spelled out every setting. This drops those at their defaults. */
void identity_from_version_1(struct identity *identity);

void settings_add(char line[SETTINGS_MAX_BYTES], const char *name, const char *value);

/* The value of a setting, within the line. It is empty if the line has none. */
struct bytes settings_get(const char *line, const char *name);

/* Whether two lines differ, and if so the name of a setting that does. That is an option if any
 * differs, and otherwise the words or a version. */
bool settings_differ(const char *a, const char *b, char name[SETTING_NAME_BYTES]);

/* ---- The trailer */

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
