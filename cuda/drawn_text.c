/* Launches the kernels that find and spell the lines of a shuffle or a sample. */
#include "cuda/drawing.h"
#include "cuda/stream.h"

enum {
    /* A block adds up the sizes of all earlier tiles, so a launch must not have too many. */
    LAUNCH_MOST_LINES = 4096 * DRAWN_TILE_LINES,
    LAUNCH_MOST_BYTES = 1 << 30,
};

static bool launch_drawn(struct gpu_stream *stream, struct draw_params *params,
                         struct error *error) {
    struct batch *batch = &stream->batch;
    struct grid grid = {MEASURE_DRAWN, DIVIDE_UP(params->lines, DRAWN_TILE_LINES), BLOCK_THREADS,
                        1};
    const bool is_measured = params->line_bytes || device_launch(batch->gpu, batch->stream, grid,
                                                                 &params->first_block, error);
    grid.kernel = SPELL_DRAWN;
    const bool is_launched =
        is_measured && device_launch(batch->gpu, batch->stream, grid, &params->first_block, error);
    uint64_t *size = &stream->size_on_host;
    *size = params->lines * params->line_bytes;
    return batch_mark(batch, error) && is_launched &&
           (params->line_bytes ||
            stream_fetch(stream, size, params->text_bytes, sizeof *size, error));
}

bool gpu_write_drawn(struct gpu_stream *stream, const struct gpu_drawing *drawing, uint64_t first,
                     uint64_t lines, uint64_t address, size_t *size, struct error *error) {
    const struct drawn_tables *tables = gpu_drawing_tables(drawing);
    const uint64_t most_lines =
        MIN(LAUNCH_MOST_BYTES / tables->widest_line, (size_t)LAUNCH_MOST_LINES);
    struct draw_params params = tables->params;
    params.tile_sizes = stream->batch.tile_sizes;
    params.text_bytes = stream->size_on_device;
    *size = 0;
    for (uint64_t done = 0; done < lines; done += params.lines) {
        params.first_line = first + done;
        params.lines = MIN(lines - done, most_lines);
        params.text = address + *size;
        if (!stop_check(stream->stop, error) || !launch_drawn(stream, &params, error))
            return false;
        *size += stream->size_on_host;
    }
    return true;
}
