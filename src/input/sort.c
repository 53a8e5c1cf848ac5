#include "input/sort.h"

#include <stdlib.h>

/* A counting sort, with a bit for each byte that is there, so that the others cost nothing. */
void sort_ascii(struct bytes text, bool keep_duplicates, struct word *word) {
    uint8_t count[128] = {0};
    uint64_t low = 0, high = 0;
    for (size_t i = 0; i < text.size; i++) {
        const unsigned byte = text.data[i];
        count[byte]++;
        low |= (uint64_t)(byte < 64) << byte % 64;
        high |= (uint64_t)(byte >= 64) << byte % 64;
    }

    unsigned kinds = 0;
    for (unsigned first = 0; first < 128; first += 64) {
        for (uint64_t bits = first ? high : low; bits;) {
            const unsigned byte = first + (unsigned)__builtin_ctzll(bits);
            word->kind[kinds] = (struct kind){keep_duplicates ? 1 : count[byte], 1};
            word->text[kinds++] = (uint8_t)byte;
            if (!keep_duplicates || !--count[byte])
                bits &= bits - 1;
        }
    }
    word->units = (unsigned)text.size;
    word->kinds = kinds;
}

void keep_phrase_order(const struct phrase *phrase, bool keep_duplicates, struct word *word) {
    word->units = phrase->units;
    word->kinds = 0;
    for (unsigned i = 0; i < phrase->units; i++) {
        const struct bytes unit = phrase->unit[i];
        uint8_t *text = word->text;
        unsigned k = 0;
        while (k < word->kinds &&
               (keep_duplicates || !bytes_equal(unit, (struct bytes){text, word->kind[k].width})))
            text += word->kind[k++].width;
        if (k == word->kinds) {
            word->kind[word->kinds++] = (struct kind){0, (uint16_t)unit.size};
            put_bytes(text, unit);
        }
        word->kind[k].count++;
    }
}

static int compare_units(const void *left, const void *right) {
    return bytes_compare(*(const struct bytes *)left, *(const struct bytes *)right);
}

void sort_phrase(struct phrase *phrase, bool keep_duplicates, struct word *word) {
    qsort(phrase->unit, phrase->units, sizeof *phrase->unit, compare_units);
    uint8_t *text = word->text;
    word->units = phrase->units;
    word->kinds = 0;
    for (unsigned i = 0; i < phrase->units; i++) {
        const struct bytes unit = phrase->unit[i];
        if (i && !keep_duplicates && bytes_equal(unit, phrase->unit[i - 1])) {
            word->kind[word->kinds - 1].count++;
        } else {
            word->kind[word->kinds++] = (struct kind){1, (uint16_t)unit.size};
            text = put_bytes(text, unit);
        }
    }
}
