/* From a rank in a section to the line's units, on one thread. */
#ifndef CUDA_KERNELS_UNRANK_CUH
#define CUDA_KERNELS_UNRANK_CUH

#include "cuda/kernels/numbers.cuh"
#include "cuda/kernels/tiles.cuh"

/* ---- By arithmetic. Each step returns the next free place's unit. */

/* Clears the set bit that has so many below it, and returns its place. */
__device__ inline uint32_t take_bit(uint64_t &bits, uint32_t below) {
    uint32_t at = 0;
#pragma unroll
    for (uint32_t width = 32; width; width /= 2) {
        const uint32_t count = __popc(static_cast<uint32_t>(bits >> at) << (32 - width));
        at += below >= count ? width : 0;
        below -= below >= count ? count : 0;
    }
    bits -= uint64_t{1} << at;
    return at;
}

/* A bit for each unit that is left, in rising order. */
struct UnitsLeft {
    uint64_t low, high;

    __device__ static uint64_t first_bits(uint32_t count) {
        return count < 64 ? (uint64_t{1} << count) - 1 : UINT64_MAX;
    }

    __device__ explicit UnitsLeft(uint32_t units)
        : low(first_bits(units)), high(first_bits(units - min(units, 64U))) {
    }

    /* Takes out the unit that has so many before it, and returns it. */
    __device__ uint32_t draw(uint32_t before) {
        if (high && before >= static_cast<uint32_t>(__popcll(low)))
            return 64 + take_bit(high, before - __popcll(low));
        return take_bit(low, before);
    }
};

/* Each unit has an equal part of the lines, so a kind has as many parts as it has units left. */
template <unsigned LIMBS>
struct Descent {
    Fraction<LIMBS> rank;
    uint32_t units; /* left in the stock */

    /* `first_unit` has each place's first spelling, and then one past the last. */
    __device__ uint32_t step_mask(const uint32_t *first_unit) {
        const uint32_t first = __ldg(first_unit);
        return first + rank.enter_part(__ldg(first_unit + 1) - first);
    }

    /* The part counts among the units that are left. `drawn` is kept in rising order. */
    __device__ uint32_t step_distinct(uint32_t *drawn, uint32_t depth) {
        uint32_t unit = rank.enter_part(units--), at = 0;
        assert(depth < DRAW_MAX_KINDS);
        for (; at < depth && drawn[at] <= unit; at++)
            unit++;
        for (; depth > at; depth--)
            drawn[depth] = drawn[depth - 1];
        return drawn[at] = unit;
    }

    __device__ uint32_t step_all(uint32_t *left) {
        uint32_t kind = 0, part = rank.enter_part(units--);
        /* NOLINTNEXTLINE(clang-analyzer-core.*): the counts add up to more than `part` */
        for (; part >= left[kind]; kind++)
            part -= left[kind];
        rank.widen(part, left[kind]--);
        return kind;
    }

    /* The arrays above are in memory, where a warp's scattered writes are slow. This needs only
     * registers. Where some units are equal, they are all in `left.low`. */
    __device__ uint32_t step_few(UnitsLeft &left, uint64_t kind_starts) {
        const uint32_t unit = left.draw(rank.enter_part(units--));
        if (!kind_starts)
            return unit;
        const uint64_t before_unit = (uint64_t{1} << unit) - 1, through_unit = 2 * before_unit + 1;
        const uint64_t starts_so_far = kind_starts & through_unit;
        const uint64_t later_starts = kind_starts & ~through_unit;
        const uint64_t before_kind = UINT64_MAX >> 1 >> __clzll(starts_so_far);
        const uint64_t others = left.low & ((later_starts & -later_starts) - 1) & ~before_kind;
        rank.widen(__popcll(others & before_unit), __popcll(others) + 1);
        return __popcll(starts_so_far) - 1;
    }
};

