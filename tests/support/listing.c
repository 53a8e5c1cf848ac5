/* The reference for a trial: it lists every arrangement, and keeps those that the options allow. */
#include "drawn.h"

#include <stdlib.h>

#define NO_LINE SIZE_MAX

/* One word's spellings in order, and how many uses each unit has left. */
struct listing {
    struct trial *trial;
    size_t spellings, take, swaps;
    struct item spelling[MOST_ITEMS]; /* `line` is the first of the equal lines */
    size_t uses_left[MOST_ITEMS];     /* by that line, as are the next two */
    size_t spellings_of[MOST_ITEMS];
    bool may_stand_anywhere[MOST_ITEMS];
    struct {
        size_t line, uses;
    } named[MOST_DEMANDS];
    const char *prefix, *suffix, *join;
    const struct item *chosen[MOST_TAKE];
};

/* One line of a word's items. */
struct line {
    const struct item *first, *end;
};

static bool has_text(struct line line, const char *text) {
    while (line.first < line.end && strcmp(line.first->text, text) != 0)
        line.first++;
    return line.first < line.end;
}

static bool has_all(struct line line, struct line other) {
    while (other.first < other.end && has_text(line, other.first->text))
        other.first++;
    return other.first == other.end;
}

static int compare_items(const void *left, const void *right) {
    const struct item *a = left, *b = right;
    const int order = strcmp(a->text, b->text);
    return order ? order : (a->line > b->line) - (a->line < b->line);
}

/* The first of the lines with the fewest spellings that have this one, after passing so many. */
static size_t named_line(const struct listing *listing, const char *text, size_t passed) {
    for (size_t spellings = 1; spellings <= listing->spellings; spellings++)
        for (const struct item *item = listing->spelling;
             item < listing->spelling + listing->spellings; item++)
            if (listing->spellings_of[item->line] == spellings && strcmp(item->text, text) == 0 &&
                !passed--)
                return item->line;
    return NO_LINE;
}

/* False if the word lacks a unit. */
static bool find_named(struct listing *listing) {
    memset(listing->may_stand_anywhere, 0, sizeof listing->may_stand_anywhere);
    for (size_t d = 0; d < drawn.demands; d++) {
        size_t before = 0;
        for (size_t i = 0; i < d; i++)
            before += drawn.demand[i].place == drawn.demand[d].place &&
                      strcmp(drawn.demand[i].unit, drawn.demand[d].unit) == 0;
        const size_t line = named_line(listing, drawn.demand[d].unit, drawn.in_order ? before : 0);
        if (line == NO_LINE)
            return false;
        listing->named[d].line = line;
        listing->named[d].uses = drawn.demand[d].place == PLACE_ANYWHERE ? 0
                                 : drawn.in_order                        ? 1
                                                                         : before + 1;
        listing->may_stand_anywhere[line] |= drawn.demand[d].place == PLACE_ANYWHERE;
    }
    return true;
}

static void load_word(struct listing *listing, const struct written *word) {
    static struct line line[MOST_ITEMS];
    const bool is_ordered = drawn.in_order || drawn.by_swaps;
    listing->spellings = 0;
    memset(listing->uses_left, 0, sizeof listing->uses_left);
    memset(listing->spellings_of, 0, sizeof listing->spellings_of);
    const struct item *item = word->item;
    for (size_t i = 0; i < word->lines; i++) {
        for (line[i].first = item; item < word->item + word->items && item->line == i;)
            line[i].end = ++item;
        size_t equal = drawn.keep_duplicates || is_ordered ? i : 0;
        while (!has_all(line[equal], line[i]) || !has_all(line[i], line[equal]))
            equal++;
        listing->uses_left[equal] += drawn.repeat ? MOST_TAKE : 1;
        for (const struct item *next = line[i].first; equal == i && next < item; next++) {
            if (!has_text((struct line){line[i].first, next}, next->text)) {
                listing->spelling[listing->spellings++] = *next;
                listing->spellings_of[i]++;
            }
        }
    }
    if (!drawn.keep_order && !is_ordered)
        qsort(listing->spelling, listing->spellings, sizeof *listing->spelling, compare_items);
}

/* Each cycle of the arrangement takes one swap fewer than it has units. */
static size_t swaps_needed(const struct listing *listing) {
    size_t swaps = listing->take;
    for (size_t start = 0; start < listing->take; start++) {
        size_t place = listing->chosen[start]->line;
        while (place > start)
            place = listing->chosen[place]->line;
        swaps -= place == start;
    }
    return swaps;
}

static bool meets_demands(const struct listing *listing) {
    const int take = (int)listing->take;
    for (size_t d = 0; d < drawn.demands; d++) {
        const int place = drawn.demand[d].place;
        size_t uses = 0;
        for (int i = 0; i < take; i++)
            uses += listing->chosen[i]->line == listing->named[d].line &&
                    (!place || place == i + 1 || place == i - take);
        if (uses < listing->named[d].uses)
            return false;
    }
    for (size_t i = 0; i < drawn.start_units; i++)
        if (i >= listing->take || strcmp(listing->chosen[i]->text, drawn.word[0].item[i].text) != 0)
            return false;
    return true;
}

