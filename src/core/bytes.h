/* Borrowed and growable arrays of bytes, and little-endian numbers in them. */
#ifndef CORE_BYTES_H
#define CORE_BYTES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct bytes {
    const uint8_t *data;
    size_t size;
};

static inline struct bytes bytes_of(const char *string) {
    return (struct bytes){(const uint8_t *)string, strlen(string)};
}

static inline bool bytes_equal(struct bytes a, struct bytes b) {
    return a.size == b.size && memcmp(a.data, b.data, a.size) == 0;
}

/* Negative, zero or positive, as `a` sorts before, with or after `b`. */
static inline int bytes_compare(struct bytes a, struct bytes b) {
    const int order = memcmp(a.data, b.data, a.size < b.size ? a.size : b.size);
    return order ? order : (a.size > b.size) - (a.size < b.size);
}

/* What is left after the first `size` bytes, which the text must have. */
static inline struct bytes bytes_after(struct bytes text, size_t size) {
    return (struct bytes){text.data + size, text.size - size};
}

/* Takes the first item off a list that is not empty, and whose items each end with LF. */
static inline struct bytes bytes_take_item(struct bytes *list) {
    const uint8_t *end = memchr(list->data, '\n', list->size);
    const struct bytes item = {list->data, (size_t)(end - list->data)};
    *list = (struct bytes){end + 1, list->size - item.size - 1};
    return item;
}

static inline bool bytes_start_with(struct bytes text, struct bytes start) {
    return text.size >= start.size && memcmp(text.data, start.data, start.size) == 0;
}

/* Returns the end of the copy. Most units are one byte, which is not worth a call. */
static inline uint8_t *put_bytes(uint8_t *out, struct bytes from) {
    if (from.size == 1)
        *out = *from.data;
    else if (from.size)
        memcpy(out, from.data, from.size);
    return out + from.size;
}

enum { BLOCK_COPY_BYTES = 16 };

/* The same, but it may read and write up to a block too much, which is quicker for short texts. */
static inline uint8_t *put_blocks(uint8_t *out, struct bytes from) {
    memcpy(out, from.data, BLOCK_COPY_BYTES);
    for (size_t at = BLOCK_COPY_BYTES; at < from.size; at += BLOCK_COPY_BYTES)
        memcpy(out + at, from.data + at, BLOCK_COPY_BYTES);
    return out + from.size;
}

static inline unsigned floor_log2(uint32_t value) {
    return 31 - (unsigned)__builtin_clz(value);
}

static inline uint8_t *put_le(uint8_t *out, uint64_t value, unsigned size) {
    for (unsigned i = 0; i < size; i++)
        out[i] = (uint8_t)(value >> 8 * i);
    return out + size;
}

static inline uint64_t get_le(const uint8_t *in, unsigned size) {
    uint64_t value = 0;
    for (unsigned i = 0; i < size; i++)
        value |= (uint64_t)in[i] << 8 * i;
    return value;
}

uint64_t count_newlines(struct bytes text);

/* Writes as many of the bytes as fit, in hexadecimal, and a NUL. */
void put_hex(char *out, size_t capacity, struct bytes bytes);

/* All zeros is an empty buffer. */
struct buffer {
    uint8_t *data;
    size_t size, capacity;
};

/* Adds `size` unset bytes and returns them, or NULL if memory ran out. May move the data. */
void *buffer_extend(struct buffer *buffer, size_t size);

/* Makes room for `size` more bytes, without adding them. May move the data. */
static inline bool buffer_reserve(struct buffer *buffer, size_t size) {
    if (size <= buffer->capacity - buffer->size)
        return true;
    const bool has_grown = buffer_extend(buffer, size) != NULL;
    buffer->size -= has_grown ? size : 0;
    return has_grown;
}

bool buffer_append(struct buffer *buffer, const void *data, size_t size);

void buffer_free(struct buffer *buffer);

#endif
