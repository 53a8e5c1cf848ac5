#include "input/sort.h"

#include <stdlib.h>

/* An insertion sort that compares each byte with all those before it, and never stops early. That
 * is more steps, but leaves no branch to mispredict, which is what costs in a list of millions. */
void sort_bytes(struct bytes text, bool keep_duplicates, struct word *word) {
    unsigned sorted[SORT_BYTES_MAX];
    for (size_t i = 0; i < text.size; i++) {
        unsigned carried = text.data[i];
        for (size_t j = 0; j < i; j++) {
            const unsigned here = sorted[j];
            sorted[j] = MIN(here, carried);
            carried = MAX(here, carried);
        }
        sorted[i] = carried;
    }

    unsigned kinds = 0, count = 0;
    for (size_t i = 0; i < text.size; i++) {
        const bool is_new = i == 0 || keep_duplicates || sorted[i] != sorted[i - 1];
        kinds += is_new;
        count = is_new ? 1 : count + 1;
        word->kind[kinds - 1] = (struct kind){(uint16_t)count, 1};
        word->text[kinds - 1] = (uint8_t)sorted[i];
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
