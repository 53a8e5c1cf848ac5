#include "drawn.h"

#include "core/bounds.h"

struct drawn_options drawn;

static void set_join(const char *join) {
    drawn.joins = (struct affixes){join != NULL, {join}};
}

static size_t join_bytes(void) {
    return drawn.joins.count ? strlen(drawn.joins.text[0]) : 0;
}

static const char *random_unit(uint64_t alphabet) {
    /* Each is one grapheme cluster in NFC, whatever stands next to it. */
    static const char *const ascii[] = {"a", "b", "c", "d", "e", "f", "Z", "1"};
    static const char *const cyrillic[] = {"а", "б", "р", "ї", "я"};
    static const char *const mixed[] = {"a",  "n",  "ñ",    "é",  "q\xCC\x87",
                                        "語", "한", "🙂", "🇺🇦", "👩‍🔬"};
    static const char *const tokens[] = {"a", "ab", "abc", "to", "be", "naïve", "seventeen"};
    return drawn.separator ? PICK(tokens)
           : alphabet == 0 ? PICK(cyrillic)
           : alphabet == 1 ? PICK(mixed)
                           : PICK(ascii);
}

static void draw_words(void) {
    const uint64_t alphabet = random_below(4);
    const struct written *first = drawn.word;
    drawn.words = 1 + random_below(MOST_WORDS);
    for (struct written *word = drawn.word; word < first + drawn.words; word++) {
        const bool is_anagram = word > first && one_in(4);
        word->items = word->lines = is_anagram ? first->items : 1 + random_below(MOST_LETTERS);
        for (size_t i = 0; i < word->items; i++)
            word->item[i] = (struct item){
                is_anagram ? first->item[(i + 1) % first->items].text : random_unit(alphabet), i};
    }
    drawn.skip_anagrams = one_in(4);
    if (one_in(5))
        drawn.start_units = 1 + random_below(first->items) / 2;
}

/* A spelling that no other has: the item's number in letters, after a run of a's and é's. A few
 * are far longer than the rest, so that a limit on length can leave just those. */
static const char *new_name(size_t item, size_t most_padding) {
    char *name = drawn.names[item], *end = name;
    for (size_t padding = one_in(12) ? 7 : random_below(most_padding + 1); padding--;)
        end = stpcpy(end, one_in(8) ? "é" : "a");
    for (size_t rest = item * 7 % MOST_ITEMS + 1; rest; rest /= 25)
        *end++ = (char)('b' + rest % 25);
    *end = '\0';
    return name;
}

static void repeat_line(struct written *pool) {
    const size_t line = random_below(pool->lines);
    for (size_t i = pool->items; i--;) /* backwards, since the order of spellings does not matter */
        if (pool->item[i].line == line)
            pool->item[pool->items++] = (struct item){pool->item[i].text, pool->lines};
}

static void draw_pool(enum trial_size size) {
    struct written *pool = drawn.word;
    const size_t lines = size == TRIAL_VAST ? 1025 + random_below(50)
                                            : 1 + random_below(size == TRIAL_WIDE ? 100 : 7);
    const size_t most_padding = random_below(4), repeats = one_in(2)             ? 0
                                                           : size == TRIAL_SMALL ? 3
                                                                                 : 20;
    const bool has_heavy_line = size == TRIAL_WIDE && one_in(3);
    const size_t spelled_odds = size == TRIAL_VAST ? 100 : one_in(3) ? 1 : 3;
    const bool shares = drawn.separator && one_in(3);
    drawn.words = 1;
    for (; pool->lines < lines; pool->lines++) {
        const size_t earlier = pool->items;
        const bool is_spelled = drawn.separator && one_in(spelled_odds);
        size_t spellings = is_spelled ? 2 + random_below(2) : 1;
        if (drawn.separator && has_heavy_line && pool->lines + 1 == lines)
            spellings = 65 + random_below(40);
        if (pool->lines && repeats && one_in(repeats)) {
            repeat_line(pool);
            continue;
        }
        for (; spellings--; pool->items++)
            pool->item[pool->items] = (struct item){shares && earlier && one_in(4)
                                                        ? pool->item[random_below(earlier)].text
                                                        : new_name(pool->items, most_padding),
                                                    pool->lines};
    }
}

static void draw_affixes(struct affixes *affixes) {
    static const char *const texts[] = {"", "a", "2019", "né ", "!"};
    affixes->count = one_in(4) ? 1 + random_below(3) : 0;
    for (size_t i = 0; i < affixes->count; i++)
        affixes->text[i] = PICK(texts);
}

