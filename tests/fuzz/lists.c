/* The list reader. The first byte picks the rules, and the rest is the list. */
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

static void check_oddity(void *context, enum oddity oddity, struct origin origin) {
    INSIST(!context && oddity < ODDITIES && origin.list);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const struct stop stop;
    if (!size)
        return 0;
    const unsigned bits = data[0];
    const struct input_rules rules = {
        .bytes = bits & 1,
        .tokens = bits & 6,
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
    struct reader *reader =
        reader_new(&(struct reader_setup){&list, 1, &rules, &stop, .on_oddity = check_oddity});
    const struct word_source source = reader_source(reader);
    const struct word *word;
    struct error error = {0};
    enum pull pulled = PULL_END;
    for (int i = 0; i < 10000 && (pulled = source.pull(reader, &word, &error)) == PULL_ITEM; i++)
        check_word(word);
    INSIST((pulled == PULL_FAILED) == (error.message[0] != 0));
    reader_free(reader);
    list_destroy(&list);
    return 0;
}
