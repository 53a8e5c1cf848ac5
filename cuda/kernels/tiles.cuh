/* Writes lines of any widths end to end, with a thread for each line and a block for each tile.
 *
 * Where a line goes depends on all those before it, so that takes two launches: the first adds up
 * the size of each tile, and the second writes. Lines of one width need only the second.
 *
 * `Lines` has `count`; `line_bytes`, as in a line_form; `tile_lines`; the block's `tile`;
 * `tile_sizes`, with room for all; and `at(index)`, which gives a `Line`. That has a `form`, and
 * `each_unit(visit)`, which calls `visit(bytes, width)` for each in turn. */
#ifndef CUDA_KERNELS_TILES_CUH
#define CUDA_KERNELS_TILES_CUH

#include "cuda/kernels/common.cuh"

/* Threads write their lines a byte at a time, which shared memory does far better than the card's.
 * The block then copies them out in vectors. */
constexpr uint32_t STAGE_BYTES = 32 << 10;

struct BlockSum {
    uint32_t before, total;
};

/* Every thread of the block must call this. No thread returns until all have called it. */
__device__ inline BlockSum sum_over_block(uint32_t value) {
    __shared__ uint32_t of_warp[BLOCK_THREADS / WARP_THREADS];
    const unsigned lane = threadIdx.x % WARP_THREADS, warp = threadIdx.x / WARP_THREADS;
    const uint32_t in_warp = sum_through_lane(value, lane, WARP_THREADS);
    if (lane == WARP_THREADS - 1)
        of_warp[warp] = in_warp;
    __syncthreads();
    BlockSum sum = {in_warp - value, 0};
    for (unsigned each = 0; each < BLOCK_THREADS / WARP_THREADS; each++) {
        sum.before += each < warp ? of_warp[each] : 0;
        sum.total += of_warp[each];
    }
    __syncthreads();
    return sum;
}

template <class Visit>
__device__ void visit_unit(uint64_t table, uint32_t number, Visit visit) {
    const table_unit unit = memory_at<const table_unit>(table)[number];
    visit(memory_at<const uint8_t>(table + unit.start), uint32_t{unit.width});
}

template <class Line>
__device__ uint32_t measure_line(const Line &line) {
    const line_form &form = line.form;
    if (form.line_bytes)
        return form.line_bytes;
    uint32_t bytes = form.prefix_bytes + (form.take - 1U) * form.join_bytes + form.ending_bytes;
    line.each_unit([&](const uint8_t *, uint32_t width) { bytes += width; });
    return bytes;
}

template <class Line>
__device__ void spell_line(const Line &line, uint8_t *out) {
    const auto put = [&](const uint8_t *bytes, uint32_t size) {
        for (uint32_t i = 0; i < size; i++)
            *out++ = __ldg(bytes + i);
    };
    const line_form &form = line.form;
    const uint8_t *prefix = memory_at<const uint8_t>(form.fixed),
                  *join = prefix + form.prefix_bytes;
    uint32_t join_bytes = 0;
    put(prefix, form.prefix_bytes);
    line.each_unit([&](const uint8_t *bytes, uint32_t width) {
        put(join, join_bytes);
        put(bytes, width);
        join_bytes = form.join_bytes;
    });
    put(join + form.join_bytes, form.ending_bytes);
}

/* `stage` is as far from a vector's boundary as `text` is. */
__device__ inline void copy_out(uint64_t text, const uint8_t *stage, uint32_t bytes) {
    const auto [head, tail, own_byte] = VectorSpan(text, bytes);
    if (own_byte < bytes)
        memory_at<uint8_t>(text)[own_byte] = stage[own_byte];
    for (uint32_t at = head + threadIdx.x * VECTOR_BYTES; at < tail;
         at += BLOCK_THREADS * VECTOR_BYTES)
        __stcs(memory_at<uint4>(text + at), *reinterpret_cast<const uint4 *>(stage + at));
}

template <class Lines>
__device__ void measure_tile(const Lines &lines) {
    if (lines.line_bytes)
        return;
    const uint32_t end = min((lines.tile + 1) * Lines::tile_lines, lines.count);
    uint32_t bytes = 0;
    for (uint32_t index = lines.tile * Lines::tile_lines + threadIdx.x; index < end;
         index += BLOCK_THREADS)
        bytes += measure_line(lines.at(index));
    bytes = sum_over_block(bytes).total;
    if (!threadIdx.x)
        lines.tile_sizes[lines.tile] = bytes;
}

template <class Lines>
__device__ uint32_t bytes_before_tile(const Lines &lines) {
    if (lines.line_bytes)
        return lines.tile * Lines::tile_lines * lines.line_bytes;
    uint32_t bytes = 0;
    for (uint32_t earlier = threadIdx.x; earlier < lines.tile; earlier += BLOCK_THREADS)
        bytes += lines.tile_sizes[earlier];
    return sum_over_block(bytes).total;
}

/* `text` is that of all the lines, which is under 4 GiB. Returns the end of this tile's. */
template <class Lines>
__device__ uint64_t spell_tile(const Lines &lines, uint64_t text) {
    __shared__ uint4 stage_vectors[STAGE_BYTES / VECTOR_BYTES + 1];
    const uint32_t end = min((lines.tile + 1) * Lines::tile_lines, lines.count);
    text += bytes_before_tile(lines);
    for (uint32_t first = lines.tile * Lines::tile_lines; first < end; first += BLOCK_THREADS) {
        const bool has_line = first + threadIdx.x < end;
        const auto line = lines.at(has_line ? first + threadIdx.x : first);
        const BlockSum bytes = sum_over_block(has_line ? measure_line(line) : 0);
        const bool is_staged = bytes.total <= STAGE_BYTES;
        uint8_t *stage = reinterpret_cast<uint8_t *>(stage_vectors) + text % VECTOR_BYTES;
        if (has_line)
            spell_line(line, (is_staged ? stage : memory_at<uint8_t>(text)) + bytes.before);
        if (is_staged) {
            __syncthreads();
            copy_out(text, stage, bytes.total);
        }
        text += bytes.total;
    }
    return text;
}

#endif
