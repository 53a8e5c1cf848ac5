#include "text/enumerator.h"

#include "core/piece.h"
#include "core/shelf.h"
#include "text/row_text.h"
#include "text/text_output.h"

#include <assert.h>
#include <stdlib.h>

/* ---- A subtree is a place in a plain piece, which can move down and up, and be written as a
 * smaller piece. */

struct subtree {
    struct units rest;         /* what the path leaves */
    const uint8_t *unit_text;  /* borrowed: each kind's bytes once, in order */
    struct bytes join, ending; /* borrowed */
    unsigned depth;
    size_t prefix_bytes;
    uint16_t path[WORD_MAX_UNITS];  /* the kinds drawn so far */
    uint8_t prefix[LINE_MAX_BYTES]; /* their text, with joins */
};

static void subtree_of_piece(struct subtree *tree, const struct piece *piece) {
    const uint8_t *labels = piece_labels(piece);
    units_of_piece(&tree->rest, piece);
    tree->unit_text = labels + piece->prefix_bytes;
    tree->join = (struct bytes){labels + piece_join_label(piece), piece->join_bytes};
    tree->ending = (struct bytes){labels + piece_ending_label(piece), piece->ending_bytes};
    tree->depth = 0;
    tree->prefix_bytes = piece->prefix_bytes;
    memcpy(tree->prefix, labels, piece->prefix_bytes);
}

static struct bytes unit_of(const struct subtree *tree, unsigned kind) {
    return (struct bytes){tree->unit_text + tree->rest.start[kind], tree->rest.kind[kind].width};
}

static void subtree_enter(struct subtree *tree, unsigned kind) {
    tree->path[tree->depth++] = (uint16_t)kind;
    stock_draw(&tree->rest.stock, kind);
    uint8_t *end = put_bytes(tree->prefix + tree->prefix_bytes, unit_of(tree, kind));
    if (tree->rest.stock.take)
        end = put_bytes(end, tree->join);
    tree->prefix_bytes = (size_t)(end - tree->prefix);
}

static void subtree_leave(struct subtree *tree) {
    const unsigned kind = tree->path[--tree->depth];
    if (tree->rest.stock.take)
        tree->prefix_bytes -= tree->join.size;
    tree->prefix_bytes -= tree->rest.kind[kind].width;
    stock_put_back(&tree->rest.stock, kind);
}

static struct piece_text text_of(const struct subtree *tree) {
    return (struct piece_text){
        {tree->prefix, tree->prefix_bytes}, tree->join, tree->ending, tree->unit_text};
}

/* The size of the text, given the number of lines, which must be under COUNT_HUGE. */
static uint64_t subtree_text_bytes(struct subtree *tree, uint64_t lines) {
    const struct piece_text text = text_of(tree);
    return lines * piece_fixed_bytes(&text, tree->rest.stock.take) +
           stock_text_bytes(&tree->rest.stock, lines);
}

/* `piece` must have room for the shape and the labels that are left. */
static void subtree_to_piece(const struct subtree *tree, uint64_t lines, uint64_t text_bytes,
                             struct piece *piece) {
    const struct piece_text text = text_of(tree);
    piece_write(piece, &tree->rest.stock, &text, (struct extent){lines, text_bytes});
}

/* ---- The enumerator */

enum {
    TABLE_MAX_BYTES = 16 << 10, /* a table and its text together stay in the first-level cache */
    TABLES_BYTES = 2 << 20,     /* about a second-level cache */
};

/* Large, and not zeroed. */
struct enumerator {
    struct text_output output;
    struct row_writer row_writer;
    _Alignas(VECTOR_ALIGNMENT) uint8_t table_memory[TABLES_BYTES + VECTOR_SLACK];
    struct shelf tables; /* by shape */
    const struct instruction_set *instructions;
    struct row_walker *walker;
    struct error *error;                 /* of the call in hand */
    uint8_t indices[RELABEL_MAX_LABELS]; /* 0, 1, 2...: the labels that spell a table */
    uint32_t small_piece[RELABEL_MAX_LABELS * 2 + VECTOR_SLACK]; /* the subtree in hand */
    struct subtree tree;
};

