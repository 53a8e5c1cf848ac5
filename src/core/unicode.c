#include "core/unicode.h"

#include "core/bounds.h"

#include <utf8proc.h>

size_t utf8_decode(struct bytes text, size_t at, int32_t *code_point) {
    const utf8proc_ssize_t size =
        utf8proc_iterate(text.data + at, (utf8proc_ssize_t)(text.size - at), code_point);
    return size > 0 ? (size_t)size : 0;
}

bool utf8_is_valid(struct bytes text) {
    int32_t code_point;
    for (size_t at = 0, size; at < text.size; at += size) {
        size = utf8_decode(text, at, &code_point);
        if (!size)
            return false;
    }
    return true;
}

bool text_is_ascii(struct bytes text) {
    size_t at = 0;
    while (at < text.size && text.data[at] < 0x80)
        at++;
    return at == text.size;
}

/* Normalising sorts adjacent marks in quadratic time, which cannot be stopped. It can at most halve
 * their bytes, so with this many a word is too long whether it is normalised or not. */
static bool has_too_many_marks(struct bytes text) {
    enum { MOST_BYTES = 2 * WORD_MAX_BYTES + 16 };
    int32_t point;
    size_t start = 0, at = 0;
    while (text.size - start > MOST_BYTES && at - start <= MOST_BYTES) {
        at += utf8_decode(text, at, &point);
        if (utf8proc_category(point) != UTF8PROC_CATEGORY_MN)
            start = at;
    }
    return at - start > MOST_BYTES;
}

/* Adds to the `size` bytes that the room holds, and returns their new number. The code points go
 * after those bytes, and encoding never overtakes them, since none takes over four bytes. */
static size_t add_normalised(struct bytes text, enum normal_form form, int32_t *room, size_t size) {
    const utf8proc_option_t options =
        UTF8PROC_STABLE | (form == NFC ? UTF8PROC_COMPOSE : UTF8PROC_DECOMPOSE);
    int32_t *points = room + DIVIDE_UP(size, sizeof *room);
    utf8proc_ssize_t count = utf8proc_decompose(text.data, (utf8proc_ssize_t)text.size, points,
                                                (utf8proc_ssize_t)NORMAL_ROOM(text.size), options);
    count = utf8proc_normalize_utf32(points, count, options);
    for (utf8proc_ssize_t i = 0; i < count; i++)
        size += (size_t)utf8proc_encode_char(points[i], (uint8_t *)room + size);
    return size;
}

/* utf8proc 2.8 swallows U+11A7 after a Hangul syllable. Nothing composes with that letter, so the
 * text is normalised in segments that start at it. */
struct bytes unicode_normalise(struct bytes text, enum normal_form form, int32_t *room) {
    if (text_is_ascii(text) || has_too_many_marks(text))
        return text;
    size_t size = 0;
    while (text.size) {
        const uint8_t *next = memmem(text.data + 1, text.size - 1, "\xE1\x86\xA7", 3);
        const struct bytes segment = {text.data, next ? (size_t)(next - text.data) : text.size};
        size = add_normalised(segment, form, room, size);
        text = bytes_after(text, segment.size);
    }
    return (struct bytes){(const uint8_t *)room, size};
}

struct bytes unicode_change_case(struct bytes text, enum letter_case letter_case, uint8_t *room) {
    enum { SHARP_S = 0xDF }; /* it has no simple mapping, but utf8proc gives it one */
    uint8_t *end = room;
    for (size_t at = 0; at < text.size;) {
        const bool is_lower = letter_case == LOWER_CASE || (letter_case == CAPITAL_FIRST && at);
        int32_t point;
        at += utf8_decode(text, at, &point);
        end += utf8proc_encode_char(is_lower || point == SHARP_S ? utf8proc_tolower(point)
                                    : letter_case == UPPER_CASE  ? utf8proc_toupper(point)
                                                                 : utf8proc_totitle(point),
                                    end);
    }
    return (struct bytes){room, (size_t)(end - room)};
}
