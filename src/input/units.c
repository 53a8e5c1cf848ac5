#include "input/units.h"

#include <utf8proc.h>

const char *units_unicode_version(void) {
    return utf8proc_unicode_version();
}

struct line line_of(struct bytes text) {
    struct line line = {.text = text, .is_ascii = true};
    for (size_t i = 0; i < text.size; i++)
        line.is_ascii &= text.data[i] > 0 && text.data[i] < 0x80;
    return line;
}

/* Returns the character's size, or 0 if it is not valid UTF-8. */
static size_t decode(struct bytes text, size_t at, int32_t *code_point) {
    const utf8proc_ssize_t size =
        utf8proc_iterate(text.data + at, (utf8proc_ssize_t)(text.size - at), code_point);
    return size > 0 ? (size_t)size : 0;
}

static bool is_utf8(struct bytes text) {
    int32_t code_point;
    for (size_t at = 0, size; at < text.size; at += size) {
        size = decode(text, at, &code_point);
        if (!size)
            return false;
    }
    return true;
}

static uint8_t *compose_segment(struct splitter *splitter, struct bytes text, uint8_t *out) {
    const utf8proc_option_t nfc = UTF8PROC_STABLE | UTF8PROC_COMPOSE;
    int32_t *points = splitter->code_points;
    utf8proc_ssize_t count = utf8proc_decompose(text.data, (utf8proc_ssize_t)text.size, points,
                                                LENGTH_OF(splitter->code_points), nfc);
    count = utf8proc_normalize_utf32(points, count, nfc);
    for (utf8proc_ssize_t i = 0; i < count; i++)
        out += utf8proc_encode_char(points[i], out);
    return out;
}

/* utf8proc 2.8 swallows U+11A7 after a Hangul syllable. Nothing composes with that letter, so the
 * text is normalised in segments that start at it. */
static struct bytes compose(struct splitter *splitter, struct bytes text) {
    uint8_t *out = splitter->normal;
    while (text.size) {
        const uint8_t *next = memmem(text.data + 1, text.size - 1, "\xE1\x86\xA7", 3);
        const size_t size = next ? (size_t)(next - text.data) : text.size;
        out = compose_segment(splitter, (struct bytes){text.data, size}, out);
        text = (struct bytes){text.data + size, text.size - size};
    }
    return (struct bytes){splitter->normal, (size_t)(out - splitter->normal)};
}

/* NFC sorts adjacent marks in quadratic time, which cannot be stopped. It can at most halve their
 * bytes, so with this many the word is too long whether it is normalised or not. */
static bool has_too_many_marks(struct bytes text) {
    enum { MOST_BYTES = 2 * WORD_MAX_BYTES + 16 };
    int32_t point;
    size_t start = 0, at = 0;
    while (text.size - start > MOST_BYTES && at - start <= MOST_BYTES) {
        at += decode(text, at, &point);
        if (utf8proc_category(point) != UTF8PROC_CATEGORY_MN)
            start = at;
    }
    return at - start > MOST_BYTES;
}

enum line_fault units_normalise(struct splitter *splitter, const struct input_rules *rules,
                                struct line line, struct bytes *text) {
    *text = line.text;
    if (line.is_ascii)
        return FAULT_NONE;
    if (memchr(text->data, 0, text->size))
        return FAULT_NUL;
    if (rules->bytes)
        return FAULT_NONE;
    if (!is_utf8(*text))
        return FAULT_ENCODING;
    if (!rules->verbatim && !has_too_many_marks(*text))
        *text = compose(splitter, *text);
    return FAULT_NONE;
}

static struct bytes trim(struct bytes text) {
    while (text.size && is_blank(text.data[0]))
        text = (struct bytes){text.data + 1, text.size - 1};
    while (text.size && is_blank(text.data[text.size - 1]))
        text.size--;
    return text;
}

/* Counts units, and keeps them in one of two ways, or in neither. */
struct collector {
    struct phrase *phrase; /* filled as far as it has room */
    uint8_t *list;         /* gets them all, each ended by LF */
    size_t units, bytes, widest;
};

static bool fits_word(size_t units, size_t bytes) {
    return units <= WORD_MAX_UNITS && bytes <= WORD_MAX_BYTES;
}

static void collect(struct collector *collector, struct bytes unit) {
    if (!unit.size)
        return;
    if (collector->list) {
        *put_bytes(collector->list + collector->bytes + collector->units, unit) = '\n';
        collector->widest = MAX(collector->widest, unit.size);
    } else if (collector->phrase && fits_word(collector->units + 1, collector->bytes + unit.size)) {
        uint8_t *copy = collector->phrase->text + collector->bytes;
        put_bytes(copy, unit);
        collector->phrase->unit[collector->units] = (struct bytes){copy, unit.size};
    }
    collector->units++;
    collector->bytes += unit.size;
}

static void collect_bytes(struct collector *collector, struct bytes text) {
    for (size_t at = 0; at < text.size; at++)
        collect(collector, (struct bytes){text.data + at, 1});
}

static void collect_clusters(struct collector *collector, struct bytes text) {
    int32_t previous = 0, current, state = 0;
    size_t start = 0;
    for (size_t at = 0, size; at < text.size; at += size, previous = current) {
        size = decode(text, at, &current);
        if (at && utf8proc_grapheme_break_stateful(previous, current, &state)) {
            collect(collector, (struct bytes){text.data + start, at - start});
            start = at;
            state = 0; /* no rule looks back past a break */
        }
    }
    collect(collector, (struct bytes){text.data + start, text.size - start});
}

