/* What every data frame has around its blocks (RFC 8878, section 3.1.1).
 *
 * All have one form of header, with an 8 MiB window and a 4-byte content size. libzstd never picks
 * that form for so little text, so it also tells permgen's frames from others. */
#ifndef ZSTD_FRAME_H
#define ZSTD_FRAME_H

#include "core/bounds.h"
#include "core/bytes.h"

#include <zstd.h>

enum {
    FRAME_HEADER_BYTES = 10,
    FRAME_CHECKSUM_BYTES = 4,
    FRAME_DESCRIPTOR = 2 << 6,    /* Frame_Content_Size_Flag 2: the size takes 4 bytes */
    FRAME_CHECKSUM_FLAG = 1 << 2, /* Content_Checksum_Flag, in the same byte */
    FRAME_WINDOW_DESCRIPTOR = (23 - 10) << 3, /* Exponent, for a window of 2^23; no Mantissa */
    BLOCK_HEADER_BYTES = 3,
    LAST_BLOCK_FLAG = 1,            /* in the first byte of a block's header */
    THREE_BYTE_COUNT_BASE = 0x7F00, /* from here, Number_of_Sequences takes three bytes */
};

enum block_type { RAW_BLOCK, RLE_BLOCK, COMPRESSED_BLOCK };
enum literals_type { RAW_LITERALS, RLE_LITERALS };

static inline size_t frame_bound(size_t text_bytes) {
    return FRAME_HEADER_BYTES + ZSTD_COMPRESSBOUND(text_bytes) + FRAME_CHECKSUM_BYTES;
}

static inline uint8_t *frame_write_header(uint8_t *out, uint32_t text_bytes, bool checksum) {
    out = put_le(out, ZSTD_MAGICNUMBER, 4);
    *out++ = FRAME_DESCRIPTOR | (checksum ? FRAME_CHECKSUM_FLAG : 0);
    *out++ = FRAME_WINDOW_DESCRIPTOR;
    return put_le(out, text_bytes, 4); /* Frame_Content_Size */
}

static inline bool frame_has_checksum(const uint8_t *header) {
    return header[4] & FRAME_CHECKSUM_FLAG;
}

/* Whether the bytes, however few, agree with the start of such a header. */
static inline bool frame_could_be_ours(struct bytes head) {
    uint8_t header[FRAME_HEADER_BYTES];
    frame_write_header(header, 0, head.size > 4 && frame_has_checksum(head.data));
    return memcmp(head.data, header, MIN(head.size, FRAME_HEADER_BYTES - 4)) == 0;
}

static inline uint32_t frame_text_bytes(const uint8_t *header) {
    return (uint32_t)get_le(header + FRAME_HEADER_BYTES - 4, 4);
}

#endif