/* Enough pairs to be passed in bulk. */
static void draw_many_affixes(struct affixes *affixes) {
    static const char *const texts[] = {"", "a", "é", "20", "né", "!", "1987"};
    const size_t first = random_below(LENGTH_OF(texts)),
                 step = 1 + random_below(LENGTH_OF(texts) - 1);
    affixes->count = 3 + random_below(MOST_AFFIXES - 2);
    for (size_t i = 0; i < affixes->count; i++)
        affixes->text[i] = texts[(first + i * step) % LENGTH_OF(texts)];
}

static void draw_demands(void) {
    const size_t reach = drawn.take_min ? drawn.take_min + 1 : drawn.word->lines;
    for (size_t count = one_in(2) ? 1 + random_below(1 + random_below(MOST_DEMANDS)) : 0;
         count--;) {
        const int place = one_in(2) ? 0 : (1 + (int)random_below(reach)) * (one_in(3) ? -1 : 1);
        bool is_taken = false;
        for (size_t d = 0; d < drawn.demands; d++)
            is_taken |= place && drawn.demand[d].place == place;
        drawn.demand[drawn.demands].place = place;
        drawn.demand[drawn.demands].unit = drawn.word->item[random_below(drawn.word->items)].text;
        if (drawn.demands && one_in(3))
            drawn.demand[drawn.demands].unit = drawn.demand[drawn.demands - 1].unit;
        drawn.demands += !is_taken;
    }
}

/* Takes out whatever cannot go with it. */
static void draw_order(void) {
    drawn.by_swaps = drawn.word->lines <= MOST_TAKE && one_in(3);
    drawn.in_order = !drawn.by_swaps;
    drawn.max_swaps = random_below(one_in(4) ? MOST_TAKE : 4);
    drawn.start_units = 0;
    drawn.skip_anagrams = false;
    drawn.keep_duplicates = one_in(5);
    if (drawn.by_swaps) {
        drawn.take_min = drawn.take_max = 0;
        drawn.repeat = false;
    }
    if (drawn.by_swaps || drawn.repeat)
        drawn.demands = 0;
    for (size_t d = 0; d < drawn.demands; d++)
        drawn.demand[d].place = drawn.demand[d].place ? PLACE_ANYWHERE : 0;
}

/* No fewer than the lines that the reference would go through. */
static double arrangements(void) {
    double total = 0;
    for (const struct written *word = drawn.word; word < drawn.word + drawn.words; word++) {
        double lines = 1;
        for (size_t i = 0; i < last_take(word); i++)
            lines *= (double)(word->items - (drawn.repeat ? 0 : i));
        total += last_take(word) > MOST_TAKE ? 1e9 : lines;
    }
    return total * (double)(drawn.joins.count + !drawn.joins.count) *
           (double)(drawn.prefixes.count + !drawn.prefixes.count) *
           (double)(drawn.suffixes.count + !drawn.suffixes.count);
}

static void draw_options(enum trial_size size) {
    static const char *const separators[] = {NULL, NULL, NULL, " ", " ", ", "};
    static const char *const joins[] = {"", "-", "→", " and "};
    memset(&drawn, 0, sizeof drawn);
    drawn.separator = PICK(separators);
    for (size_t count = !one_in(3) ? 0 : one_in(2) ? 1 : 3; drawn.joins.count < count;)
        drawn.joins.text[drawn.joins.count++] = PICK(joins);
    drawn.pool = size != TRIAL_SMALL || one_in(2);
    if (drawn.pool)
        draw_pool(size);
    else
        draw_words();
    drawn.repeat = one_in(5);
    drawn.keep_order = one_in(4);
    if (!one_in(3)) {
        drawn.take_min = 1 + random_below(5);
        drawn.take_max = one_in(6) ? 0 : drawn.take_min + random_below(4);
    }
    const bool has_many_affixes = one_in(6);
    (has_many_affixes ? draw_many_affixes : draw_affixes)(&drawn.prefixes);
    (has_many_affixes ? draw_many_affixes : draw_affixes)(&drawn.suffixes);
    draw_demands();
    if (one_in(2)) {
        const size_t length = 1 + random_below(5 * last_take(drawn.word));
        drawn.min_length = one_in(3) ? 0 : length;
        drawn.max_length = one_in(3) ? 0 : length + random_below(6);
    }
    drawn.keep_duplicates = !drawn.start_units && !drawn.repeat && !drawn.demands &&
                            !(drawn.pool && drawn.separator) && one_in(3);
    if (one_in(3))
        draw_order();
}

