#include "cpu/enumerator.h"

#include "core/table.h"
#include "cpu/stepper.h"
#include "cpu/subtree.h"
#include "cpu/walker.h"

#include <assert.h>
#include <stdlib.h>

enum {
    TABLE_MAX_BYTES = 12 << 10, /* a table and its text together stay in the first-level cache */
    TABLES_BYTES = 2 << 20,
};

struct enumerator {
    relabel_fn *relabel;
    const struct stop *stop;
    struct piece_reader *reader; /* made for the first ruled piece */
    struct table table_ends;     /* by shape: where its table ends in `tables` */
    size_t tables_used;

    /* Large, and not zeroed. */
    uint8_t indices[RELABEL_MAX_LABELS]; /* 0, 1, 2...: the labels that spell a table */
    uint32_t small_piece[RELABEL_MAX_LABELS * 2 + VECTOR_SLACK]; /* the subtree in hand */
    struct text_output output;
    uint8_t tables[TABLES_BYTES + VECTOR_SLACK];
    struct subtree tree;
    struct stepper stepper;
};

struct enumerator *enumerator_new(const struct instruction_set *instructions,
                                  const struct stop *stop) {
    struct enumerator *enumerator = malloc(sizeof *enumerator);
    if (!enumerator)
        return NULL;
    memset(enumerator, 0, offsetof(struct enumerator, indices));
    enumerator->relabel = instructions->relabel;
    enumerator->stop = stop;
    for (size_t i = 0; i < RELABEL_MAX_LABELS; i++)
        enumerator->indices[i] = (uint8_t)i;
    return enumerator;
}

void enumerator_free(struct enumerator *enumerator) {
    if (!enumerator)
        return;
    table_free(&enumerator->table_ends);
    piece_reader_free(enumerator->reader);
    free(enumerator);
}

static void write_by_stepping(struct enumerator *enumerator, const struct piece *piece) {
    struct stepper *stepper = &enumerator->stepper;
    stepper_start(stepper, piece, piece_labels(piece));
    do
        text_output_advance(&enumerator->output, put_bytes(enumerator->output.next, stepper->line));
    while (stepper_next(stepper));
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
    uint8_t *out = enumerator->output.next;
    enumerator->relabel(out, table, piece->text_bytes, piece_labels(piece), piece->label_count);
    text_output_advance(&enumerator->output, out + piece->text_bytes);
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

static void write_plain_piece(struct enumerator *enumerator, const struct piece *piece) {
    if (piece->text_bytes <= TABLE_MAX_BYTES && piece->label_count <= RELABEL_MAX_LABELS) {
        write_small_piece(enumerator, piece);
    } else if (most_labels_below(piece) <= RELABEL_MAX_LABELS) {
        subtree_of_piece(&enumerator->tree, piece);
        write_subtree(enumerator, piece->lines);
    } else {
        write_by_stepping(enumerator, piece);
    }
}

static bool write_ruled_piece(struct enumerator *enumerator, const struct piece *piece,
                              struct error *error) {
    if (!enumerator->reader)
        enumerator->reader = piece_reader_new(enumerator->stop);
    if (!enumerator->reader)
        return fail_memory(error);
    struct span span;
    struct node *node = piece_reader_open(enumerator->reader, piece, &span, error);
    if (!node)
        return false;
    walk_span(node, span, &enumerator->output);
    return node_check(node, error);
}

static bool write_chunk(struct enumerator *enumerator, const struct chunk *chunk,
                        struct error *error) {
    for (const struct piece *piece = chunk_first(chunk); piece; piece = chunk_after(chunk, piece)) {
        if (!piece->is_ruled)
            write_plain_piece(enumerator, piece);
        else if (!write_ruled_piece(enumerator, piece, error))
            return false;
    }
    return true;
}

bool enumerate_text(struct enumerator *enumerator, const struct chunk *chunk, uint8_t *out,
                    struct error *error) {
    enumerator->output.is_hashing = false;
    enumerator->output.next = out;
    const bool written = write_chunk(enumerator, chunk, error);
    assert(!written || enumerator->output.next == out + chunk->text_bytes);
    return written;
}

bool enumerate_checksum(struct enumerator *enumerator, const struct chunk *chunk,
                        uint32_t *checksum, struct error *error) {
    struct text_output *output = &enumerator->output;
    output->is_hashing = true;
    output->next = output->slice;
    XXH64_reset(&output->hash, 0);
    if (!write_chunk(enumerator, chunk, error))
        return false;
    text_output_hash(output);
    *checksum = (uint32_t)XXH64_digest(&output->hash);
    return true;
}
