#include "plan/catalog.h"

#include "plan/proportional.h"
#include "plan/ranks.h"
#include "plan/seek.h"
#include "tree/children.h"

#include <assert.h>
#include <stdlib.h>

#define MOST_MARK_BYTES (1024 * MIB) /* so that a mark's number fits 32 bits */

enum {
    MOST_STEPS_FOR_WIDTHS = 200000,
    MOST_MARKS_FOR_AFFIXES = 1 << 16, /* after which a word of many pairs gets only one */
};

static const struct origin stored_origin = {.list = "a word"}; /* the store keeps none */

struct mark {
    uint64_t word_place;
    struct section section;
    uint64_t limb[]; /* where the section starts, in lines and then in bytes */
};

static size_t mark_bytes(size_t limbs) {
    return sizeof(struct mark) + MEASURES * limbs * sizeof(uint64_t);
}

static struct mark *mark_at(const struct catalog *catalog, size_t index) {
    return (struct mark *)(catalog->marks.data + index * mark_bytes(catalog->limbs));
}

static void mark_start(const struct catalog *catalog, const struct mark *mark, enum measure measure,
                       struct big *start) {
    big_from_limbs(start, mark->limb + measure * catalog->limbs, catalog->limbs);
}

/* ---- Whether all of a section's lines have one size, though its units differ in width */

/* Whether each spelling has as many bytes for each of its characters as the first has. */
static bool has_even_characters(const struct tree *tree) {
    const struct spelling *first = tree->spelling;
    for (const struct spelling *other = first; other < first + tree->spellings; other++)
        if (other->width * first->length != first->width * other->length)
            return false;
    return true;
}

/* Whether each line has all the units, and a unit's spellings have one width. */
static bool has_all_units_alike(const struct node *node) {
    const struct tree *tree = node->tree;
    bool is_so = !tree->rules->repeat && node->section.take == tree->units;
    for (uint32_t s = 0; is_so && s < tree->spellings; s++)
        is_so = tree->spelling[s].width == tree->kind[tree->spelling[s].kind].width;
    return is_so;
}

/* The depth is at most WORD_MAX_UNITS. NOLINTNEXTLINE(misc-no-recursion) */
static bool all_lines_have(struct node *node, uint64_t width, uint64_t *steps) {
    const uint64_t line_bytes = node_line_bytes(node);
    if (line_bytes || !*steps)
        return line_bytes == width;
    --*steps;
    struct children children;
    children_start(&children, node);
    for (uint32_t child = children_next(&children, 0); child < children.end;
         child = children_next(&children, child + 1)) {
        node_enter(node, child);
        const bool all_have = all_lines_have(node, width, steps);
        node_leave(node);
        if (!all_have)
            return false;
    }
    return true;
}

/* The size of every line, or else 0, given the size of all the section's text. Where only a walk
 * can tell, each node takes one of the `steps`, and the answer is 0 once they have run out. */
static size_t section_common_width(struct sections *sections, const struct big *text_bytes,
                                   uint64_t *steps) {
    const struct line_rules *rules = sections->rules;
    const size_t line_bytes = section_line_bytes(sections);
    if (line_bytes)
        return line_bytes;
    struct big lines;
    section_lines(sections, &lines);
    const size_t mean = big_quotient(text_bytes, &lines);
    big_scale(&lines, &lines, mean, 1);
    if (big_compare(&lines, text_bytes) != 0)
        return 0;
    struct node *root = section_root(sections);
    const bool is_common =
        has_all_units_alike(root) ||
        (rules->min_length == rules->max_length && has_even_characters(root->tree)) ||
        (sections->lines < COUNT_HUGE && all_lines_have(root, mean, steps));
    return is_common ? mean : 0;
}

/* ---- Making one */

static void set_start(struct mark *mark, size_t limbs, enum measure measure, struct big *start) {
    memcpy(mark->limb + measure * limbs, big_padded(start, limbs), limbs * sizeof *mark->limb);
}

static void thin_marks(struct catalog *catalog) {
    catalog->mark_count = (catalog->mark_count + 1) / 2;
    catalog->mark_spacing *= 2;
    for (size_t i = 1; i < catalog->mark_count; i++)
        memcpy(mark_at(catalog, i), mark_at(catalog, 2 * i), mark_bytes(catalog->limbs));
    catalog->marks.size = catalog->mark_count * mark_bytes(catalog->limbs);
}