static void collect_between_blanks(struct collector *collector, struct bytes text) {
    for (size_t start = 0, at = 0; at <= text.size; at++) {
        if (at == text.size || is_blank(text.data[at])) {
            collect(collector, (struct bytes){text.data + start, at - start});
            start = at + 1;
        }
    }
}

static void collect_between_separators(struct collector *collector, const struct input_rules *rules,
                                       struct bytes text) {
    const struct bytes separator = rules->separator;
    for (;;) {
        const uint8_t *end = memmem(text.data, text.size, separator.data, separator.size);
        const struct bytes token = {text.data, end ? (size_t)(end - text.data) : text.size};
        collect(collector, rules->verbatim ? token : trim(token));
        if (!end)
            return;
        text = (struct bytes){end + separator.size, text.size - token.size - separator.size};
    }
}

bool units_are_comment(struct splitter *splitter, const struct input_rules *rules,
                       struct line line) {
    struct bytes text; /* stays as it is if it is not valid, which a comment need not be */
    units_normalise(splitter, rules, line, &text);
    for (struct bytes rest = rules->comments; rest.size;)
        if (bytes_start_with(text, bytes_take_item(&rest)))
            return true;
    return false;
}

static bool has_unicode_space(struct bytes text) {
    enum { NEXT_LINE = 0x85 };
    int32_t point;
    for (size_t at = 0; at < text.size;) {
        at += decode(text, at, &point);
        const utf8proc_category_t category = utf8proc_category(point);
        if ((category == UTF8PROC_CATEGORY_ZS && point != ' ') || point == NEXT_LINE ||
            category == UTF8PROC_CATEGORY_ZL || category == UTF8PROC_CATEGORY_ZP)
            return true;
    }
    return false;
}

/* `text` is the line's, checked and normalised. */
static unsigned find_oddities(const struct input_rules *rules, struct line line,
                              struct bytes text) {
    const bool is_unicode = !line.is_ascii && !rules->bytes;
    const bool splits_at_blanks = rules->tokens && !rules->separator.size;
    return (unsigned)(is_unicode && !bytes_equal(text, line.text)) << ODDITY_NORMALISED |
           (unsigned)(is_unicode && splits_at_blanks && has_unicode_space(text))
               << ODDITY_UNICODE_SPACE |
           (unsigned)bytes_start_with(text, bytes_of("#!comment:")) << ODDITY_JOHN_COMMENT |
           (unsigned)bytes_start_with(text, bytes_of("$HEX[")) << ODDITY_HASHCAT_HEX;
}

/* Leaves in `text` what is to be split. A line of tokens is not trimmed here, because its separator
 * may start or end with a blank; each token is trimmed later. */
static struct line_units prepare(struct splitter *splitter, const struct input_rules *rules,
                                 struct line line, struct bytes *text) {
    struct line_units split = {.fault = units_normalise(splitter, rules, line, text)};
    if (split.fault)
        return split;
    split.oddities = find_oddities(rules, line, *text);
    if (rules->verbatim)
        return split;
    const struct bytes trimmed = trim(*text);
    if (trimmed.size < text->size && (!rules->tokens || rules->separator.size))
        split.oddities |= 1U << ODDITY_TRIMMED;
    if (!rules->tokens)
        *text = trimmed;
    return split;
}

static void collect_units(struct collector *collector, const struct input_rules *rules,
                          struct bytes text, bool is_ascii) {
    if (rules->separator.size)
        collect_between_separators(collector, rules, text);
    else if (rules->tokens)
        collect_between_blanks(collector, text);
    else if (rules->bytes || is_ascii)
        collect_bytes(collector, text);
    else
        collect_clusters(collector, text);
}

/* In a pool, a line that has no tokens is one unit. */
static void collect_line(struct collector *collector, const struct input_rules *rules,
                         struct bytes text, bool is_ascii) {
    if (rules->pool && !rules->tokens)
        collect(collector, text);
    else
        collect_units(collector, rules, text, is_ascii);
}

struct line_units units_to_spellings(struct splitter *splitter, const struct input_rules *rules,
                                     struct line line, struct bytes *spellings) {
    struct bytes text;
    struct line_units split = prepare(splitter, rules, line, &text);
    struct collector collector = {.list = splitter->spellings}, counter = {0};
    if (!split.fault) {
        collect_line(&collector, rules, text, line.is_ascii);
        collect_units(&counter, rules, text, line.is_ascii);
    }
    *spellings = (struct bytes){splitter->spellings, collector.bytes + collector.units};
    split.units = counter.units;
    if (collector.widest > WORD_MAX_BYTES)
        split.fault = FAULT_TOO_LONG;
    return split;
}

size_t units_last_break(const struct input_rules *rules, struct bytes text) {
    const struct bytes separator = rules->separator;
    size_t last = 0;
    for (size_t at = 0; at < text.size; at++) {
        const struct bytes rest = {text.data + at, text.size - at};
        if (separator.size ? bytes_start_with(rest, separator) : is_blank(*rest.data)) {
            last = at;
            at += MAX(separator.size, 1) - 1;
        }
    }
    return last;
}

struct line_units units_to_phrase(struct splitter *splitter, const struct input_rules *rules,
                                  struct line line, struct phrase *phrase) {
    struct bytes text;
    struct line_units split = prepare(splitter, rules, line, &text);
    if (split.fault)
        return split;

    struct collector collector = {.phrase = phrase};
    collect_line(&collector, rules, text, line.is_ascii);
    split.units = collector.units;
    if (fits_word(collector.units, collector.bytes))
        phrase->units = (unsigned)collector.units;
    else
        split.fault = FAULT_TOO_LONG;
    return split;
}
