#include "cases.h"

#include "input/sort.h"

#include <stdlib.h>

void case_add(struct piece_case *test, char letter, size_t width, size_t copies) {
    char *unit = test->storage + test->stored;
    memset(unit, letter, width);
    unit[width] = '\0';
    test->stored += width + 1;
    while (copies--)
        test->units[test->count++] = unit;
    test->take = test->count;
}

void case_share_ends(struct piece_case *test, size_t front, size_t back) {
    for (char *unit = test->storage; unit < test->storage + test->stored;
         unit += strlen(unit) + 1) {
        const size_t width = strlen(unit), own = MIN(front, width - 1);
        for (size_t i = 0; i < own; i++)
            unit[i] = (char)('9' - i % 10);
        for (size_t i = 0; i < MIN(back, width - 1 - own); i++)
            unit[width - 1 - i] = (char)('#' + i % 10);
    }
}

static void case_clear(struct piece_case *test) {
    test->count = test->stored = test->prefix_bytes = test->suffix_bytes = test->changed.end = 0;
    test->join = "";
    test->keep_duplicates = false;
}

void case_of_pattern(struct piece_case *test, size_t letters, unsigned pattern) {
    case_clear(test);
    char letter = 'a';
    for (size_t i = 0; i < letters; i++) {
        case_add(test, letter, 1, 1);
        letter = (char)(letter + !(pattern >> i & 1));
    }
}

enum { MOST_AFFIX_BYTES = LINE_MAX_BYTES };

/* What a case's piece is made from. */
struct makings {
    struct word word;
    struct stock stock;
    struct piece_text text;
    uint8_t prefix[MOST_AFFIX_BYTES], suffix[MOST_AFFIX_BYTES];
};

/* The result lasts until the next call. */
static struct makings *makings_of(const struct piece_case *test) {
    static struct phrase phrase;
    static struct makings made;
    phrase.units = (unsigned)test->count;
    for (size_t i = 0; i < test->count; i++)
        phrase.unit[i] = bytes_of(test->units[i]);
    sort_phrase(&phrase, test->keep_duplicates, &made.word);
    for (size_t i = 0; i < test->prefix_bytes; i++)
        made.prefix[i] = (uint8_t)('0' + i % 43);
    for (size_t i = 0; i < test->suffix_bytes; i++)
        made.suffix[i] = (uint8_t)('~' - i % 29);
    made.suffix[test->suffix_bytes] = '\n';
    for (size_t i = test->changed.first; i < test->changed.end; i++)
        *(i < test->prefix_bytes ? &made.prefix[i] : &made.suffix[i - test->prefix_bytes]) = '\t';
    made.stock =
        (struct stock){made.word.kind, made.word.kinds, made.word.units, (unsigned)test->take};
    made.text = (struct piece_text){{made.prefix, test->prefix_bytes},
                                    bytes_of(test->join),
                                    {made.suffix, test->suffix_bytes + 1},
                                    made.word.text};
    return &made;
}

/* The lines must be under COUNT_HUGE. */
static struct extent extent_of(struct makings *made) {
    const size_t fixed_bytes = piece_fixed_bytes(&made->text, made->stock.take);
    const uint64_t lines = stock_lines(&made->stock);
    return (struct extent){lines, lines * fixed_bytes + stock_text_bytes(&made->stock, lines)};
}

static size_t random_width(size_t style) {
    static const size_t most[] = {1, 1, 3, 9, 90};
    return 1 + random_below(most[style]);
}

static void draw_case(struct piece_case *test) {
    static const char *const joins[] = {"",  "",    "",
                                        " ", "<->", "----------------------------------------"};
    static const size_t most_affix[] = {0, 3, 12, 80, 700};
    const size_t style = random_below(5), kinds = 1 + random_below(random_below(4) ? 8 : 40);
    const size_t common_width = random_below(2) ? random_width(style) : 0;
    const size_t most_copies = random_below(8) ? 1 + random_below(3) : 24;
    case_clear(test);
    for (size_t k = 0, bytes = 0; k < kinds; k++) {
        const size_t width = common_width ? common_width : random_width(style);
        const size_t copies = random_below(2) ? 1 : 1 + random_below(most_copies);
        bytes += width * copies;
        if (bytes <= WORD_MAX_BYTES)
            case_add(test, (char)('A' + k), width, copies);
    }
    if (random_below(4) == 0)
        case_share_ends(test, random_below(8), random_below(8));
    test->join = joins[random_below(LENGTH_OF(joins))];
    test->prefix_bytes = random_below(most_affix[random_below(LENGTH_OF(most_affix))] + 1);
    if (random_below(2))
        test->suffix_bytes = random_below(most_affix[random_below(LENGTH_OF(most_affix))] + 1);
    test->keep_duplicates = random_below(8) == 0;
    if (random_below(2))
        test->take = 1 + random_below(test->count);
}

