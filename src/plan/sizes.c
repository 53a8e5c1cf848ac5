#include "plan/sizes.h"

#include "plan/ranks.h"
#include "plan/seek.h"

struct sizer {
    struct sizes *sizes;
    struct sections *sections;
    const struct selection *selection;
    struct big end;     /* of the range, if it is bounded */
    struct origin word; /* the last to have lines, perhaps in several sections */
    struct big word_bytes;
    struct buffer lines; /* a few of a sample's */
    struct error *error;
};

static void record(struct sizer *sizer, const struct big *lines, const struct big *bytes) {
    struct sizes *sizes = sizer->sizes;
    const struct word *word = sizer->sections->word;
    const unsigned length = section_row(sizer->sections);
    struct size_row *row = &sizes->row[length];
    if (bytes->size == 1) {
        tally_add(&row->lines, big_clamp(lines));
        tally_add(&row->text_bytes, big_clamp(bytes));
    } else {
        big_add(&row->lines.carried, &row->lines.carried, lines);
        big_add(&row->text_bytes.carried, &row->text_bytes.carried, bytes);
    }
    const bool is_new_word =
        word->origin.list != sizer->word.list || word->origin.line != sizer->word.line;
    row->words += is_new_word || !row->words; /* a pool is in many rows */
    if (is_new_word) {
        sizer->word = word->origin;
        big_copy(&sizer->word_bytes, bytes);
    } else {
        big_add(&sizer->word_bytes, &sizer->word_bytes, bytes);
    }
    sizes->longest_word = MAX(sizes->longest_word, length);
    if (big_compare(&sizer->word_bytes, &sizes->heaviest_bytes) > 0) {
        big_copy(&sizes->heaviest_bytes, &sizer->word_bytes);
        sizes->heaviest = word->origin;
        sizes->heaviest_units = word->units;
    }
}

/* Records `lines` of the section's lines, from rank `first`. */
static bool record_slice(struct sizer *sizer, const struct big *first, const struct big *lines) {
    struct sections *sections = sizer->sections;
    struct big bytes;
    if (sections->lines < COUNT_HUGE && big_clamp(lines) == sections->lines) {
        if (!section_text_bytes(sections, &bytes, sizer->error))
            return false;
    } else {
        struct big end, before;
        big_add(&end, first, lines);
        if (!section_bytes_before(sections, first, &before, sizer->error) ||
            !section_bytes_before(sections, &end, &bytes, sizer->error))
            return false;
        big_subtract(&bytes, &bytes, &before);
    }
    record(sizer, lines, &bytes);
    return true;
}

static bool record_class(void *self, struct sections *sections, const struct affix_class *class,
                         struct error *error) {
    struct amount one, all;
    section_lines(sections, &one.lines);
    if (!section_text_bytes(sections, &one.bytes, error))
        return false;
    big_set(&all.lines, 0);
    big_set(&all.bytes, 0);
    add_for_pairs(&all, &one, class->all);
    record(self, &all.lines, &all.bytes);
    return true;
}

static bool holds_word(struct sizer *sizer, bool *holds) {
    const struct range *range = &sizer->selection->range;
    const struct big *start = tally_total(&sizer->sections->start);
    struct big end;
    *holds =
        sections_may_skip(sizer->sections, BEGINS_WORD) && big_compare(start, &range->first) >= 0;
    if (!*holds || !range->bounded)
        return true;
    if (!sections_word_lines(sizer->sections, &end, sizer->error))
        return false;
    big_add(&end, &end, start);
    *holds = big_compare(&end, &sizer->end) <= 0;
    return true;
}

static bool count_range(struct sizer *sizer) {
    struct sections *sections = sizer->sections;
    const struct range *range = &sizer->selection->range;
    const struct big *start = tally_total(&sections->start);
    if (range->bounded && big_compare(start, &sizer->end) >= 0)
        return sections_skip_pairs(sections, NULL, NULL, sizer->error);
    bool has_word;
    if (!holds_word(sizer, &has_word))
        return false;
    if (has_word)
        return sections_visit_word(sections, (struct class_visitor){record_class, sizer},
                                   sizer->error);
    struct big first, lines, left;
    section_lines(sections, &lines);
    big_subtract(&first, &range->first, start);
    if (big_compare(&first, &lines) >= 0)
        return sections_skip_pairs(sections, &range->first, NULL, sizer->error);
    if (range->bounded) {
        big_subtract(&left, &sizer->end, start);
        if (big_compare(&left, &lines) < 0)
            big_copy(&lines, &left);
    }
    big_subtract(&lines, &lines, &first);
    return big_is_zero(&lines) || record_slice(sizer, &first, &lines);
}