static void add_units(const struct listing *listing, const char *join, struct text *out) {
    for (size_t i = 0; i < listing->take; i++) {
        add_string(out, i ? join : "");
        add_string(out, listing->chosen[i]->text);
    }
}

static void offer_line(const struct listing *listing) {
    struct trial *trial = listing->trial;
    const size_t start = trial->all.size;
    add_string(&trial->all, listing->prefix);
    add_units(listing, listing->join, &trial->all);
    add_string(&trial->all, listing->suffix);
    size_t length = 0;
    for (size_t at = start; at < trial->all.size; at++)
        length += (trial->all.data[at] & 0xC0) != 0x80;
    if (length < drawn.min_length || (drawn.max_length && length > drawn.max_length) ||
        !meets_demands(listing)) {
        trial->all.size = start;
        return;
    }
    add_string(&trial->all, "\n");
    if (!drawn.pool || drawn.separator || listing->take == 1)
        add_units(listing, word_join(), &trial->phrases);
    text_add(&trial->phrases, "", 1);
    for (size_t i = 0; i < listing->take; i++)
        text_add(&trial->ranks, &(uint32_t){(uint32_t)(listing->chosen[i] - listing->spelling)},
                 sizeof(uint32_t));
    if (!trial->lines++ || listing->take < trial->least_take)
        trial->least_take = listing->take;
    if (listing->take > trial->most_take)
        trial->most_take = listing->take;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static void list_from(struct listing *listing, size_t place, size_t least_line) {
    if (place == listing->take) {
        if (!drawn.by_swaps || swaps_needed(listing) == listing->swaps)
            offer_line(listing);
        return;
    }
    for (size_t i = 0; i < listing->spellings; i++) {
        const size_t line = listing->spelling[i].line;
        const bool keeps_order = drawn.in_order && !listing->may_stand_anywhere[line];
        size_t *left = &listing->uses_left[line];
        if (!*left || (keeps_order && line < least_line))
            continue;
        listing->chosen[place] = &listing->spelling[i];
        --*left;
        list_from(listing, place + 1, keeps_order ? line : least_line);
        ++*left;
    }
}

/* Whether an affix was given before, and so does not count again. */
static bool is_repeated(const struct affixes *affixes, size_t index) {
    for (size_t i = 0; i < index; i++)
        if (strcmp(affixes->text[i], affixes->text[index]) == 0)
            return true;
    return false;
}

static void list_pair(struct listing *listing, const struct written *word) {
    const struct affixes usual = {1, {drawn.pool ? "" : word_join()}};
    const struct affixes *joins = drawn.joins.count ? &drawn.joins : &usual;
    for (size_t i = 0; i < joins->count; i++) {
        listing->join = joins->text[i];
        for (listing->take = drawn.take_min ? drawn.take_min : word->lines;
             listing->take <= last_take(word); listing->take++)
            for (listing->swaps = 0; listing->swaps <= (drawn.by_swaps ? drawn.max_swaps : 0);
                 listing->swaps++)
                if (!is_repeated(joins, i) && (!i || listing->take > 1))
                    list_from(listing, 0, 0);
    }
}

static void list_word(struct listing *listing, const struct written *word) {
    static const struct affixes none = {1, {""}};
    const struct affixes *prefixes = drawn.prefixes.count ? &drawn.prefixes : &none;
    const struct affixes *suffixes = drawn.suffixes.count ? &drawn.suffixes : &none;
    load_word(listing, word);
    if (!find_named(listing))
        return;
    for (size_t i = 0; i < prefixes->count * suffixes->count; i++) {
        if (is_repeated(prefixes, i / suffixes->count) ||
            is_repeated(suffixes, i % suffixes->count))
            continue;
        listing->prefix = prefixes->text[i / suffixes->count];
        listing->suffix = suffixes->text[i % suffixes->count];
        list_pair(listing, word);
    }
}

static size_t occurrences(const struct written *word, const char *text) {
    size_t count = 0;
    for (size_t i = 0; i < word->items; i++)
        count += strcmp(word->item[i].text, text) == 0;
    return count;
}

static bool is_anagram_of_earlier(const struct written *word) {
    for (const struct written *other = drawn.word; other < word; other++) {
        bool is_same = other->items == word->items;
        for (size_t i = 0; i < word->items; i++)
            is_same &=
                occurrences(word, word->item[i].text) == occurrences(other, word->item[i].text);
        if (is_same)
            return true;
    }
    return false;
}

void list_lines(struct trial *trial) {
    static struct listing listing;
    listing.trial = trial;
    text_add(&trial->all, "", 0);
    for (size_t w = 0; w < drawn.words; w++) {
        const size_t lines_before = trial->lines;
        if (!drawn.skip_anagrams || !is_anagram_of_earlier(&drawn.word[w]))
            list_word(&listing, &drawn.word[w]);
        trial->words += trial->lines > lines_before;
    }
    trial->line_start = calloc(trial->lines + 1, sizeof *trial->line_start);
    REQUIRE(trial->line_start);
    for (size_t at = 0, line = 0; at < trial->all.size; at++)
        if (trial->all.data[at] == '\n')
            trial->line_start[++line] = at + 1;
}
