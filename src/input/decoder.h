/* Turns a list's raw bytes into UTF-8: undoes zstd or gzip, then converts by byte order mark or by
 * name. Bytes that cannot be converted come out as invalid UTF-8, so that just their line is
 * refused. */
#ifndef INPUT_DECODER_H
#define INPUT_DECODER_H

#include "core/bounds.h"
#include "input/input_rules.h"
#include "input/list.h"

#include <iconv.h>
#include <zlib.h>
#include <zstd.h>

/* The bytes from `from` up to `to` have been made by one step, and not yet used by the next. */
struct held_bytes {
    size_t from, to;
    bool ended; /* no more will come */
    uint8_t data[64 * KIB];
};

/* A format that is not read, and the command that unpacks it to a pipe. */
struct packer {
    const char *name, *unpacker;
};

struct decoder {
    const struct input_rules *rules;
    const struct stop *stop;
    struct list *list;
    bool is_started; /* the first bytes have told how to read the rest */

    /* What the list starts as, or NULL. A password may start so too, so it takes a bad line to
     * settle that. Skipping those lines would leave junk. */
    const struct packer *packed_with;

    enum { NOT_COMPRESSED, ZSTD_LIST, GZIP_LIST } compression;
    bool inside_frame; /* of zstd, or a member of gzip, so the list must not end here */
    bool is_permgen_file;
    size_t frame_text_bytes; /* that the frame has given so far */
    ZSTD_DStream *zstd;
    z_stream gzip;

    bool is_converted; /* from `encoding`, by `converter` */
    const char *encoding;
    iconv_t converter;
    size_t code_unit_bytes;

    struct held_bytes raw, unpacked; /* as read, and decompressed */
};

/* The size of the encoding's code unit: 1, 2 or 4 bytes. 0 if iconv cannot read it. */
size_t encoding_code_unit_bytes(const char *name);

/* Reads nothing yet. */
void decoder_start(struct decoder *decoder, struct list *list, const struct input_rules *rules,
                   const struct stop *stop);
void decoder_finish(struct decoder *decoder);

/* Reads up to `capacity` bytes, which must be at least 16, and 0 only at the end. */
bool decoder_read(struct decoder *decoder, uint8_t *out, size_t capacity, size_t *size,
                  struct error *error);

#endif