/* Half of them have a window on lengths, about the middle one. */
static void draw_long_options(void) {
    static const struct {
        size_t words, take;
    } sizes[] = {{11, 6}, {15, 5}, {26, 4}, {70, 3}, {600, 2}};
    static const char *const joins[] = {NULL, " ", "→", ", and then after it "};
    const size_t size = random_below(sizeof sizes / sizeof *sizes), take = sizes[size].take;
    const size_t most_padding = 1 + random_below(7);
    const bool has_accents = one_in(2), has_short_names = one_in(3);
    struct written *pool = drawn.word;
    memset(&drawn, 0, sizeof drawn);
    drawn.pool = true;
    drawn.words = 1;
    set_join(PICK(joins));
    drawn.repeat = take < 5 && one_in(4);
    drawn.take_min = drawn.take_max = take;
    for (; pool->lines < sizes[size].words; pool->lines++, pool->items++) {
        char *name = drawn.names[pool->items];
        snprintf(name, NAME_BYTES, "%0*zx%s%.*s", has_short_names ? 1 : 3, pool->items,
                 has_accents && one_in(3) ? "é" : "", (int)random_below(most_padding + 1),
                 "ghijklm");
        pool->item[pool->items] = (struct item){name, pool->lines};
    }
    if (one_in(2)) {
        const size_t digits = !has_short_names ? 3 : pool->lines > 26 ? 2 : 1;
        const size_t middle = take * (2 * digits + most_padding) / 2 + (take - 1) * join_bytes();
        drawn.min_length = middle - random_below(MIN(most_padding + 1, middle));
        drawn.max_length = middle + random_below(most_padding + 1);
    }
}

/* One letter of its own, and then others, to a width of up to `widest`. */
static const char *new_tight_name(size_t item, size_t widest, bool has_accents) {
    static const char letters[] =
        "-0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ_abcdefghijklmnopqrstuvwxyz";
    char *name = drawn.names[item], *end = name;
    *end++ = letters[item];
    for (const char *last = name + 1 + random_below(widest); end < last;)
        end = stpcpy(end, has_accents && end + 1 < last && one_in(4) ? "é" : ".");
    *end = '\0';
    return name;
}

static void draw_tight_options(void) {
    static const struct {
        size_t words, take;
    } sizes[] = {{5, 5}, {7, 6}, {8, 8}, {12, 5}, {20, 4}, {40, 3}, {64, 3}};
    static const size_t widths[] = {2, 4, 8, 15, 16};
    static const char *const joins[] = {NULL, NULL, " ", "→", " and "};
    static char long_prefix[VECTOR_SLACK];
    const size_t size = random_below(sizeof sizes / sizeof *sizes), take = sizes[size].take;
    const size_t widest = PICK(widths);
    const bool has_accents = one_in(3);
    struct written *pool = drawn.word;
    memset(&drawn, 0, sizeof drawn);
    drawn.pool = true;
    drawn.words = 1;
    set_join(PICK(joins));
    drawn.take_min = drawn.take_max = take;
    for (; pool->lines < sizes[size].words; pool->lines++, pool->items++)
        pool->item[pool->items] =
            (struct item){new_tight_name(pool->items, widest, has_accents), pool->lines};
    draw_affixes(&drawn.suffixes);
    if (one_in(3))
        draw_demands();
    /* Lines that start with this much take a path of their own, and so do those around them. */
    const size_t prefix_bytes = one_in(5) ? VECTOR_SLACK - 1 - random_below(8) : 0;
    memset(long_prefix, 'p', prefix_bytes);
    long_prefix[prefix_bytes] = '\0';
    drawn.prefixes = (struct affixes){prefix_bytes != 0, {long_prefix}};

    const size_t limit =
        prefix_bytes + (take - 1) * join_bytes() + take + random_below(take * (widest - 1));
    const uint64_t form = random_below(3);
    drawn.min_length = form == 0 ? 0 : limit;
    drawn.max_length = form == 1 ? 0 : limit + random_below(3);
}

/* Most spellings of a piece have one width, as its cases do, and so are twins. */
static void add_spelled_line(struct written *pool, size_t widest) {
    const size_t width = 1 + random_below(widest);
    for (size_t spellings = one_in(4) ? 1 : 2 + one_in(4); spellings--; pool->items++) {
        char *name = drawn.names[pool->items], *end = name;
        *end++ = (char)('0' + pool->items * 29 % 75);
        for (size_t left = one_in(4) ? random_below(widest) : width - 1; left; left--)
            *end++ = (char)('a' + pool->lines);
        strcpy(end, one_in(10) ? "é" : ""); /* NOLINT(*.strcpy): a name has room */
        pool->item[pool->items] = (struct item){name, pool->lines};
    }
}