/* From the last to the first, since each moves up. */
static bool widen_marks(struct catalog *catalog, size_t limbs) {
    if (!buffer_extend(&catalog->marks,
                       catalog->mark_count * mark_bytes(limbs) - catalog->marks.size))
        return false;
    for (size_t i = catalog->mark_count; i--;) {
        struct big start[MEASURES];
        for (enum measure measure = 0; measure < MEASURES; measure++)
            mark_start(catalog, mark_at(catalog, i), measure, &start[measure]);
        struct mark *mark =
            memmove(catalog->marks.data + i * mark_bytes(limbs), mark_at(catalog, i), sizeof *mark);
        for (enum measure measure = 0; measure < MEASURES; measure++)
            set_start(mark, limbs, measure, &start[measure]);
    }
    catalog->limbs = limbs;
    return true;
}

static bool add_mark(struct catalog *catalog, struct sections *sections, size_t word_place) {
    const size_t limbs = MAX(catalog->text_bytes.size, 1);
    while (catalog->mark_count > 1 && (catalog->mark_count + 1) * mark_bytes(limbs) >
                                          MIN(catalog->words.most_memory, MOST_MARK_BYTES))
        thin_marks(catalog);
    if (limbs > catalog->limbs && !widen_marks(catalog, limbs))
        return false;
    struct mark *mark = buffer_extend(&catalog->marks, mark_bytes(limbs));
    if (!mark)
        return false;
    *mark = (struct mark){word_place, sections->section};
    set_start(mark, limbs, IN_LINES, tally_total(&sections->start));
    set_start(mark, limbs, IN_BYTES, &catalog->text_bytes);
    catalog->mark_count++;
    return true;
}

struct catalog_maker {
    struct catalog *catalog;
    uint64_t steps; /* that are left for finding widths */
};

/* For a section, and those like it in the other pairs of a class. */
static bool add_sizes(void *self, struct sections *sections, const struct affix_class *class,
                      struct error *error) {
    struct catalog_maker *maker = self;
    struct catalog *catalog = maker->catalog;
    struct big lines, bytes;
    if (!section_text_bytes(sections, &bytes, error))
        return false;
    const bool is_first = big_is_zero(&catalog->text_bytes);
    const size_t width = is_first || catalog->line_bytes
                             ? section_common_width(sections, &bytes, &maker->steps)
                             : section_line_bytes(sections);
    catalog->line_bytes =
        (is_first || catalog->line_bytes == width) && !class->most_extra_bytes ? width : 0;
    section_lines(sections, &lines);
    big_add_scaled(&catalog->text_bytes, &bytes, class->all.pairs);
    big_add_scaled(&catalog->text_bytes, &lines, class->all.extra_bytes);
    const size_t narrowest = width ? width : section_least_line_bytes(sections);
    const size_t widest = width ? width : section_most_line_bytes(sections);
    const size_t counter_bytes = sections->node_is_open ? section_counter_bytes(sections) : 0;
    catalog->sections += class->all.pairs;
    catalog->needs_counting |= sections->node_is_open && !proportion_suits(section_root(sections));
    catalog->narrowest_line = MIN(catalog->narrowest_line, narrowest);
    catalog->widest_line =
        MAX(catalog->widest_line, MIN(widest + class->most_extra_bytes, (size_t)LINE_MAX_BYTES));
    catalog->counter_bytes = MAX(catalog->counter_bytes, counter_bytes);
    return node_check(&sections->node, error);
}

static bool is_better_whole(const struct sections *sections) {
    const uint64_t takes = sections->takes.last - sections->takes.first + 1;
    const uint64_t sections_a_pair =
        takes * sections->rules->joins.count * (sections->rules->max_swaps + 1);
    return sections_may_skip(sections, BEGINS_WORD) &&
           sections->tried + affix_pairs(sections->rules) * sections_a_pair >
               MOST_MARKS_FOR_AFFIXES;
}

