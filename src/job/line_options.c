#include "job/line_options.h"

#include "core/hash.h"
#include "job/arguments.h"

#include <stdlib.h>

static struct bytes texts_of(const struct value *value) {
    return bytes_of(value->is_given ? value->text : "");
}

/* An affix is checked as text, but is written just as it was given. */
bool resolve_affixes(const struct input_rules *rules, const char *option, struct value *value,
                     struct affix_storage *storage, struct affixes *affixes, struct error *error) {
    const struct bytes one_empty_affix = bytes_of("\n"); /* which is the same as none */
    struct bytes rest = value->is_given ? bytes_of(value->text) : one_empty_affix;
    value->number = bytes_equal(rest, one_empty_affix) ? 0 : XXH64(rest.data, rest.size, 0);
    if (!buffer_append(&storage->text, rest.data, rest.size))
        return fail_memory(error);
    rest.data = storage->text.data;
    for (affixes->count = 0; rest.size; affixes->count++) {
        const struct bytes affix = bytes_take_item(&rest);
        if (affix.size && !argument_check(rules, option, affix, error))
            return false;
        if (!buffer_append(&storage->list, &affix, sizeof affix))
            return fail_memory(error);
    }
    affixes->text = (const struct bytes *)storage->list.data;
    return true;
}

static bool read_unit(const struct input_rules *rules, const char *option, struct bytes text,
                      struct phrase *phrase, struct error *error) {
    if (!argument_split(rules, option, text, phrase, error))
        return false;
    if (phrase->units == 1)
        return true;
    if (!phrase->units)
        return fail_usage(error,
                          "--%s: has only %sblanks; write such a unit in hexadecimal, as $HEX[20]",
                          option, rules->separator.size ? "separators or " : "");
    if (rules->pool)
        return fail_usage(error, "--%s: '%.*s' is %u spellings; any one of them names its unit",
                          option, (int)MIN(text.size, 200), (const char *)text.data, phrase->units);
    return fail_usage(error, "--%s: '%.*s' is %u units; give the option once for each%s", option,
                      (int)MIN(text.size, 200), (const char *)text.data, phrase->units,
                      rules->tokens ? "" : ", or move whole pieces with --tokens or --pool");
}

/* The units' text may move as it grows, so the demands are given their addresses later. */
static bool add_demands(struct job *job, struct value *value, bool has_places,
                        struct phrase *phrase, struct error *error) {
    for (struct bytes rest = texts_of(value); rest.size; job->lines.demands++) {
        struct bytes text = bytes_take_item(&rest);
        const int place = has_places ? take_place_number(&text) : ANYWHERE;
        if (!read_unit(&job->input, has_places ? "place" : "require", text, phrase, error))
            return false;
        const struct bytes unit = phrase->unit[0];
        const struct demand demand = {place, {NULL, unit.size}};
        if (!buffer_append(&job->demanded_text, unit.data, unit.size) ||
            !buffer_append(&job->demands, &demand, sizeof demand))
            return fail_memory(error);
        /* A sum, since the order in which they are given changes no line. */
        value->number += XXH64(unit.data, unit.size, (uint64_t)(int64_t)place);
    }
    return true;
}

static bool check_places(const struct demand *demand, unsigned count, struct error *error) {
    for (unsigned i = 0; i < count; i++)
        for (unsigned j = 0; demand[i].place != ANYWHERE && j < i; j++)
            if (demand[i].place == demand[j].place && !bytes_equal(demand[i].unit, demand[j].unit))
                return refuse_two_units(demand[i].place, error);
    return true;
}

bool resolve_demands(struct job *job, struct value *require, struct value *place,
                     struct error *error) {
    struct phrase *phrase = malloc(sizeof *phrase);
    const bool added = phrase ? add_demands(job, require, false, phrase, error) &&
                                    add_demands(job, place, true, phrase, error)
                              : fail_memory(error);
    free(phrase);
    if (!added)
        return false;
    struct demand *demand = (struct demand *)job->demands.data;
    const uint8_t *text = job->demanded_text.data;
    for (unsigned i = 0; i < job->lines.demands; text += demand[i++].unit.size)
        demand[i].unit.data = text;
    job->lines.demand = demand;
    /* Two spellings may name one unit, and only the pool can tell. */
    return (job->pool && job->input.tokens) || check_places(demand, job->lines.demands, error);
}
