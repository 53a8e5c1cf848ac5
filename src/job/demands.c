#include "job/demands.h"

#include "core/hash.h"
#include "job/option_text.h"

#include <limits.h>
#include <stdlib.h>

/* The lines of a --one-of are not split into tokens, and nor is its name. */
static bool read_unit(const struct job *job, const char *option, struct bytes text,
                      struct phrase *phrase, struct error *error) {
    const struct input_rules *rules = &job->input, whole_lines = rules_for_one_of(rules);
    if (!argument_split(rules, option, text, phrase, error) ||
        (phrase->units != 1 && rules->has_one_of &&
         !argument_split(&whole_lines, option, text, phrase, error)))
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

/* Sets `times` and `earlier`, for a unit that is not yet among the job's demands. */
static void find_earlier(const struct job *job, struct bytes unit, struct demand *demand) {
    const struct demand *other = (const struct demand *)job->demands.data;
    const uint8_t *text = job->demanded_text.data;
    demand->times = 1;
    for (unsigned i = 0; i < job->lines.demands; text += other[i++].unit.size) {
        if (!demand_has_place(demand) && other[i].place == demand->place &&
            bytes_equal(unit, (struct bytes){text, other[i].unit.size})) {
            demand->times++;
            demand->earlier = i;
        }
    }
}

/* The number, from 1, of the --one-of that has this name, or 0 if none has. In a chain, each time
 * names the next, and UINT_MAX is past the last. */
static unsigned find_one_of(const struct job *job, struct bytes name, unsigned times) {
    unsigned number = 0, matches = 0;
    for (const struct list *list = job->lists; list < job->lists + job->list_count; list++) {
        number += list->is_one_of;
        if (list->is_one_of && bytes_equal(name, bytes_of(list->name)) &&
            (++matches == times || job->lines.order != IN_ORDER))
            return number;
    }
    return matches ? UINT_MAX : 0;
}

/* The units' text may move as it grows, so the demands are given their addresses later. */
static bool add_demands(struct job *job, struct options *options, enum option_id id,
                        struct phrase *phrase, struct error *error) {
    struct value *value = &options->value[id];
    for (struct bytes rest = bytes_of(value->is_given ? value->text : ""); rest.size;
         job->lines.demands++) {
        struct bytes text = bytes_take_item(&rest);
        struct demand demand = {.place = id == OPTION_PLACE     ? take_place_number(&text)
                                         : id == OPTION_REQUIRE ? SOMEWHERE
                                                                : ANYWHERE};
        if (!read_unit(job, option_table[id].name, text, phrase, error))
            return false;
        const struct bytes unit = phrase->unit[0];
        find_earlier(job, unit, &demand);
        demand.unit.size = unit.size;
        demand.one_of = find_one_of(job, text, demand.times);
        if (!buffer_append(&job->demanded_text, unit.data, unit.size) ||
            !buffer_append(&job->demands, &demand, sizeof demand))
            return fail_memory(error);
        /* A sum, since the order in which they are given changes no line. */
        const uint64_t seed = (uint64_t)(int64_t)demand.place +
                              ((uint64_t)(demand.times - 1) << 16) +
                              demand.one_of * (UINT64_C(1) << 32);
        value->number += XXH64(unit.data, unit.size, seed);
    }
    return true;
}

static bool check_places(const struct demand *demand, unsigned count, struct error *error) {
    for (unsigned i = 0; i < count; i++)
        for (unsigned j = 0; demand_has_place(&demand[i]) && j < i; j++)
            if (demand[i].place == demand[j].place && !bytes_equal(demand[i].unit, demand[j].unit))
                return refuse_two_units(demand[i].place, error);
    return true;
}

bool resolve_demands(struct job *job, struct options *options, struct error *error) {
    struct phrase *phrase = malloc(sizeof *phrase);
    const bool added = phrase ? add_demands(job, options, OPTION_REQUIRE, phrase, error) &&
                                    add_demands(job, options, OPTION_PLACE, phrase, error) &&
                                    add_demands(job, options, OPTION_ANYWHERE, phrase, error)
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
    return rules_give_spellings(&job->input) || check_places(demand, job->lines.demands, error);
}
