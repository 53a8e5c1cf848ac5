#include "plan/seek.h"

#include "plan/ranks.h"

/* ---- A word, class by class */

static bool visit_class(struct sections *sections, const struct affix_class *class, bool with_bytes,
                        struct class_visitor visitor, struct amount *sum, struct error *error) {
    big_set(&sum->lines, 0);
    big_set(&sum->bytes, 0);
    struct section section = first_section_of_pair(sections, class->prefix, class->suffix);
    do {
        struct big size;
        if (!sections_try(sections, section, error))
            return false;
        if (!sections->lines)
            continue;
        section_lines(sections, &size);
        big_add(&sum->lines, &sum->lines, &size);
        if (with_bytes && !section_text_bytes(sections, &size, error))
            return false;
        if (with_bytes)
            big_add(&sum->bytes, &sum->bytes, &size);
        if (visitor.visit && !visitor.visit(visitor.self, sections, class, error))
            return false;
    } while (next_section_of_pair(sections, &section));
    return true;
}

/* Fills in the classes' amounts for the current word, unless that has been done, and comes back. */
static bool count_word(struct sections *sections, bool with_bytes, struct class_visitor visitor,
                       struct error *error) {
    if (!sections->classes && !(sections->classes = affix_classes_new(sections->rules)))
        return fail_memory(error);
    if (sections->classes_word == sections->words && sections->classes_have_bytes >= with_bytes &&
        !visitor.visit)
        return true;
    struct affix_classes *classes = sections->classes;
    const struct section section = sections->section;
    sections->classes_word = 0;
    for (unsigned i = 0; i < classes->count; i++) {
        struct amount *sum = &classes->amount[i];
        if (!visit_class(sections, &classes->class[i], with_bytes, visitor, sum, error))
            return false;
    }
    sections->classes_word = sections->words;
    sections->classes_have_bytes = with_bytes;
    return sections_try(sections, section, error);
}

bool sections_word_lines(struct sections *sections, struct big *lines, struct error *error) {
    struct amount all;
    if (!count_word(sections, false, (struct class_visitor){0}, error))
        return false;
    amount_before_pair(sections->classes, affix_pairs(sections->rules), &all);
    big_copy(lines, &all.lines);
    return true;
}

/* ---- Passing pairs */

static struct big *size_in(struct amount *amount, enum measure measure) {
    return measure == IN_LINES ? &amount->lines : &amount->bytes;
}

/* The last pair from `first` on, or one past them all, that has at most `most` before it. */
static uint32_t last_pair_within(const struct affix_classes *classes, uint32_t first,
                                 enum measure measure, const struct big *most,
                                 struct amount *before) {
    uint32_t end = affix_pairs(classes->rules);
    amount_before_pair(classes, end, before);
    if (!most || big_compare(size_in(before, measure), most) <= 0)
        return end;
    /* Most often not even the first fits. */
    for (uint32_t middle = first + 1; end - first > 1; middle = first + (end - first) / 2) {
        amount_before_pair(classes, middle, before);
        *(big_compare(size_in(before, measure), most) <= 0 ? &first : &end) = middle;
    }
    amount_before_pair(classes, first, before);
    return first;
}

/* Passes the pairs that fit in `most`, which is NULL for no limit. */
static bool skip_pairs(struct sections *sections, enum measure measure, const struct big *most,
                       struct big *bytes, struct error *error) {
    if (!count_word(sections, bytes != NULL, (struct class_visitor){0}, error))
        return false;
    const unsigned suffixes = sections->rules->suffixes.count;
    const uint32_t pair = sections->section.prefix * suffixes + sections->section.suffix;
    struct amount before, after;
    struct big limit;
    amount_before_pair(sections->classes, pair, &before);
    if (most)
        big_add(&limit, size_in(&before, measure), most);
    const uint32_t end =
        last_pair_within(sections->classes, pair, measure, most ? &limit : NULL, &after);
    if (end == pair)
        return true;
    big_subtract(&after.lines, &after.lines, &before.lines);
    if (bytes) {
        big_subtract(&after.bytes, &after.bytes, &before.bytes);
        big_add(bytes, bytes, &after.bytes);
    }
    sections_pass_pair(sections, (end - 1) / suffixes, (end - 1) % suffixes, &after.lines);
    return true;
}

bool sections_skip_pairs(struct sections *sections, const struct big *position, struct big *bytes,
                         struct error *error) {
    if (!sections_may_skip(sections, BEGINS_PAIR))
        return true;
    struct big most;
    if (position)
        big_subtract(&most, position, tally_total(&sections->start));
    return skip_pairs(sections, IN_LINES, position ? &most : NULL, bytes, error);
}

bool sections_visit_word(struct sections *sections, struct class_visitor visitor,
                         struct error *error) {
    return count_word(sections, false, visitor, error) &&
           skip_pairs(sections, IN_LINES, NULL, NULL, error);
}

/* ---- Seeking */

/* A limit on length may leave most of a word's pairs with no lines. */
enum pull sections_next(struct sections *sections, struct error *error) {
    static const struct big none;
    enum pull pulled;
    while ((pulled = sections_try_next(sections, error)) == PULL_ITEM && !sections->lines)
        if (sections->rules->limits_length && sections_may_skip(sections, BEGINS_PAIR) &&
            !skip_pairs(sections, IN_LINES, &none, NULL, error))
            return PULL_FAILED;
    if (pulled != PULL_ITEM)
        return pulled;
    sections->unused.found_lines = true;
    if (sections->on_section)
        sections->on_section(sections->section_context, sections);
    return PULL_ITEM;
}

bool sections_finish(struct sections *sections, struct error *error) {
    enum pull pulled;
    do
        pulled = sections_next(sections, error);
    while (pulled == PULL_WAITING ||
           (pulled == PULL_ITEM && sections_skip_pairs(sections, NULL, NULL, error)));
    return pulled == PULL_END;
}

enum pull sections_seek(struct sections *sections, const struct big *position, struct big *rank,
                        struct error *error) {
    while (!section_holds(sections, position, rank)) {
        if (!sections_skip_pairs(sections, position, NULL, error))
            return PULL_FAILED;
        const enum pull pulled = sections_next(sections, error);
        if (pulled == PULL_END || pulled == PULL_FAILED)
            return pulled;
    }
    return PULL_ITEM;
}

bool sections_pass_bytes(struct sections *sections, struct big *position, struct big *bytes,
                         const struct big *end, struct error *error) {
    struct big rank, size;
    enum pull pulled = sections_seek(sections, position, &rank, error);
    if (pulled != PULL_ITEM)
        return pulled == PULL_END;
    if (!section_bytes_before(sections, &rank, &size, error))
        return false;
    for (big_add(bytes, bytes, &size); pulled == PULL_ITEM;
         pulled = sections_next(sections, error)) {
        if (!section_text_bytes(sections, &size, error))
            return false;
        if (big_compare(bytes, &size) < 0) {
            const bool found = section_rank_at_byte(sections, bytes, &rank, error);
            big_add(position, tally_total(&sections->start), &rank);
            return found;
        }
        struct big skipped;
        big_set(&skipped, 0);
        if (sections_may_skip(sections, BEGINS_PAIR) &&
            !skip_pairs(sections, IN_BYTES, bytes, &skipped, error))
            return false;
        big_subtract(bytes, bytes, sections->lines ? &size : &skipped);
        section_end(sections, position);
        if (big_is_zero(bytes) || (end && big_compare(position, end) >= 0))
            return true;
    }
    return pulled == PULL_END;
}
