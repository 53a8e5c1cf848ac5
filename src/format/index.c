#include "format/index.h"

#include "core/hash.h"

uint64_t frame_hash(struct bytes frame) {
    return XXH3_64bits(frame.data, frame.size);
}

void frame_entry_write(uint8_t out[FRAME_ENTRY_BYTES], struct frame_entry entry) {
    out = put_le(out, entry.bytes, 4);      /* Compressed_Size */
    out = put_le(out, entry.text_bytes, 4); /* Decompressed_Size */
    put_le(put_le(out, entry.lines, 4), entry.hash, 8);
}

struct frame_entry frame_entry_read(const uint8_t stored[FRAME_ENTRY_BYTES]) {
    return (struct frame_entry){(uint32_t)get_le(stored, 4), (uint32_t)get_le(stored + 4, 4),
                                (uint32_t)get_le(stored + 8, 4), get_le(stored + 12, 8)};
}

bool frame_index_add(struct frame_index *index, struct bytes entries, uint64_t lines) {
    if (!buffer_append(&index->entries, entries.data, entries.size))
        return false;
    for (size_t at = 0; at < entries.size; at += FRAME_ENTRY_BYTES) {
        const struct frame_entry entry = frame_entry_read(entries.data + at);
        index->totals.frames++;
        index->totals.frame_bytes += entry.bytes;
        index->totals.text_bytes += entry.text_bytes;
    }
    index->totals.lines += lines;
    return true;
}