static void draw_spelled_options(void) {
    static const size_t widths[] = {1, 3, 6, 20};
    static const char *const joins[] = {NULL, NULL, "-", " and "};
    static char long_affix[AFFIX_MAX_BYTES];
    const size_t widest = PICK(widths), lines = 2 + random_below(one_in(3) ? 24 : 7);
    struct written *pool = drawn.word;
    memset(&drawn, 0, sizeof drawn);
    drawn.pool = true;
    drawn.words = 1;
    drawn.separator = " ";
    set_join(PICK(joins));
    for (; pool->lines < lines; pool->lines++) {
        if (pool->lines && one_in(10))
            repeat_line(pool);
        else
            add_spelled_line(pool, widest);
    }
    drawn.repeat = one_in(6);
    drawn.keep_order = one_in(4);
    drawn.take_max = 3 + random_below(5);
    drawn.take_min = drawn.take_max - one_in(3);
    draw_affixes(&drawn.prefixes);
    draw_affixes(&drawn.suffixes);
    const size_t affix_bytes = one_in(3) ? random_below(VECTOR_SLACK + 8) : 0;
    memset(long_affix, '+', affix_bytes);
    long_affix[affix_bytes] = '\0';
    if (affix_bytes)
        *(one_in(3) ? &drawn.suffixes : &drawn.prefixes) = (struct affixes){1, {long_affix}};
    draw_demands();
    if (one_in(2))
        return;
    const size_t middle =
        affix_bytes + drawn.take_max * (widest + 1) / 2 + (drawn.take_max - 1) * join_bytes();
    drawn.min_length = one_in(2) ? 0 : middle - random_below(3);
    drawn.max_length = one_in(3) ? 0 : middle + random_below(widest + 2);
}

/* Masks, combinations and swaps. Lines share spellings, as a mask's places do. */
static void draw_ordered_options(void) {
    static const size_t widths[] = {1, 1, 2, 6};
    draw_spelled_options();
    struct written *pool = drawn.word;
    const bool is_mask = one_in(2);
    const size_t widest = PICK(widths),
                 lines = is_mask ? 2 + random_below(6) : 6 + random_below(30);
    const size_t most_spellings = !is_mask ? 1 + one_in(3) : lines > 3 ? 12 : 400;
    for (pool->items = pool->lines = 0; pool->lines < lines; pool->lines++) {
        const size_t spellings = one_in(4) ? 1 : 1 + random_below(most_spellings),
                     first = is_mask ? random_below(20) : 2 * pool->lines;
        for (size_t i = first; i < first + spellings; i++, pool->items++) {
            snprintf(drawn.names[pool->items], NAME_BYTES, "%c%.*s%.0d", (int)('0' + i % 75),
                     (int)(i * i % widest), "vwxyz", (int)(i / 75));
            pool->item[pool->items] = (struct item){drawn.names[pool->items], pool->lines};
        }
    }
    if (is_mask && !one_in(3))
        drawn.take_min = drawn.take_max = 0;
    for (size_t d = 0; d < drawn.demands; d++)
        drawn.demand[d].unit = pool->item[random_below(pool->items)].text;
    draw_order();
}

/* The lines of such a job, but for its filters; and more if units may stand anywhere. */
static double ordered_lines(void) {
    const struct written *pool = drawn.word;
    double lines[MOST_TAKE + 1] = {1}, orders = 1;
    for (size_t line = 0; line < pool->lines; line++) {
        double spellings = 0;
        for (size_t i = 0; i < pool->items; i++)
            spellings += pool->item[i].line == line;
        for (size_t i = 1; i <= MOST_TAKE; i++) {
            const size_t take = drawn.repeat ? i : MOST_TAKE + 1 - i;
            lines[take] += spellings * lines[take - 1];
        }
        orders *= drawn.by_swaps ? (double)line + 1 : 1;
    }
    for (size_t d = 0; d < drawn.demands; d++)
        orders *= drawn.demand[d].place ? (double)last_take(pool) : 1;
    return orders * lines[last_take(pool)];
}

void draw_job(enum trial_size size) {
    static const double most_arrangements[] = {
        [TRIAL_SMALL] = 2e4, [TRIAL_WIDE] = 1e5, [TRIAL_VAST] = 1.4e6, [TRIAL_SPELLED] = 7e5};
    if (size == TRIAL_LONG || size == TRIAL_TIGHT) {
        (size == TRIAL_LONG ? draw_long_options : draw_tight_options)();
        return;
    }
    if (size == TRIAL_ORDERED) {
        do
            draw_ordered_options();
        while (ordered_lines() < 5e3 || ordered_lines() > 4e5);
        return;
    }
    do
        size == TRIAL_SPELLED ? draw_spelled_options() : draw_options(size);
    while (arrangements() > most_arrangements[size] ||
           (size == TRIAL_SPELLED && arrangements() < 2e4) ||
           (size == TRIAL_VAST && last_take(drawn.word) != 2));
}
