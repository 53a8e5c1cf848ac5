/* Turns a list's raw bytes into UTF-8: undoes zstd, then converts by byte order mark or by name.
 * Bytes that cannot be converted come out as invalid UTF-8, so that just their line is refused. */
#ifndef INPUT_DECODER_H
#define INPUT_DECODER_H

#include "core/bounds.h"
#include "input/list.h"
#include "input/rules.h"

#include <iconv.h>
#include <zstd.h>

/* Bytes that one layer has made and the next has not yet used. */
struct layer {
    size_t from, to;
    bool ended;
    uint8_t data[64 * KIB];
};

struct decoder {
    const struct input_rules *rules;
    const struct stop *stop;
    struct list *list;
    bool started;

    ZSTD_DStream *zstd; /* NULL unless the list is compressed */
    bool inside_frame;

    const char *encoding; /* NULL unless the list is converted */
    iconv_t converter;
    size_t code_unit_bytes;

    struct layer raw, unpacked;
};

bool encoding_is_known(const char *name);

/* The list must be open. Nothing is read yet. */
void decoder_start(struct decoder *decoder, struct list *list, const struct input_rules *rules,
                   const struct stop *stop);
void decoder_finish(struct decoder *decoder);

/* Reads up to `capacity` bytes, which must be at least 16, and 0 only at the end. */
bool decoder_read(struct decoder *decoder, uint8_t *out, size_t capacity, size_t *size,
                  struct error *error);

#endif
