/* The block that is being filled, for the two files that add entries to it. */
#ifndef ENCODE_OPEN_BLOCK_H
#define ENCODE_OPEN_BLOCK_H

#include "encode/blocks.h"

/* NULL if memory ran out. */
static inline void *claim(struct block_writer *writer, struct buffer *buffer, size_t size) {
    if (size > buffer->capacity - buffer->size) {
        void *claimed = buffer_extend(buffer, size);
        writer->out_of_memory |= !claimed;
        return claimed;
    }
    buffer->size += size;
    return buffer->data + buffer->size - size;
}

/* NULL if there is none. */
static inline struct sequence *last_entry(const struct block_writer *writer) {
    const struct buffer *entries = &writer->sequences;
    return entries->size ? (struct sequence *)(entries->data + entries->size) - 1 : NULL;
}

static inline uint32_t room_left(const struct block_writer *writer) {
    return BLOCK_MAX_BYTES - writer->text_bytes;
}

/* Whether the next match, and then one at `second`, would each just swap the two latest offsets. */
static inline bool is_in_step(const struct block_writer *writer, uint32_t first, uint32_t second) {
    return !writer->trailing_literals && writer->repeated_offset[0] == second &&
           writer->repeated_offset[1] == first;
}

#endif
