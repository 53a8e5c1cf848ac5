#include "job/option_text.h"

#include "input/units.h"

#include <stdlib.h>

static bool accept(const char *option, enum line_fault fault, struct error *error) {
    return fault == FAULT_NONE ||
           fail_usage(error, "--%s: %s", option,
                      fault == FAULT_TOO_LONG    ? "is over 1,024 units or 4,096 bytes"
                      : fault == FAULT_HEX_BREAK ? "$HEX[...] spells a line end or a NUL"
                                                 : "is not valid UTF-8 (see --bytes)");
}

/* NULL on failure. Free it with free(). */
static struct splitter *splitter_new(const struct input_rules *rules, struct error *error) {
    struct splitter *splitter = malloc(sizeof *splitter);
    if (splitter)
        splitter->site = (struct oddity_site){.rules = rules};
    else
        fail_memory(error);
    return splitter;
}

bool argument_check(const struct input_rules *rules, const char *option, struct bytes text,
                    struct error *error) {
    return accept(option, units_check(rules, line_of(text)), error);
}

bool argument_split(const struct input_rules *rules, const char *option, struct bytes text,
                    struct phrase *phrase, struct error *error) {
    if (text.size > LINE_PART_MAX_BYTES)
        return accept(option, FAULT_TOO_LONG, error);
    struct splitter *splitter = splitter_new(rules, error);
    const bool is_split =
        splitter && accept(option, units_to_phrase(splitter, line_of(text), phrase).fault, error);
    free(splitter);
    return is_split;
}

static enum line_fault add_unit(struct splitter *splitter, struct bytes text, struct phrase *phrase,
                                size_t *used) {
    const struct input_rules *rules = splitter->site.rules;
    const struct line unit = line_of(text);
    const enum line_fault fault =
        text.size > LINE_PART_MAX_BYTES ? FAULT_TOO_LONG : units_check(rules, unit);
    if (fault)
        return fault;
    if (!rules_keep_units_whole(rules))
        text = units_in_nfc(splitter, unit);
    if (phrase->units == WORD_MAX_UNITS || *used + text.size > WORD_MAX_BYTES)
        return FAULT_TOO_LONG;
    phrase->unit[phrase->units++] = (struct bytes){phrase->text + *used, text.size};
    *used = (size_t)(put_bytes(phrase->text + *used, text) - phrase->text);
    return FAULT_NONE;
}

bool argument_split_at(const struct input_rules *rules, const char *option, const char *text,
                       const char *join, struct phrase *phrase, struct error *error) {
    struct splitter *splitter = splitter_new(rules, error);
    if (!splitter)
        return false;
    enum line_fault fault = FAULT_NONE;
    phrase->units = 0;
    for (size_t used = 0; *text && !fault;) {
        /* A unit is never empty, so one that looks like the join is a unit: a---b is a, - and b. */
        const char *end = strstr(text + 1, join);
        const struct bytes unit = {(const uint8_t *)text,
                                   end ? (size_t)(end - text) : strlen(text)};
        fault = add_unit(splitter, unit, phrase, &used);
        text += unit.size + (end ? strlen(join) : 0);
    }
    free(splitter);
    return accept(option, fault, error);
}

bool argument_normalise(const struct input_rules *rules, const char *option, const char *text,
                        char *normal, struct error *error) {
    struct splitter *splitter = splitter_new(rules, error);
    const bool is_valid = splitter && argument_check(rules, option, bytes_of(text), error);
    if (is_valid)
        *put_bytes((uint8_t *)normal, units_in_nfc(splitter, line_of(bytes_of(text)))) = '\0';
    free(splitter);
    return is_valid;
}