template <unsigned LIMBS, class Visit>
__device__ void unrank_by_arithmetic(const drawn_section &section, Fraction<LIMBS> rank,
                                     Visit visit) {
    const uint32_t method = section.method, take = section.form.take;
    const uint64_t given = section.given, units = section.form.units;
    const uint64_t kind_starts = section.kind_starts;
    const uint32_t *first_unit = memory_at<const uint32_t>(section.first_units);
    Descent<LIMBS> descent = {rank, section.units};
    uint32_t kept[DRAW_MAX_KINDS];
    UnitsLeft left(section.units);
    assert(method != DRAW_ALL || section.kinds <= DRAW_MAX_KINDS);
    for (uint32_t kind = 0; method == DRAW_ALL && kind < section.kinds; kind++)
        kept[kind] = memory_at<const table_unit>(units)[kind].count;
#pragma unroll 1
    for (uint32_t place = 0, depth = 0; place < take; place++) {
        const bool is_given = given && memory_at<const table_unit>(given)[place].width;
        const uint32_t unit = is_given                  ? place
                              : method == DRAW_FEW      ? descent.step_few(left, kind_starts)
                              : method == DRAW_REPEATED ? descent.rank.enter_part(descent.units)
                              : method == DRAW_MASK     ? descent.step_mask(first_unit + place)
                              : method == DRAW_DISTINCT ? descent.step_distinct(kept, depth++)
                                                        : descent.step_all(kept);
        visit_unit(is_given ? given : units, unit, visit);
    }
}

/* ---- By the graph of counts, which tree/graph.h explains */

struct GraphWalk {
    const graph_layout &layout;
    const graph_child *children;
    const uint64_t *edge_lines;  /* of the state that it is in */
    uint32_t *path, path_length; /* the children so far whose draws move their edges */

    __device__ void enter(uint32_t state) {
        edge_lines = memory_at<const uint64_t>(layout.states) + state + 2;
    }

    __device__ uint32_t times_drawn(uint32_t kind, uint32_t among) const {
        uint32_t times = 0;
        for (uint32_t i = 0; i < among; i++)
            times += children[path[i]].kind == kind;
        return times;
    }

    /* The state's sum takes no kind to have been drawn, so it is corrected for those that have. */
    __device__ uint64_t lines_before(uint32_t slice) const {
        uint64_t lines = edge_lines[layout.edges + slice];
        for (uint32_t i = 0; i < layout.corrections; i++) {
            const graph_child full = children[layout.spellings + i];
            if (full.next_of_kind < slice * layout.slice_children)
                lines += edge_lines[children[full.next_of_kind].edge] - edge_lines[full.edge];
        }
        for (uint32_t i = 0; slice && i < path_length; i++) {
            const uint32_t earlier = times_drawn(children[path[i]].kind, i);
            uint32_t spelling = path[i];
            do {
                const graph_child child = children[spelling];
                if (spelling < slice * layout.slice_children)
                    lines +=
                        edge_lines[child.edge - earlier - 1] - edge_lines[child.edge - earlier];
                spelling = child.next_of_kind;
            } while (spelling != path[i]);
        }
        return lines;
    }

    /* Enters the child that holds the rank, and makes the rank relative to its state. */
    __device__ uint32_t step(uint64_t &rank) {
        const uint32_t slice = last_starting_by(rank, layout.slices,
                                                [&](uint32_t each) { return lines_before(each); });
        rank -= lines_before(slice);
        for (uint32_t spelling = slice * layout.slice_children;; spelling++) {
            const graph_child child = children[spelling];
            const uint32_t edge = child.edge - times_drawn(child.kind, path_length);
            if (rank >= edge_lines[edge]) {
                rank -= edge_lines[edge];
                continue;
            }
            assert(!child.moves || path_length < DRAW_MAX_PATH);
            if (child.moves)
                path[path_length++] = spelling;
            const uint64_t child_lines = edge_lines[edge];
            enter(reinterpret_cast<const uint32_t *>(edge_lines + layout.edges +
                                                     layout.slices)[edge]);
            rank += edge_lines[-1] - child_lines; /* of a state that is shared, they are the last */
            return spelling;
        }
    }
};

template <class Visit>
__device__ void unrank_by_graph(const graph_layout &layout, const line_form &form, uint64_t rank,
                                Visit visit) {
    uint32_t path[DRAW_MAX_PATH];
    GraphWalk walk = {layout, memory_at<const graph_child>(layout.children), nullptr, path, 0};
    walk.enter(layout.root);
#pragma unroll 1
    for (uint32_t place = 0; place < form.take; place++)
        visit_unit(form.units, walk.step(rank), visit);
}

#endif