static bool add_sections(struct catalog *catalog, struct sections *sections, struct error *error) {
    uint64_t last_word = 0, mark_due = 0;
    struct catalog_maker maker = {catalog, MOST_STEPS_FOR_WIDTHS};
    size_t word_place = 0;
    enum pull pulled;
    while ((pulled = sections_next(sections, error)) == PULL_ITEM) {
        if (sections->word->pool) {
            catalog->pool = sections->word;
        } else if (sections->words != last_word) {
            last_word = sections->words;
            word_place = catalog->words.size;
            if (!word_store_add(&catalog->words, sections->word, error))
                return false;
        }
        if (sections->tried >= mark_due) {
            if (!add_mark(catalog, sections, word_place))
                return fail_memory(error);
            mark_due = sections->tried + catalog->mark_spacing;
        }
        if (!(is_better_whole(sections)
                  ? sections_visit_word(sections, (struct class_visitor){add_sizes, &maker}, error)
                  : add_sizes(&maker, sections, &one_pair, error)))
            return false;
    }
    big_copy(&catalog->lines, tally_total(&sections->start));
    return pulled == PULL_END;
}

struct catalog *catalog_new(struct sections *sections, size_t memory, struct error *error) {
    struct catalog *catalog = calloc(1, sizeof *catalog);
    if (!catalog) {
        fail_memory(error);
        return NULL;
    }
    catalog->rules = sections->rules;
    catalog->words = word_store_new(memory / CATALOG_MEMORY_DIVISOR);
    catalog->narrowest_line = LINE_MAX_BYTES;
    catalog->limbs = catalog->mark_spacing = 1;
    if (add_sections(catalog, sections, error))
        return catalog;
    catalog_free(catalog);
    return NULL;
}

/* Rounding may move a line to the next slice, but never to one before that of an earlier line.
 * Lines too many for a double are all in one slice. */
static size_t slice_of(const struct catalog *catalog, const struct big *position) {
    const double slice =
        catalog->slices_a_line > 0 ? big_to_double(position) * catalog->slices_a_line : 0;
    return MIN((size_t)slice, catalog->mark_count - 1);
}

static bool slice_lines(struct catalog *catalog) {
    const size_t count = catalog->mark_count;
    catalog->first_mark = malloc((count + 1) * sizeof *catalog->first_mark);
    catalog->slices_a_line = count ? (double)count / big_to_double(&catalog->lines) : 0;
    for (size_t index = 0, slice = 0; catalog->first_mark && index <= count; index++) {
        struct big start;
        if (index < count)
            mark_start(catalog, mark_at(catalog, index), IN_LINES, &start);
        for (const size_t last = index < count ? slice_of(catalog, &start) : count; slice <= last;
             slice++)
            catalog->first_mark[slice] = (uint32_t)index;
    }
    return catalog->first_mark != NULL;
}

bool catalog_finish(struct catalog *catalog, const struct stop *stop, struct error *error) {
    if (!slice_lines(catalog))
        return fail_memory(error);
    struct word_store *words = &catalog->words;
    if (!catalog->pool && !word_store_finish(words, error))
        return false;
    catalog->word.origin = stored_origin;
    catalog->has_one_word =
        catalog->pool || (words->size && word_store_read(words, 0, &catalog->word) == words->size);
    return !catalog->has_one_word ||
           tree_open(&catalog->tree, catalog->pool ? catalog->pool : &catalog->word, catalog->rules,
                     stop, error) == TREE_OPENED;
}

void catalog_free(struct catalog *catalog) {
    if (!catalog)
        return;
    word_store_free(&catalog->words);
    tree_close(&catalog->tree);
    buffer_free(&catalog->marks);
    free(catalog->first_mark);
    free(catalog);
}

/* ---- Reading one */

/* A pool is not in the store, and counts as one word that takes one byte there. */
static enum pull pull_word(void *self, const struct word **word, struct error *error) {
    struct catalog_reader *reader = self;
    const struct catalog *catalog = reader->catalog;
    (void)error;
    if (reader->next_place == (catalog->pool ? 1 : catalog->words.size))
        return PULL_END;
    reader->place = reader->next_place;
    reader->next_place =
        catalog->pool ? 1 : word_store_read(&catalog->words, reader->place, &reader->word);
    *word = catalog->pool ? catalog->pool : &reader->word;
    return PULL_ITEM;
}

