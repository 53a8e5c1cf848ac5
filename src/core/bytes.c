#include "core/bytes.h"

#include "core/bounds.h"

#include <stdio.h>
#include <stdlib.h>

uint64_t count_newlines(struct bytes text) {
    enum { STRETCH = 128 }; /* a fixed length and a one-byte sum let the compiler use vectors */
    uint64_t lines = 0;
    for (; text.size >= STRETCH; text.size -= STRETCH, text.data += STRETCH) {
        uint8_t some = 0;
        for (size_t i = 0; i < STRETCH; i++)
            some = (uint8_t)(some + (text.data[i] == '\n'));
        lines += some;
    }
    while (text.size)
        lines += text.data[--text.size] == '\n';
    return lines;
}

void put_hex(char *out, size_t capacity, struct bytes bytes) {
    *out = '\0';
    for (size_t i = 0; i < bytes.size && 2 * i + 2 < capacity; i++)
        sprintf(out + 2 * i, "%02x", bytes.data[i]);
}

void *buffer_extend(struct buffer *buffer, size_t size) {
    const size_t needed = buffer->size + size;
    if (needed > buffer->capacity || !buffer->data) {
        const size_t capacity = needed + needed / 2 + KIB;
        uint8_t *data = realloc(buffer->data, capacity);
        if (!data)
            return NULL;
        buffer->data = data;
        buffer->capacity = capacity;
    }
    buffer->size = needed;
    return buffer->data + needed - size;
}

bool buffer_append(struct buffer *buffer, const void *data, size_t size) {
    uint8_t *end = buffer_extend(buffer, size);
    if (end)
        put_bytes(end, (struct bytes){data, size});
    return end != NULL;
}

void buffer_free(struct buffer *buffer) {
    free(buffer->data);
    *buffer = (struct buffer){0};
}
