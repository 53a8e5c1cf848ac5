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

enum line_fault units_check(const struct input_rules *rules, struct line line) {
    if (line.is_ascii)
        return FAULT_NONE;
    if (memchr(line.text.data, 0, line.text.size))
        return FAULT_NUL;
    return rules->bytes || utf8_is_valid(line.text) ? FAULT_NONE : FAULT_ENCODING;
}

struct bytes units_in_nfc(struct splitter *splitter, struct line line) {
    const struct input_rules *rules = splitter->site.rules;
    return line.is_ascii || rules->bytes || rules->verbatim
               ? line.text
               : unicode_normalise(line.text, NFC, splitter->normal);
}

bool units_are_comment(struct splitter *splitter, struct line line) {
    const struct input_rules *rules = splitter->site.rules;
    /* A comment need not be valid. */
    const struct bytes text = units_check(rules, line) ? line.text : units_in_nfc(splitter, line);
    for (struct bytes rest = rules->comments; rest.size;)
        if (bytes_start_with(text, bytes_take_item(&rest)))
            return true;
    return false;
}

/* ---- $HEX[...], in which hashcat and John write what a line of text cannot hold */

static const char hex_start[] = "$HEX[";

/* Negative if it is no digit. */
static int hex_digit(uint8_t byte) {
    const int small = byte | 0x20;
    return byte >= '0' && byte <= '9'     ? byte - '0'
           : small >= 'a' && small <= 'f' ? small - 'a' + 10
                                          : -1;
}

static bool starts_as_hex(const struct input_rules *rules, struct bytes text) {
    return !rules->verbatim && bytes_start_with(text, bytes_of(hex_start));
}

bool units_decode_hex(const struct input_rules *rules, struct bytes *text, uint8_t *room) {
    if (!starts_as_hex(rules, *text))
        return false;
    struct bytes rest = bytes_after(*text, strlen(hex_start));
    size_t size = 0;
    for (; rest.size > 2 && hex_digit(rest.data[0]) >= 0 && hex_digit(rest.data[1]) >= 0;
         rest = bytes_after(rest, 2))
        room[size++] = (uint8_t)(16 * hex_digit(rest.data[0]) + hex_digit(rest.data[1]));
    if (!bytes_equal(rest, bytes_of("]")))
        return false;
    *text = (struct bytes){room, size};
    return true;
}

static enum line_fault check_hex(const struct input_rules *rules, struct line decoded) {
    const struct bytes text = decoded.text;
    const enum line_fault fault = units_check(rules, decoded);
    if (fault == FAULT_NUL || memchr(text.data, '\n', text.size) ||
        memchr(text.data, '\r', text.size))
        return FAULT_HEX_BREAK;
    return fault ? FAULT_HEX_ENCODING : FAULT_NONE;
}

/* ---- Collecting */