/* Adds the size of each of the sample's next `count` lines, which has to be found for that. */
static bool add_ragged_sample(struct sizer *sizer, size_t count, struct big *bytes) {
    struct sections *sections = sizer->sections;
    uint64_t *next = &sizer->sizes->sampled_lines;
    if (!buffer_reserve(&sizer->lines,
                        JUMP_LANES * section_most_line_bytes(sections) + VECTOR_SLACK))
        return fail_memory(sizer->error);
    for (size_t found; count; count -= found, *next += found) {
        __uint128_t narrow_rank[JUMP_LANES];
        struct big rank;
        for (found = 0; found < MIN(count, (size_t)JUMP_LANES); found++) {
            selection_sampled(sizer->selection, *next + found, &rank);
            big_subtract(&rank, &rank, tally_total(&sections->start));
            if (rank.size > 2)
                break;
            narrow_rank[found] = big_to_wide(&rank);
        }
        const uint8_t *end =
            found
                ? section_write_lines(sections, narrow_rank, found, sizer->lines.data, sizer->error)
                : section_write_line(sections, &rank, sizer->lines.data, sizer->error);
        if (!end || !stop_check(sections->stop, sizer->error))
            return false;
        big_add_small(bytes, (uint64_t)(end - sizer->lines.data));
        found = MAX(found, 1);
    }
    return true;
}

static bool count_sample(struct sizer *sizer) {
    uint64_t *next = &sizer->sizes->sampled_lines;
    struct big end, lines, bytes;
    section_end(sizer->sections, &end);
    const size_t count = selection_sampled_until(sizer->selection, *next, &end);
    if (!count) {
        const bool has_more = *next < sizer->selection->sample.count;
        if (has_more && sections_may_skip(sizer->sections, BEGINS_PAIR))
            selection_sampled(sizer->selection, *next, &end);
        return sections_skip_pairs(sizer->sections, has_more ? &end : NULL, NULL, sizer->error);
    }
    const uint64_t line_bytes = section_line_bytes(sizer->sections);
    big_set(&lines, count);
    big_scale(&bytes, &lines, line_bytes, 1);
    if (line_bytes)
        *next += count;
    else if (!add_ragged_sample(sizer, count, &bytes))
        return false;
    record(sizer, &lines, &bytes);
    return true;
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
    struct sizer sizer = {
        .sizes = sizes, .sections = sections, .selection = selection, .error = error};
    big_add(&sizer.end, &selection->range.first, &selection->range.lines);
    enum pull pulled;
    do
        pulled = sections_next(sections, error);
    while (pulled == PULL_WAITING ||
           (pulled == PULL_ITEM && (selection->is_sampled ? count_sample : count_range)(&sizer)));
    buffer_free(&sizer.lines);
    if (pulled != PULL_END)
        return false;
    add_up(sizes);
    return true;
}

/* amount * part / whole, with that ratio cut to 32 binary places. */
static void scale_by_ratio(struct big *out, const struct big *amount, const struct big *part,
                           const struct big *whole) {
    const uint64_t one = (uint64_t)1 << 32;
    struct big shifted;
    big_scale(&shifted, part, one, 1);
    big_scale(out, amount, big_quotient(&shifted, whole), one);
}

/* Gives the next row its share of what is left, so that the rows add up. */
static void share_out(struct big *row, struct big *old_left, struct big *new_left) {
    struct big share;
    scale_by_ratio(&share, new_left, row, old_left);
    big_subtract(old_left, old_left, row);
    big_subtract(new_left, new_left, &share);
    big_copy(row, &share);
}

void sizes_scale(struct sizes *sizes, const struct big *lines) {
    if (big_compare(lines, &sizes->lines) == 0)
        return;
    struct big old_lines = sizes->lines, old_bytes = sizes->text_bytes;
    sizes->is_scaled = true;
    sizes->lines = *lines;
    scale_by_ratio(&sizes->text_bytes, lines, &old_bytes, &old_lines);
    scale_by_ratio(&sizes->heaviest_bytes, &sizes->text_bytes, &sizes->heaviest_bytes, &old_bytes);
    struct big new_lines = *lines, new_bytes = sizes->text_bytes;
    for (struct size_row *row = sizes->row; row <= sizes->row + sizes->longest_word; row++) {
        if (!row->words)
            continue;
        share_out(&row->lines.carried, &old_lines, &new_lines);
        share_out(&row->text_bytes.carried, &old_bytes, &new_bytes);
    }
}