struct enumerator *enumerator_new(const struct instruction_set *instructions,
                                  const struct stop *stop) {
    struct enumerator *enumerator = aligned_alloc(_Alignof(struct enumerator), sizeof *enumerator);
    if (!enumerator)
        return NULL;
    enumerator->tables = (struct shelf){enumerator->table_memory, .capacity = TABLES_BYTES};
    enumerator->instructions = instructions;
    tail_tables_init(&enumerator->row_writer.tail_tables, instructions->relabel);
    enumerator->output.uses_avx2 = instructions->uses_avx2;
    for (size_t i = 0; i < RELABEL_MAX_LABELS; i++)
        enumerator->indices[i] = (uint8_t)i;
    enumerator->walker = row_walker_new(stop);
    if (enumerator->walker)
        return enumerator;
    free(enumerator);
    return NULL;
}

void enumerator_free(struct enumerator *enumerator) {
    if (!enumerator)
        return;
    shelf_free(&enumerator->tables);
    shelf_free(&enumerator->row_writer.tail_tables.shelf);
    row_walker_free(enumerator->walker);
    free(enumerator);
}

/* A plain piece cannot fail. */
static bool write_by_rows(struct enumerator *enumerator, const struct piece *piece,
                          const uint8_t *labels) {
    struct text_output *output = &enumerator->output;
    if (piece->take || piece_is_span(piece))
        return row_walk(enumerator->walker, piece, labels,
                        row_writer_start(&enumerator->row_writer, output, piece),
                        enumerator->error);
    text_output_advance(output,
                        put_bytes(output->at.next, (struct bytes){labels, piece->label_count}));
    return true;
}

/* NULL if memory ran out. */
static const uint8_t *table_for(struct enumerator *enumerator, const struct piece *piece) {
    uint8_t *table = shelf_find(&enumerator->tables, piece_shape(piece));
    if (table)
        return table;
    table = shelf_make_room(&enumerator->tables, piece_shape(piece), piece->text_bytes);
    if (!table)
        return NULL;
    const struct text_position text = enumerator->output.at;
    enumerator->output.at = (struct text_position){.next = table};
    const bool is_written = write_by_rows(enumerator, piece, enumerator->indices);
    enumerator->output.at = text;
    if (!is_written)
        shelf_clear(&enumerator->tables);
    return is_written ? table : NULL;
}

