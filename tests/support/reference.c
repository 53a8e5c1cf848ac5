#include "reference.h"

#include <stdlib.h>
#include <string.h>

enum { BLOCK_BYTES = 1 << 20 };

void text_flush(struct text *text) {
    if (fwrite(text->data, 1, text->size, text->file) != text->size)
        exit(1);
    text->size = 0;
}

static inline char *text_extend(struct text *text, size_t size) {
    if (text->file && text->size >= BLOCK_BYTES)
        text_flush(text);
    if (text->size + size >= text->capacity) {
        text->capacity = 2 * (text->size + size) + 64;
        char *data = realloc(text->data, text->capacity);
        if (!data)
            abort();
        text->data = data;
    }
    text->size += size;
    return text->data + text->size - size;
}

void text_add(struct text *text, const void *data, size_t size) {
    char *out = text_extend(text, size);
    if (size)
        memcpy(out, data, size);
    out[size] = '\0';
}

void text_free(struct text *text) {
    free(text->data);
    *text = (struct text){0};
}

struct state {
    struct reference rules;
    struct text *out;
    size_t count, take, lines, join_size;
    const char *unit[REFERENCE_MAX_UNITS]; /* sorted */
    size_t size[REFERENCE_MAX_UNITS];
    size_t first_equal[REFERENCE_MAX_UNITS];
    size_t line[REFERENCE_MAX_UNITS];
    bool used[REFERENCE_MAX_UNITS];
};

static bool wants_more(const struct state *state) {
    return !state->rules.most_lines || state->lines < state->rules.most_lines;
}

static void write_line(struct state *state) {
    size_t size = (state->take - 1) * state->join_size + 1;
    for (size_t i = 0; i < state->take; i++)
        size += state->size[state->line[i]];
    char *out = text_extend(state->out, size);
    for (size_t i = 0; i < state->take; i++) {
        for (const char *from = i ? state->rules.join : ""; *from;)
            *out++ = *from++;
        for (const char *from = state->unit[state->line[i]]; *from;)
            *out++ = *from++;
    }
    *out = '\n';
    state->lines++;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static void place_from(struct state *state, size_t position) {
    if (position == state->take) {
        write_line(state);
        return;
    }
    for (size_t i = 0; i < state->count && wants_more(state); i++) {
        /* Of equal units, only the first that is free is tried. */
        if (state->used[i] || (state->first_equal[i] != i && !state->used[i - 1]))
            continue;
        state->used[i] = true;
        state->line[position] = i;
        place_from(state, position + 1);
        state->used[i] = false;
    }
}

#define DEFINE_NEXT_PERMUTATION(name, Item)                                                        \
    static bool name(Item items[], size_t count) {                                                 \
        size_t i = count - 1, j = count - 1;                                                       \
        while (i > 0 && items[i - 1] >= items[i])                                                  \
            i--;                                                                                   \
        if (i == 0)                                                                                \
            return false;                                                                          \
        while (items[j] <= items[i - 1])                                                           \
            j--;                                                                                   \
        Item held = items[i - 1];                                                                  \
        items[i - 1] = items[j], items[j] = held;                                                  \
        for (j = count - 1; i < j; i++, j--)                                                       \
            held = items[i], items[i] = items[j], items[j] = held;                                 \
        return true;                                                                               \
    }

DEFINE_NEXT_PERMUTATION(next_of_indices, size_t)
DEFINE_NEXT_PERMUTATION(next_of_bytes, unsigned char)

/* The loop that everyone writes, so that the benchmark has a fair baseline. */
static void permute_bytes(struct state *state) {
    unsigned char line[REFERENCE_MAX_UNITS + 1];
    const size_t count = state->count;
    for (size_t i = 0; i < count; i++)
        line[i] = (unsigned char)*state->unit[i];
    line[count] = '\n';
    do {
        /* Not memcpy(): on some processors its wide load waits long for the bytes just swapped. */
        unsigned char *out = (unsigned char *)text_extend(state->out, count + 1);
        for (const unsigned char *from = line; (*out++ = *from++) != '\n';)
            continue;
        state->lines++;
    } while (wants_more(state) && next_of_bytes(line, count));
}

static void sort_units(struct state *state, const char *const *units) {
    for (size_t i = 0; i < state->count; i++) {
        size_t at = i;
        for (; at > 0 && strcmp(state->unit[at - 1], units[i]) > 0; at--)
            state->unit[at] = state->unit[at - 1];
        state->unit[at] = units[i];
    }
}

void reference_permute(struct reference rules, const char *const *units, size_t count, size_t take,
                       struct text *out) {
    if (take == 0 || take > count)
        return;
    struct state state;
    memset(&state, 0, offsetof(struct state, unit));
    state.rules = rules;
    state.out = out;
    state.count = count;
    state.take = take;
    state.join_size = strlen(rules.join);
    sort_units(&state, units);

    bool all_bytes = !state.join_size && !rules.keep_duplicates;
    for (size_t i = 0; i < count; i++) {
        const bool repeats =
            i && !rules.keep_duplicates && strcmp(state.unit[i], state.unit[i - 1]) == 0;
        state.line[i] = state.first_equal[i] = repeats ? state.first_equal[i - 1] : i;
        state.size[i] = strlen(state.unit[i]);
        state.used[i] = false;
        all_bytes = all_bytes && state.size[i] == 1;
    }
    if (take < count) {
        place_from(&state, 0);
    } else if (all_bytes) {
        permute_bytes(&state);
    } else {
        do
            write_line(&state);
        while (wants_more(&state) && next_of_indices(state.line, count));
    }
}
