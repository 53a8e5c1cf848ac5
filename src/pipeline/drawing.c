#include "pipeline/drawing.h"

#include "plan/ranks.h"

#include <assert.h>

/* With more than this, it is quicker to find each line than to make a table of each section. */
enum { MOST_SECTIONS_A_LINE = 16 };

static_assert((int)SHUFFLE_KEYS == SHUFFLE_ROUNDS, "the GPU gets every key");

static enum drawing_status add_sections(struct gpu_drawing *drawing, struct sections *sections,
                                        struct error *error) {
    enum drawing_status status = DRAWING_OK;
    enum pull pulled = PULL_END;
    while (!status && (pulled = sections_next(sections, error)) == PULL_ITEM) {
        struct big lines;
        section_lines(sections, &lines);
        struct node *root = section_root(sections);
        status =
            node_check(root, error) && stop_check(sections->stop, error)
                ? gpu_drawing_add_section(drawing, root, sections->words, big_clamp(&lines), error)
                : DRAWING_FAILED;
    }
    return pulled == PULL_FAILED ? DRAWING_FAILED : status;
}

static bool add_positions(struct gpu_drawing *drawing, const struct selection *selection,
                          const struct stop *stop, struct error *error) {
    for (size_t i = 0; selection->is_sampled && i < selection->sample.count; i++) {
        struct big position;
        selection_sampled(selection, i, &position);
        if (!stop_check(stop, error) ||
            !gpu_drawing_add_position(drawing, big_clamp(&position), error))
            return false;
    }
    return true;
}

const char *why_not_drawing(const struct selection *selection, const struct catalog *catalog) {
    if (!catalog_suits_gpu(catalog))
        return "the job has 2^64 lines or more, which the kernels cannot number";
    struct big lines;
    selection_lines(selection, &lines);
    return big_clamp(&lines) < catalog->sections / MOST_SECTIONS_A_LINE
               ? "too few lines are wanted to repay the GPU's tables"
               : NULL;
}

bool drawing_make(struct drawing *drawing, const struct selection *selection,
                  const struct catalog *catalog, struct gpu_stream *stream, const struct stop *stop,
                  struct error *error) {
    drawing->why_not = why_not_drawing(selection, catalog);
    if (drawing->why_not)
        return true;
    struct catalog_reader *reader = catalog_reader_new(catalog, stop);
    if (!reader)
        return fail_memory(error);
    const struct drawing_rules rules = {
        .sections = catalog->sections,
        .lines = big_clamp(&catalog->lines),
        .line_bytes = catalog->line_bytes,
        .widest_line = catalog->widest_line,
        .sampled_lines = selection->is_sampled ? selection->sample.count : 0,
        .key = selection->shuffle.key,
        .low_bits = (unsigned)selection->shuffle.low_bits,
        .high_bits = (unsigned)selection->shuffle.high_bits,
    };
    enum drawing_status status = gpu_drawing_new(&drawing->on_gpu, stream, &rules, error);
    if (!status)
        status = add_sections(drawing->on_gpu, reader->sections, error);
    catalog_reader_free(reader);
    if (status != DRAWING_TOO_LARGE)
        return !status && add_positions(drawing->on_gpu, selection, stop, error) &&
               gpu_drawing_finish(drawing->on_gpu, error);
    if (!gpu_wait(stream, error))
        return false;
    gpu_drawing_free(drawing->on_gpu);
    *drawing = (struct drawing){.why_not = "the job's tables would be too large for the GPU"};
    return true;
}
