#include "cpu/enumerator.h"

#include "core/hash.h"
#include "core/subtree.h"
#include "core/table.h"
#include "cpu/stepper.h"

#include <stdlib.h>

enum {
    TABLE_MAX_BYTES = 12 << 10, /* a table and its text together stay in the first-level cache */
    TABLES_BYTES = 2 << 20,
    SLICE_BYTES = 2 << 10, /* the least text that is worth a call to the hash */
};

struct enumerator {
    relabel_fn *relabel;
    uint8_t *out;
    bool hashing; /* if so, `out` points into `slice` */
    XXH64_state_t hash;
    struct table table_ends; /* by shape: where its table ends in `tables` */
    size_t tables_used;

    /* Large, and not zeroed. */
    uint8_t indices[RELABEL_MAX_LABELS]; /* 0, 1, 2...: the labels that spell a table */
    uint32_t small_piece[RELABEL_MAX_LABELS * 2 + VECTOR_SLACK]; /* the subtree in hand */
    uint8_t slice[SLICE_BYTES + LINE_MAX_BYTES + VECTOR_SLACK];
    uint8_t tables[TABLES_BYTES + VECTOR_SLACK];
    struct subtree tree;
    struct stepper stepper;
};

struct enumerator *enumerator_new(const struct instruction_set *instructions) {
    struct enumerator *enumerator = malloc(sizeof *enumerator);
    if (!enumerator)
        return NULL;
    memset(enumerator, 0, offsetof(struct enumerator, indices));
    enumerator->relabel = instructions->relabel;
    for (size_t i = 0; i < RELABEL_MAX_LABELS; i++)
        enumerator->indices[i] = (uint8_t)i;
    return enumerator;
}

void enumerator_free(struct enumerator *enumerator) {
    if (enumerator)
        table_free(&enumerator->table_ends);
    free(enumerator);
}

static void hash_slice(struct enumerator *enumerator) {
    XXH64_update(&enumerator->hash, enumerator->slice,
                 (size_t)(enumerator->out - enumerator->slice));
    enumerator->out = enumerator->slice;
}

static void wrote(struct enumerator *enumerator, size_t size) {
    enumerator->out += size;
    if (enumerator->hashing && enumerator->out >= enumerator->slice + SLICE_BYTES)
        hash_slice(enumerator);
}

static void write_by_stepping(struct enumerator *enumerator, const struct piece *piece) {
    struct stepper *stepper = &enumerator->stepper;
    stepper_start(stepper, piece, piece_labels(piece));
    do {
        put_bytes(enumerator->out, stepper->line);
        wrote(enumerator, stepper->line.size);
    } while (stepper_next(stepper));
}

/* NULL if memory ran out. */
static const uint8_t *table_for(struct enumerator *enumerator, const struct piece *piece) {
    if (enumerator->tables_used + table_bytes(&enumerator->table_ends) >
        TABLES_BYTES - TABLE_MAX_BYTES) {
        table_clear(&enumerator->table_ends);
        enumerator->tables_used = 0;
    }
    uint64_t *end = table_at(&enumerator->table_ends, piece_shape(piece));
    if (!end)
        return NULL;
    if (!*end) {
        uint8_t *out = enumerator->tables + ROUND_UP(enumerator->tables_used, 64);
        stepper_start(&enumerator->stepper, piece, enumerator->indices);
        do
            out = put_bytes(out, enumerator->stepper.line);
        while (stepper_next(&enumerator->stepper));
        *end = enumerator->tables_used = (size_t)(out - enumerator->tables);
    }
    return enumerator->tables + *end - piece->text_bytes;
}

static void write_small_piece(struct enumerator *enumerator, const struct piece *piece) {
    const uint8_t *table = table_for(enumerator, piece);
    if (!table) {
        write_by_stepping(enumerator, piece);
        return;
    }
    enumerator->relabel(enumerator->out, table, piece->text_bytes, piece_labels(piece),
                        piece->label_count);
    wrote(enumerator, piece->text_bytes);
}

/* The depth is bounded by the number of labels. NOLINTNEXTLINE(misc-no-recursion) */
static void write_subtree(struct enumerator *enumerator, uint64_t lines) {
    struct subtree *tree = &enumerator->tree;
    struct stock *rest = &tree->rest.stock;
    const uint64_t text_bytes = subtree_text_bytes(tree, lines);
    if (text_bytes <= TABLE_MAX_BYTES) {
        struct piece *piece = (struct piece *)enumerator->small_piece;
        subtree_to_piece(tree, lines, text_bytes, piece);
        write_small_piece(enumerator, piece);
        return;
    }
    struct shares shares = shares_of(rest, lines);
    for (unsigned k = stock_next_kind(rest, 0); k < rest->kinds; k = stock_next_kind(rest, k + 1)) {
        const uint64_t child_lines = share(&shares, k);
        subtree_enter(tree, k);
        write_subtree(enumerator, child_lines);
        subtree_leave(tree);
    }
}

/* Going down adds joins to the prefix, and further copies of repeated units. */
static size_t most_labels_below(const struct piece *piece) {
    size_t labels = piece->label_count + (size_t)piece->take * piece->join_bytes;
    for (unsigned k = 0; k < piece->kinds; k++) {
        const struct kind kind = piece_kinds(piece)[k];
        labels += (size_t)MIN(kind.count - 1, piece->take) * kind.width;
    }
    return labels;
}

static void write_chunk(struct enumerator *enumerator, const struct chunk *chunk) {
    for (const struct piece *piece = chunk_first(chunk); piece; piece = chunk_after(chunk, piece)) {
        if (piece->text_bytes <= TABLE_MAX_BYTES && piece->label_count <= RELABEL_MAX_LABELS) {
            write_small_piece(enumerator, piece);
        } else if (most_labels_below(piece) <= RELABEL_MAX_LABELS) {
            subtree_of_piece(&enumerator->tree, piece);
            write_subtree(enumerator, piece->lines);
        } else {
            write_by_stepping(enumerator, piece);
        }
    }
}

void enumerate_text(struct enumerator *enumerator, const struct chunk *chunk, uint8_t *out) {
    enumerator->hashing = false;
    enumerator->out = out;
    write_chunk(enumerator, chunk);
}

uint32_t enumerate_checksum(struct enumerator *enumerator, const struct chunk *chunk) {
    enumerator->hashing = true;
    enumerator->out = enumerator->slice;
    XXH64_reset(&enumerator->hash, 0);
    write_chunk(enumerator, chunk);
    hash_slice(enumerator);
    return (uint32_t)XXH64_digest(&enumerator->hash);
}