static bool fits(struct makings *made, size_t most_bytes) {
    return stock_lines(&made->stock) <= most_bytes && extent_of(made).text_bytes <= most_bytes;
}

void case_at_random(struct piece_case *test, bool allow_ragged, size_t most_bytes) {
    for (;;) {
        draw_case(test);
        struct makings *made = makings_of(test);
        if (fits(made, most_bytes) && (allow_ragged || !stock_is_ragged(&made->stock)))
            return;
    }
}

static void draw_many_letters(struct piece_case *test) {
    const bool never_run_out = random_below(3) == 0;
    const size_t take = 3 + random_below(never_run_out ? 14 : 3);
    const size_t kinds = never_run_out ? 2 + random_below(60 / take) : 10 + random_below(70);
    const size_t most_copies = 1 + random_below(4), widest = 1 + random_below(4);
    case_clear(test);
    for (size_t k = 0; k < kinds; k++)
        case_add(test, (char)('!' + k), random_below(6) ? 1 : 1 + random_below(widest),
                 never_run_out ? take : 1 + random_below(most_copies));
    test->take = take;
    test->join = random_below(4) ? "" : "-";
    test->prefix_bytes = random_below(2) ? random_below(random_below(4) ? 4 : 30) : 0;
    test->suffix_bytes = random_below(2) ? random_below(4) : 0;
    test->keep_duplicates = random_below(8) == 0;
}

void case_of_many_letters(struct piece_case *test, size_t most_bytes) {
    do
        draw_many_letters(test);
    while (!fits(makings_of(test), most_bytes));
}

void case_describe(const struct piece_case *test) {
    printf("# prefix %zu, suffix %zu, take %zu, join '%s', keep duplicates %d:", test->prefix_bytes,
           test->suffix_bytes, test->take, test->join, test->keep_duplicates);
    for (size_t i = 0; i < test->count; i++)
        printf(" %c*%zu", *test->units[i], strlen(test->units[i]));
    putchar('\n');
}

static void add_expected(const struct piece_case *test, const struct piece_text *text,
                         struct text *expected) {
    struct text bare = {0};
    reference_permute((struct reference){test->join, test->keep_duplicates, 0}, test->units,
                      test->count, test->take, &bare);
    for (const char *line = bare.data, *end; line < bare.data + bare.size; line = end + 1) {
        end = rawmemchr(line, '\n');
        text_add(expected, text->prefix.data, text->prefix.size);
        text_add(expected, line, (size_t)(end - line));
        text_add(expected, text->ending.data, text->ending.size);
    }
    text_free(&bare);
}

struct chunk *case_append(struct chunk *chunk, const struct piece_case *test,
                          struct text *expected) {
    static uint32_t record[PIECE_MAX_BYTES / sizeof(uint32_t) + 1];
    struct piece *piece = (struct piece *)record;
    struct makings *made = makings_of(test);
    piece_write(piece, &made->stock, &made->text, extent_of(made));
    add_expected(test, &made->text, expected);

    const struct chunk before = chunk ? *chunk : (struct chunk){0};
    struct chunk *grown = realloc(chunk, chunk_memory(&before) + piece_stride(piece));
    REQUIRE(grown);
    *grown = before;
    memcpy((uint8_t *)grown->plan + before.plan_bytes, piece, piece_stride(piece));
    grown->plan_bytes += (uint32_t)piece_stride(piece);
    grown->pieces++;
    grown->lines += piece->lines;
    grown->text_bytes += piece->text_bytes;
    grown->ragged |= stock_is_ragged(&made->stock);
    grown->varies_affixes = true;
    return grown;
}
