#include "text/enumerator.h"

#include "core/piece.h"
#include "core/table.h"
#include "text/row_text.h"
#include "text/tails.h"
#include "text/text_output.h"

#include <assert.h>
#include <stdlib.h>

/* ---- A shelf keeps small texts by key, to be used again. When it is full, it starts afresh. */

/* Set `memory` and `capacity`, and leave the rest as zeros. */
struct shelf {
    uint8_t *memory; /* borrowed: aligned for vectors, with VECTOR_SLACK after `capacity` bytes */
    size_t capacity; /* for the texts and their keys together */
    size_t used;
    struct table starts; /* by key: where its text starts, plus 1 */
};

/* NULL if there is no such text. It lasts until the shelf is cleared, or room is made. */
static uint8_t *shelf_find(const struct shelf *shelf, struct bytes key) {
    const uint64_t start = table_get(&shelf->starts, key);
    return start ? shelf->memory + start - 1 : NULL;
}

static void shelf_clear(struct shelf *shelf) {
    table_clear(&shelf->starts);
    shelf->used = 0;
}

/* Where to write the `size` bytes for a new key, with VECTOR_SLACK after them; NULL if memory ran
 * out. */
static uint8_t *shelf_make_room(struct shelf *shelf, struct bytes key, size_t size) {
    assert(size <= shelf->capacity);
    if (shelf->used + table_bytes(&shelf->starts) + size > shelf->capacity)
        shelf_clear(shelf);
    uint64_t *start = table_at(&shelf->starts, key);
    if (!start)
        return NULL;
    uint8_t *text = shelf->memory + shelf->used;
    *start = shelf->used + 1;
    shelf->used += ROUND_UP(size, VECTOR_ALIGNMENT);
    return text;
}

static void shelf_free(struct shelf *shelf) {
    table_free(&shelf->starts);
}

/* ---- A subtree is a place in a plain piece, which can move down and up, and be written as a
 * smaller piece. */

struct subtree {
    struct units rest;         /* what the path leaves */
    const uint8_t *unit_text;  /* borrowed: each kind's bytes once, in order */
    struct bytes join, suffix; /* borrowed */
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
    tree->suffix = (struct bytes){labels + piece_suffix_label(piece), piece->suffix_bytes};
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
        {tree->prefix, tree->prefix_bytes}, tree->join, tree->suffix, tree->unit_text};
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

/* The same with no prefix. `text_bytes` still counts it. */
static void subtree_to_tails(const struct subtree *tree, uint64_t lines, uint64_t text_bytes,
                             struct piece *piece) {
    struct piece_text text = text_of(tree);
    text.prefix.size = 0;
    piece_write(piece, &tree->rest.stock, &text,
                (struct extent){lines, text_bytes - lines * tree->prefix_bytes});
}

/* ---- The enumerator */

enum {
    TABLE_MAX_BYTES = 16 << 10, /* a table and its text together stay in the first-level cache */
    TAILS_BYTES = 320 << 10,    /* holds all those of a piece of eight ordinary words */
    TABLES_BYTES = (2 << 20) - TAILS_BYTES, /* the two shelves fill a second-level cache */
};

/* Large, and not zeroed. */
struct enumerator {
    struct text_output output;
    _Alignas(VECTOR_ALIGNMENT) uint8_t table_memory[TABLES_BYTES + VECTOR_SLACK];
    _Alignas(VECTOR_ALIGNMENT) uint8_t tail_memory[TAILS_BYTES + VECTOR_SLACK];
    struct shelf tables; /* by shape */
    struct shelf tails;  /* of the piece in hand, by the stock that is left */
    const struct instruction_set *instructions;
    struct row_walker *walker;
    struct row_writer row_writer;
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
    enumerator->tails = (struct shelf){enumerator->tail_memory, .capacity = TAILS_BYTES};
    enumerator->instructions = instructions;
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
    shelf_free(&enumerator->tails);
    row_walker_free(enumerator->walker);
    free(enumerator);
}

/* Only a ruled piece can fail. */
static bool write_by_rows(struct enumerator *enumerator, const struct piece *piece,
                          const uint8_t *labels) {
    struct text_output *output = &enumerator->output;
    if (piece->take || piece_is_ruled(piece))
        return row_walk(enumerator->walker, piece, labels,
                        row_writer_start(&enumerator->row_writer, output, piece),
                        enumerator->error);
    text_output_advance(output,
                        put_bytes(output->at.next, (struct bytes){labels, piece->label_count}));
    return true;
}

/* NULL if memory ran out. A table with no prefix may serve as tails, so it is followed by room for
 * their sizes, with a `largest` of 0 until they are measured. */
