#include "cuda/unit_table.h"

size_t piece_table_bytes(const struct piece *piece) {
    return piece->kinds * sizeof(struct table_unit) + piece_join_label(piece) - piece->prefix_bytes;
}

void write_piece_table(const struct piece *piece, uint8_t *out) {
    struct table_unit *unit = (struct table_unit *)out;
    const uint32_t text_start = piece->kinds * (uint32_t)sizeof *unit;
    uint32_t start = text_start;
    for (unsigned k = 0; k < piece->kinds; start += unit[k++].width)
        unit[k] = (struct table_unit){start, piece_kinds(piece)[k].width, 0};
    memcpy(out + text_start, piece_labels(piece) + piece->prefix_bytes, start - text_start);
}

struct line_form put_line_form(struct batch *batch, const struct piece *piece,
                               const uint8_t *labels) {
    const struct bytes prefix = {labels, piece->prefix_bytes};
    const struct bytes rest = {labels + piece_join_label(piece),
                               piece->label_count - piece_join_label(piece)};
    struct line_form form = {.prefix_bytes = piece->prefix_bytes,
                             .ending_bytes = piece->ending_bytes,
                             .line_bytes = piece->is_ragged ? 0 : piece_width(piece),
                             .join_bytes = piece->join_bytes,
                             .take = piece->take};
    put_bytes(put_bytes(batch_claim(batch, prefix.size + rest.size, &form.fixed), prefix), rest);
    return form;
}

static bool is_listed(struct node_units units, uint32_t spelling) {
    const struct node *node = units.node;
    return !units.only_in_stock || node->stock.kind[node->tree->spelling[spelling].kind].count;
}

struct node_units node_units(const struct node *node, bool only_in_stock) {
    const struct tree *tree = node->tree;
    struct node_units units = {node, only_in_stock, .text = {.data = tree->text}};
    for (uint32_t s = 0; s < tree->spellings; s++) {
        units.count += is_listed(units, s);
        units.text.size =
            MAX(units.text.size, (size_t)tree->spelling[s].start + tree->spelling[s].width);
    }
    return units;
}

/* Lists up to `most`, from spelling `*next` on, and returns their bytes. */
static size_t list_units(struct node_units units, uint32_t *next, struct table_unit *out,
                         size_t most) {
    const struct node *node = units.node;
    size_t count = 0;
    for (; *next < node->tree->spellings && count < most; ++*next) {
        const struct spelling spelling = node->tree->spelling[*next];
        if (is_listed(units, *next))
            out[count++] =
                (struct table_unit){units.count * (uint32_t)sizeof *out + spelling.start,
                                    spelling.width, node->stock.kind[spelling.kind].count};
    }
    return count * sizeof *out;
}

void write_node_table(struct node_units units, uint8_t *out) {
    put_bytes(out + list_units(units, &(uint32_t){0}, (struct table_unit *)out, units.count),
              units.text);
}

bool send_node_table(struct node_units units, struct batch *batch, uint64_t address,
                     struct error *error) {
    struct table_unit slice[WORD_MAX_UNITS];
    for (uint32_t next = 0; next < units.node->tree->spellings;) {
        const size_t size = list_units(units, &next, slice, LENGTH_OF(slice));
        if (!batch_write(batch, (struct bytes){(const uint8_t *)slice, size}, address, error))
            return false;
        address += size;
    }
    return batch_write(batch, units.text, address, error);
}