struct catalog_reader *catalog_reader_new(const struct catalog *catalog, const struct stop *stop) {
    struct catalog_reader *reader = calloc(1, sizeof *reader);
    if (!reader)
        return NULL;
    reader->catalog = catalog;
    reader->word.origin = stored_origin;
    reader->sections = sections_new(catalog->rules, (struct word_source){pull_word, reader}, stop);
    if (!reader->sections) {
        free(reader);
        return NULL;
    }
    reader->sections->lent_tree = catalog->pool ? &catalog->tree : NULL;
    return reader;
}

void catalog_reader_free(struct catalog_reader *reader) {
    if (!reader)
        return;
    sections_free(reader->sections);
    buffer_free(&reader->lines);
    free(reader);
}

static bool starts_after(const uint64_t *start, const struct big *target, size_t limbs) {
    size_t at = limbs - 1;
    while (at && start[at] == (at < target->size ? target->limb[at] : 0))
        at--;
    return start[at] > (at < target->size ? target->limb[at] : 0);
}

/* The last one that is not after the target. */
static const struct mark *find_mark(const struct catalog *catalog, enum measure measure,
                                    const struct big *target) {
    const size_t limbs = catalog->limbs;
    size_t first = 0, count = catalog->mark_count;
    if (target->size > limbs)
        return mark_at(catalog, catalog->mark_count - 1);
    if (measure == IN_LINES) {
        const uint32_t *first_mark = catalog->first_mark + slice_of(catalog, target);
        first = MAX(first_mark[0], 1) - 1;
        count = first_mark[1] - first;
    }
    for (; count > 1; count -= count / 2) {
        const uint64_t *start = mark_at(catalog, first + count / 2)->limb + measure * limbs;
        first += starts_after(start, target, limbs) ? 0 : count / 2;
    }
    return mark_at(catalog, first);
}

static bool go_to_mark(struct catalog_reader *reader, const struct mark *mark,
                       struct error *error) {
    const struct word *word = NULL;
    if (!reader->sections->word || reader->place != mark->word_place) {
        reader->next_place = mark->word_place;
        pull_word(reader, &word, error);
    }
    struct big start;
    mark_start(reader->catalog, mark, IN_LINES, &start);
    return sections_return(reader->sections, word, mark->section, &start, error);
}

bool catalog_go_to(struct catalog_reader *reader, const struct big *position, struct big *rank,
                   struct error *error) {
    assert(big_compare(position, &reader->catalog->lines) < 0);
    return section_holds(reader->sections, position, rank) ||
           (go_to_mark(reader, find_mark(reader->catalog, IN_LINES, position), error) &&
            sections_seek(reader->sections, position, rank, error) == PULL_ITEM);
}

bool catalog_bytes_before(struct catalog_reader *reader, const struct big *position,
                          struct big *bytes, struct error *error) {
    const struct catalog *catalog = reader->catalog;
    struct sections *sections = reader->sections;
    if (big_compare(position, &catalog->lines) == 0) {
        big_copy(bytes, &catalog->text_bytes);
        return true;
    }
    const struct mark *mark = find_mark(catalog, IN_LINES, position);
    mark_start(catalog, mark, IN_BYTES, bytes);
    struct big rank, more;
    bool going = go_to_mark(reader, mark, error);
    while (going && !section_holds(sections, position, &rank)) {
        if (!sections_skip_pairs(sections, position, bytes, error) ||
            (sections->lines && !section_text_bytes(sections, &more, error)))
            return false;
        if (sections->lines)
            big_add(bytes, bytes, &more);
        going = sections_next(sections, error) == PULL_ITEM;
    }
    if (!going || !section_bytes_before(sections, &rank, &more, error))
        return false;
    big_add(bytes, bytes, &more);
    return true;
}

bool catalog_find_byte(struct catalog_reader *reader, const struct big *offset,
                       struct big *position, size_t *column, struct error *error) {
    const struct catalog *catalog = reader->catalog;
    const struct mark *mark = find_mark(catalog, IN_BYTES, offset);
    struct big bytes;
    mark_start(catalog, mark, IN_BYTES, &bytes);
    big_subtract(&bytes, offset, &bytes);
    mark_start(catalog, mark, IN_LINES, position);
    if (!go_to_mark(reader, mark, error) ||
        !sections_pass_bytes(reader->sections, position, &bytes, NULL, error))
        return false;
    *column = big_clamp(&bytes);
    return true;
}