static uint8_t *table_for(struct enumerator *enumerator, const struct piece *piece) {
    uint8_t *table = shelf_find(&enumerator->tables, piece_shape(piece));
    if (table)
        return table;
    const size_t sizes_bytes = piece->prefix_bytes ? 0 : tail_sizes_bytes(piece->lines);
    table =
        shelf_make_room(&enumerator->tables, piece_shape(piece), piece->text_bytes + sizes_bytes);
    if (!table)
        return NULL;
    const struct text_position text = enumerator->output.at;
    enumerator->output.at = (struct text_position){.next = table};
    write_by_rows(enumerator, piece, enumerator->indices);
    enumerator->output.at = text;
    if (sizes_bytes)
        ((struct tail_sizes *)(table + piece->text_bytes))->largest = 0;
    return table;
}

static void write_with_table(struct enumerator *enumerator, const struct piece *piece,
                             const uint8_t *table) {
    if (!table) {
        write_by_rows(enumerator, piece, piece_labels(piece));
        return;
    }
    uint8_t *out = enumerator->output.at.next;
    enumerator->instructions->relabel(out, (struct bytes){table, piece->text_bytes},
                                      (struct bytes){piece_labels(piece), piece->label_count},
                                      text_output_hash(&enumerator->output));
    text_output_advance(&enumerator->output, out + piece->text_bytes);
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

/* The subtree's tails, and then their sizes. NULL if they do not fit or would not pay. */
static const uint8_t *make_tails(struct enumerator *enumerator, struct bytes key, uint64_t lines,
                                 uint64_t text_bytes) {
    enum {
        LEAST_LABELS = 49
    }; /* with fewer, the byte shuffle saves fewer steps than the copy adds */
    const struct subtree *tree = &enumerator->tree;
    struct piece *piece = (struct piece *)enumerator->small_piece;
    subtree_to_tails(tree, lines, text_bytes, piece);
    const size_t tail_bound = most_labels_below(piece); /* no line has more bytes than that */
    if (tree->prefix_bytes + piece->label_count < LEAST_LABELS || tail_bound > TAIL_MAX_BYTES)
        return NULL;
    /* Tails near the root will not be used again, so they go at the shelf's start, which is in the
     * cache. */
    if (tree->depth < 2)
        shelf_clear(&enumerator->tails);
    uint8_t *table = table_for(enumerator, piece);
    const size_t size = piece->text_bytes, sizes_bytes = tail_sizes_bytes(lines);
    uint8_t *tails = table ? shelf_make_room(&enumerator->tails, key, size + sizes_bytes) : NULL;
    if (!tails)
        return NULL;
    struct tail_sizes *sizes = (struct tail_sizes *)(table + size);
    if (!sizes->largest)
        tails_measure((struct bytes){table, size}, (uint8_t)(piece->label_count - 1), sizes);
    enumerator->instructions->relabel(tails, (struct bytes){table, size},
                                      (struct bytes){piece_labels(piece), piece->label_count},
                                      NULL);
    memcpy(tails + size, sizes, sizes_bytes);
    return tails;
}

/* False, with nothing written, if tails do not fit or would not pay. They pay only while hashing,
 * which overlaps their stores. Paths with the same units in any order have the same tails. */
static bool write_as_tails(struct enumerator *enumerator, uint64_t lines, uint64_t text_bytes) {
    enum { LEAST_PREFIX_BYTES = 24 };
    const struct subtree *tree = &enumerator->tree;
    const struct bytes prefix = {tree->prefix, tree->prefix_bytes};
    if (!enumerator->instructions->is_slowed_by_labels || !enumerator->output.at.is_hashing ||
        prefix.size < LEAST_PREFIX_BYTES || prefix.size > TAILS_MAX_PREFIX_BYTES)
        return false;
    const struct stock *rest = &tree->rest.stock;
    const struct bytes key = {(const uint8_t *)rest->kind, rest->kinds * sizeof *rest->kind};
    const uint8_t *tails = shelf_find(&enumerator->tails, key);
    if (!tails)
        tails = make_tails(enumerator, key, lines, text_bytes);
    if (!tails)
        return false;
    const size_t size = text_bytes - lines * prefix.size;
    tails_write(&enumerator->output, prefix, (struct bytes){tails, size},
                (const struct tail_sizes *)(tails + size));
    return true;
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
        if (write_as_tails(enumerator, lines, text_bytes))
            return;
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
    if (piece_is_ruled(piece) || piece->has_lengths || !piece->take)
        return write_by_rows(enumerator, piece, piece_labels(piece));
    if (piece->text_bytes <= TABLE_MAX_BYTES && piece->label_count <= RELABEL_MAX_LABELS) {
        write_with_table(enumerator, piece, table_for(enumerator, piece));
    } else if (suits_tables(piece)) {
        subtree_of_piece(&enumerator->tree, piece);
        shelf_clear(&enumerator->tails);
        write_subtree(enumerator, piece->lines);
    } else {
        return write_by_rows(enumerator, piece, piece_labels(piece));
    }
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
