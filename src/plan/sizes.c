#include "plan/sizes.h"

struct counter {
    struct sizes *sizes;
    struct sections *sections;
    const struct selection *selection;
    struct big to_skip, to_count; /* what is left of the range's two numbers */
    size_t next_sampled;
    struct origin last_word; /* so that a word with several sections counts once */
};

static void record(struct counter *counter, const struct big *lines, const struct big *bytes) {
    struct sizes *sizes = counter->sizes;
    const struct word *word = counter->sections->word;
    struct size_row *row = &sizes->row[word->units];
    if (bytes->size == 1) {
        tally_add(&row->lines, big_clamp(lines));
        tally_add(&row->text_bytes, big_clamp(bytes));
    } else {
        big_add(&row->lines.carried, &row->lines.carried, lines);
        big_add(&row->text_bytes.carried, &row->text_bytes.carried, bytes);
    }
    row->words += word->origin.list != counter->last_word.list ||
                  word->origin.line != counter->last_word.line;
    counter->last_word = word->origin;
    sizes->longest_word = MAX(sizes->longest_word, word->units);
    if (big_compare(bytes, &sizes->heaviest_bytes) > 0) {
        big_copy(&sizes->heaviest_bytes, bytes);
        sizes->heaviest = word->origin;
        sizes->heaviest_units = word->units;
    }
}

/* Records `lines` of the section's lines, from rank `first`. */
static void record_slice(struct counter *counter, const struct big *first,
                         const struct big *lines) {
    struct sections *sections = counter->sections;
    struct big bytes;
    if (sections->lines < COUNT_HUGE && big_clamp(lines) == sections->lines) {
        big_set(&bytes, subtree_text_bytes(&sections->tree, sections->lines));
    } else {
        struct big end, before;
        big_add(&end, first, lines);
        section_bytes_before(sections, first, &before);
        section_bytes_before(sections, &end, &bytes);
        big_subtract(&bytes, &bytes, &before);
    }
    record(counter, lines, &bytes);
}

static void count_range(struct counter *counter) {
    struct big lines;
    section_lines(counter->sections, &lines);
    if (!big_is_zero(&counter->to_skip)) {
        if (big_compare(&counter->to_skip, &lines) >= 0) {
            big_subtract(&counter->to_skip, &counter->to_skip, &lines);
            return;
        }
        big_subtract(&lines, &lines, &counter->to_skip);
    }
    if (counter->selection->range.bounded) {
        if (big_compare(&counter->to_count, &lines) < 0)
            big_copy(&lines, &counter->to_count);
        big_subtract(&counter->to_count, &counter->to_count, &lines);
    }
    if (!big_is_zero(&lines))
        record_slice(counter, &counter->to_skip, &lines);
    big_set(&counter->to_skip, 0);
}

static void count_sample(struct counter *counter) {
    struct sections *sections = counter->sections;
    const bool ragged = stock_is_ragged(&sections->tree.rest.stock);
    struct big lines, rank, one, bytes;
    section_lines(sections, &lines);
    big_set(&one, 1);
    for (; counter->next_sampled < counter->selection->sample.count; counter->next_sampled++) {
        selection_sampled(counter->selection, counter->next_sampled, &rank);
        big_subtract(&rank, &rank, tally_total(&sections->start));
        if (big_compare(&rank, &lines) >= 0)
            return;
        if (ragged)
            section_go_to(sections, &rank);
        big_set(&bytes, subtree_text_bytes(&sections->tree, 1));
        record(counter, &one, &bytes);
    }
}

static void add_up(struct sizes *sizes) {
    for (unsigned length = 1; length <= sizes->longest_word; length++) {
        struct size_row *row = &sizes->row[length];
        big_add(&sizes->lines, &sizes->lines, tally_total(&row->lines));
        big_add(&sizes->text_bytes, &sizes->text_bytes, tally_total(&row->text_bytes));
    }
}

bool sizes_measure(struct sizes *sizes, struct sections *sections,
                   const struct selection *selection, struct error *error) {
    struct counter counter = {.sizes = sizes,
                              .sections = sections,
                              .selection = selection,
                              .to_skip = selection->range.first,
                              .to_count = selection->range.lines};
    for (enum pull pulled; (pulled = sections_next(sections, error)) != PULL_END;) {
        if (pulled == PULL_FAILED)
            return false;
        if (pulled == PULL_WAITING)
            continue;
        if (selection->is_sampled)
            count_sample(&counter);
        else
            count_range(&counter);
    }
    add_up(sizes);
    return true;
}