/* Counts a line's units, and keeps them in one of two ways, or in neither. */
struct collector {
    struct splitter *splitter;
    struct phrase *phrase; /* filled as far as it has room */
    uint8_t *list;         /* gets them all, each ended by LF */
    size_t units, bytes, widest;
    enum line_fault fault;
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

/* What a word or a whole unit stands for: its text without the blanks around it, or the bytes that
 * it spells in hexadecimal. Nothing, if those make the line a bad one. */
static struct line read_field(struct collector *collector, struct line field) {
    const struct oddity_site *site = &collector->splitter->site;
    const bool is_whole = rules_keep_units_whole(site->rules);
    struct bytes text = site->rules->verbatim ? field.text : trim_blanks(field.text);
    if (text.size < field.text.size && is_whole)
        note_oddity(site, text.size ? ODDITY_BLANKS_DROPPED : ODDITY_BLANK_UNIT);
    else if (text.size < field.text.size && text.size)
        note_oddity(site, ODDITY_TRIMMED);
    if (!units_decode_hex(site->rules, &text, collector->splitter->from_hex)) {
        if (starts_as_hex(site->rules, text))
            note_oddity(site, ODDITY_BROKEN_HEX);
        if (is_whole)
            note_unit_oddities(site, text);
        return (struct line){.text = text, .is_ascii = field.is_ascii};
    }
    if (is_whole && !text.size)
        note_oddity(site, ODDITY_EMPTY_HEX);
    const struct line decoded = line_of(text);
    if (!collector->fault)
        collector->fault = check_hex(site->rules, decoded);
    return collector->fault ? line_of(bytes_of("")) : decoded;
}

static void collect_clusters(struct collector *collector, struct bytes text) {
    int32_t previous = 0, current, state = 0;
    size_t start = 0;
    for (size_t at = 0, size; at < text.size; at += size, previous = current) {
        size = utf8_decode(text, at, &current);
        if (at && utf8proc_grapheme_break_stateful(previous, current, &state)) {
            collect(collector, (struct bytes){text.data + start, at - start});
            start = at;
            state = 0; /* no rule looks back past a break */
        }
    }
    collect(collector, bytes_after(text, start));
}

static void collect_characters(struct collector *collector, struct line word) {
    if (word.is_ascii || collector->splitter->site.rules->bytes)
        for (size_t at = 0; at < word.text.size; at++)
            collect(collector, (struct bytes){word.text.data + at, 1});
    else
        collect_clusters(collector, word.text);
}

static void collect_word(struct collector *collector, struct line line) {
    struct line word = read_field(collector, line);
    const struct bytes normal = units_in_nfc(collector->splitter, word);
    if (!word.is_ascii && !bytes_equal(normal, word.text))
        note_oddity(&collector->splitter->site, ODDITY_NORMALISED);
    word.text = normal;
    collect_characters(collector, word);
}

/* The size of the first token, which ends at the separator or, with none, at a blank. */
static size_t token_size(struct bytes text, struct bytes separator) {
    if (separator.size) {
        const uint8_t *end = memmem(text.data, text.size, separator.data, separator.size);
        return end ? (size_t)(end - text.data) : text.size;
    }
    size_t size = 0;
    while (size < text.size && !is_blank(text.data[size]))
        size++;
    return size;
}

static void collect_tokens(struct collector *collector, struct bytes rest) {
    const struct bytes separator = collector->splitter->site.rules->separator;
    for (;;) {
        const struct line token = {.text = {rest.data, token_size(rest, separator)}};
        collect(collector, read_field(collector, token).text);
        if (token.text.size == rest.size)
            return;
        rest = bytes_after(rest, token.text.size + MAX(separator.size, 1));
    }
}

/* Returns the number of units that the line has as a word. */
static size_t collect_line(struct collector *collector, struct line line) {
    const struct input_rules *rules = collector->splitter->site.rules;
    collector->fault = units_check(rules, line);
    if (collector->fault)
        return 0;
    if (rules->tokens) {
        collect_tokens(collector, line.text);
    } else if (!rules->pool) {
        collect_word(collector, line);
    } else {
        const struct line unit = read_field(collector, line);
        struct collector counter = {.splitter = collector->splitter};
        collect(collector, unit.text);
        collect_characters(&counter, unit);
        return counter.units;
    }
    return collector->units;
}

struct line_units units_to_spellings(struct splitter *splitter, struct line line,
                                     struct bytes *spellings) {
    struct collector collector = {.splitter = splitter, .list = splitter->spellings};
    const size_t units = collect_line(&collector, line);
    *spellings = (struct bytes){splitter->spellings, collector.bytes + collector.units};
    if (!collector.fault && collector.widest > WORD_MAX_BYTES)
        collector.fault = FAULT_TOO_LONG;
    return (struct line_units){collector.fault, units};
}

struct line_units units_to_phrase(struct splitter *splitter, struct line line,
                                  struct phrase *phrase) {
    struct collector collector = {.splitter = splitter, .phrase = phrase};
    collect_line(&collector, line);
    if (!collector.fault && !fits_word(collector.units, collector.bytes))
        collector.fault = FAULT_TOO_LONG;
    if (!collector.fault)
        phrase->units = (unsigned)collector.units;
    return (struct line_units){collector.fault, collector.units};
}

size_t units_last_break(const struct input_rules *rules, struct bytes text) {
    size_t last = 0;
    for (size_t at = 0; at < text.size; at += MAX(rules->separator.size, 1)) {
        at += token_size(bytes_after(text, at), rules->separator);
        if (at < text.size)
            last = at;
    }
    return last;
}