static bool write_with_table(struct enumerator *enumerator, const struct piece *piece,
                             const uint8_t *table) {
    if (!table)
        return write_by_rows(enumerator, piece, piece_labels(piece));
    uint8_t *out = enumerator->output.at.next;
    enumerator->instructions->relabel(out, (struct bytes){table, piece->text_bytes},
                                      (struct bytes){piece_labels(piece), piece->label_count},
                                      text_output_hash(&enumerator->output));
    text_output_advance(&enumerator->output, out + piece->text_bytes);
    return true;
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

/* Whether the children are small, and all of one shape: the kinds are alike, and come once. */
static bool has_alike_children(const struct subtree *tree, uint64_t text_bytes) {
    const struct stock *rest = &tree->rest.stock;
    const uint16_t width = rest->kind[stock_next_kind(rest, 0)].width;
    for (unsigned k = 0; k < rest->kinds; k++)
        if (rest->kind[k].count > 1 || (rest->kind[k].count && rest->kind[k].width != width))
            return false;
    return rest->take > 1 && text_bytes <= (uint64_t)TABLE_MAX_BYTES * rest->units;
}

/* The labels of each child are those of the one before, with two units changing places: the one in
 * the prefix goes back to the stock, where the next one was. */
static void write_alike_children(struct enumerator *enumerator, uint64_t lines,
                                 uint64_t text_bytes) {
    struct subtree *tree = &enumerator->tree;
    struct piece *piece = (struct piece *)enumerator->small_piece;
    const unsigned children = tree->rest.stock.units;
    const size_t drawn_at = tree->prefix_bytes;
    subtree_enter(tree, stock_next_kind(&tree->rest.stock, 0));
    subtree_to_piece(tree, lines / children, text_bytes / children, piece);
    subtree_leave(tree);

    const uint8_t *table = table_for(enumerator, piece);
    const size_t width = piece_kinds(piece)->width;
    uint8_t *const labels = (uint8_t *)piece_labels(piece), *next = labels + piece->prefix_bytes;
    write_with_table(enumerator, piece, table);
    for (unsigned child = 1; child < children; child++) {
        for (uint8_t *drawn = labels + drawn_at; drawn < labels + drawn_at + width;
             drawn++, next++) {
            const uint8_t held = *drawn;
            *drawn = *next;
            *next = held;
        }
        write_with_table(enumerator, piece, table);
    }
}

/* The depth is bounded by the number of labels. NOLINTNEXTLINE(misc-no-recursion) */
static void write_subtree(struct enumerator *enumerator, uint64_t lines) {
    struct subtree *tree = &enumerator->tree;
    struct stock *rest = &tree->rest.stock;
    const uint64_t text_bytes = subtree_text_bytes(tree, lines);
    if (text_bytes <= TABLE_MAX_BYTES) {
        struct piece *piece = (struct piece *)enumerator->small_piece;
        subtree_to_piece(tree, lines, text_bytes, piece);
        write_with_table(enumerator, piece, table_for(enumerator, piece));
        return;
    }
    if (has_alike_children(tree, text_bytes)) {
        write_alike_children(enumerator, lines, text_bytes);
        return;
    }
    struct shares shares = shares_of(rest, lines);
    for (unsigned k = stock_next_kind(rest, 0);
         k < rest->kinds && !text_output_is_full(&enumerator->output);
         k = stock_next_kind(rest, k + 1)) {
        const uint64_t child_lines = share(&shares, k);
        subtree_enter(tree, k);
        write_subtree(enumerator, child_lines);
        subtree_leave(tree);
    }
}

/* A table pays if its lines are short or come in short rows, and if its shape comes again. That is
 * unlikely where many kinds differ in width. */
static bool suits_tables(const struct piece *piece) {
    enum { MOST_CHANGES_OF_WIDTH = 4, LONG_ROW = 6 };
    return piece_is_plain(piece) && most_labels_below(piece) <= RELABEL_MAX_LABELS &&
           (piece_changes_of_width(piece) <= MOST_CHANGES_OF_WIDTH ||
            piece->units - piece->take + 1 < LONG_ROW);
}

static bool write_piece(struct enumerator *enumerator, const struct piece *piece) {
    if (piece->take && piece->text_bytes <= TABLE_MAX_BYTES &&
        piece->label_count <= RELABEL_MAX_LABELS)
        return write_with_table(enumerator, piece, table_for(enumerator, piece));
    if (piece->form == RULED_PIECE) /* in the job's own tree, tails serve many pieces */
        return write_by_rows(enumerator, ruled_piece_span(piece), piece_labels(piece));
    if (!piece->take || !suits_tables(piece))
        return write_by_rows(enumerator, piece, piece_labels(piece));
    subtree_of_piece(&enumerator->tree, piece);
    write_subtree(enumerator, piece->lines);
    return true;
}

static bool write_chunk(struct enumerator *enumerator, const struct chunk *chunk,
                        struct text_position start, struct error *error) {
    enumerator->output.at = start;
    enumerator->error = error;
    for (const struct piece *piece = chunk_first(chunk);
         piece && !text_output_is_full(&enumerator->output); piece = chunk_after(chunk, piece))
        if (!write_piece(enumerator, piece))
            return false;
    return true;
}

bool enumerate_text(struct enumerator *enumerator, const struct chunk *chunk, uint8_t *out,
                    struct error *error) {
    const bool written = write_chunk(enumerator, chunk, (struct text_position){.next = out}, error);
    assert(!written || enumerator->output.at.next == out + chunk->text_bytes);
    return written;
}

bool enumerate_start(struct enumerator *enumerator, const struct chunk *chunk, uint8_t *out,
                     size_t size, struct error *error) {
    return write_chunk(enumerator, chunk, (struct text_position){out, .enough = out + size}, error);
}

bool enumerate_checksum(struct enumerator *enumerator, const struct chunk *chunk,
                        uint32_t *checksum, struct error *error) {
    struct text_output *output = &enumerator->output;
    uint8_t *slice = text_output_slice(output);
    output->hash = text_hash_start(slice);
    if (!write_chunk(enumerator, chunk, (struct text_position){slice, .is_hashing = true}, error))
        return false;
    text_output_rewind(output);
    *checksum = (uint32_t)text_hash_finish(output->hash, chunk->text_bytes);
    return true;
}
