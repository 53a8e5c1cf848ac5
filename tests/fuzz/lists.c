/* The list reader. The first byte and the size pick the rules, and the rest is the list. */
#include "fuzz.h"
#include "input/reader.h"

static void check_word(const struct word *word) {
    size_t units = 0, bytes = 0, stored = 0;
    for (unsigned k = 0; k < word->kinds; k++) {
        INSIST(word->kind[k].count && word->kind[k].width);
        units += word->kind[k].count;
        bytes += (size_t)word->kind[k].count * word->kind[k].width;
        stored += word->kind[k].width;
    }
    INSIST(units && units == word->units && units <= WORD_MAX_UNITS && bytes <= WORD_MAX_BYTES);
    INSIST(!memchr(word->text, '\n', stored) && !memchr(word->text, 0, stored));
}

static void check_pool(struct pool_builder *builder) {
    static struct word word;
    struct pool pool = {0};
    INSIST(pool_finish(builder, &pool, &word, &(struct error){0}) && word.kinds <= word.units);
    for (unsigned s = 0; s < pool.spellings; s++) {
        const struct spelling spelling = pool.spelling[s];
        INSIST(spelling.kind < word.kinds && pool.kind[spelling.kind].count);
        INSIST(spelling.length && spelling.length <= spelling.width &&
               spelling.width <= WORD_MAX_BYTES);
        INSIST(!memchr(pool.text + spelling.start, '\n', spelling.width));
    }
    pool_free(&pool);
}

static void check_note(void *context, const char *note, int vital) {
    INSIST(!context && vital == !!vital && strncmp(note, "list", 4) == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const struct stop stop;
    if (!size)
        return 0;
    const unsigned bits = data[0];
    const struct input_rules rules = {
        .bytes = bits & 1,
        .tokens = bits & 6,
        .pool = size % 3 == 0,
        .pool_bytes = SIZE_MAX,
        .keep_order = size % 2,
        .separator = bytes_of(bits & 4 ? ", " : ""),
        .comments = bytes_of(bits % 3 ? "" : "#\nñ\n"),
        .verbatim = bits & 8,
        .encoding = bits & 16 ? "SHIFT_JIS" : NULL,
        .max_units = bits & 32 ? 9 : UINT64_MAX,
        .skip_anagrams = bits & 64,
        .skip_bad_lines = bits & 128,
    };
    struct list list;
    INSIST(list_init(&list, LIST_MEMORY, "list", (struct bytes){data + 1, size - 1}, -1));
    struct pool_builder *pool = rules.pool ? pool_builder_new(&rules) : NULL;
    struct oddity_log log = {.on_note = check_note};
    struct reader *reader =
        reader_new(&(struct reader_setup){&list, 1, &rules, pool, &stop, .oddities = &log});
    const struct word_source source = reader_source(reader);
    const struct word *word;
    struct error error = {0};
    enum pull pulled = PULL_END;
    for (int i = 0; i < 10000 && (pulled = source.pull(reader, &word, &error)) == PULL_ITEM; i++)
        check_word(word);
    INSIST((pulled == PULL_FAILED) == (error.message[0] != 0));
    if (pool && pulled == PULL_END)
        check_pool(pool);
    pool_builder_free(pool);
    reader_free(reader);
    list_destroy(&list);
    return 0;
}
