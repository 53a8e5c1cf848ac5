/* From a rank in a section to the line's units, on one thread. */
#ifndef CUDA_KERNELS_UNRANK_CUH
#define CUDA_KERNELS_UNRANK_CUH

#include "cuda/kernels/tiles.cuh"

/* ---- Where shares are in proportion to counts. Each step returns the next free place's unit. */

struct Descent {
    uint64_t rank, lines; /* within the node, and below it */
    uint32_t units;       /* left in the stock */

    /* Which of as many equal parts as there are units holds the rank. */
    __device__ uint32_t enter_equal_part() {
        lines /= units;
        const auto part = static_cast<uint32_t>(rank / lines);
        rank -= part * lines;
        return part;
    }

    /* The part counts among the units that are left. `drawn` is kept in rising order. */
    __device__ uint32_t step_distinct(uint32_t *drawn, uint32_t depth) {
        uint32_t unit = enter_equal_part(), at = 0;
        units--;
        for (; at < depth && drawn[at] <= unit; at++)
            unit++;
        for (; depth > at; depth--)
            drawn[depth] = drawn[depth - 1];
        return drawn[at] = unit;
    }

    /* Each unit has an equal part, so a kind has as many parts as it has units left. */
    __device__ uint32_t part_of_rank() const {
        return static_cast<uint32_t>(rank * units / lines);
    }

    __device__ void enter_kind(uint32_t units_before, uint32_t count) {
        rank -= lines * units_before / units;
        lines = lines * count / units--;
    }

    __device__ uint32_t step_all(uint32_t *left) {
        const uint32_t part = part_of_rank();
        uint32_t kind = 0, before = 0;
        /* NOLINTNEXTLINE(clang-analyzer-core.*): the counts add up to more than `part` */
        for (; before + left[kind] <= part; kind++)
            before += left[kind];
        enter_kind(before, left[kind]--);
        return kind;
    }

    /* The arrays above are in memory, where a warp's scattered writes are slow. This needs only a
     * register: `left` has a bit for each unit that is left, in rising order. */
    __device__ uint32_t step_few(uint32_t &left, uint32_t kind_starts) {
        uint32_t from_unit = left;
        for (uint32_t part = part_of_rank(); part; part--)
            from_unit &= from_unit - 1;
        const uint32_t through_unit = from_unit ^ (from_unit - 1);
        const uint32_t starts_so_far = kind_starts & through_unit;
        const uint32_t later_starts = kind_starts & ~through_unit;
        const uint32_t before_kind = UINT32_MAX >> 1 >> __clz(starts_so_far);
        const uint32_t through_kind = (later_starts & -later_starts) - 1;
        enter_kind(__popc(left & before_kind), __popc(left & through_kind & ~before_kind));
        left -= from_unit & through_unit;
        return __popc(starts_so_far) - 1;
    }
};

template <class Visit>
__device__ void unrank_in_proportion(const drawn_section &section, uint64_t rank, Visit visit) {
    const uint32_t method = section.method, take = section.form.take;
    const uint64_t given = section.given, units = section.form.units;
    Descent descent = {rank, section.lines, section.units};
    const uint32_t kind_starts = section.kind_starts;
    uint32_t kept[DRAW_MAX_KEPT];
    uint32_t left = method == DRAW_FEW ? UINT32_MAX >> (DRAW_FEW_UNITS - section.units) : 0;
    for (uint32_t kind = 0; method == DRAW_ALL && kind < section.kinds; kind++)
        kept[kind] = memory_at<const table_unit>(units)[kind].count;
    for (uint32_t place = 0, depth = 0; place < take; place++) {
        const bool is_given = given && memory_at<const table_unit>(given)[place].width;
        const uint32_t unit = is_given                  ? place
                              : method == DRAW_FEW      ? descent.step_few(left, kind_starts)
                              : method == DRAW_REPEATED ? descent.enter_equal_part()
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

    /* Enters the child that holds the rank, and makes the rank relative to it. */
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
            assert(!child.moves || path_length < DRAW_MAX_KEPT);
            if (child.moves)
                path[path_length++] = spelling;
            enter(reinterpret_cast<const uint32_t *>(edge_lines + layout.edges +
                                                     layout.slices)[edge]);
            return spelling;
        }
    }
};

template <class Visit>
__device__ void unrank_by_graph(const graph_layout &layout, const line_form &form, uint64_t rank,
                                Visit visit) {
    uint32_t path[DRAW_MAX_KEPT];
    GraphWalk walk = {layout, memory_at<const graph_child>(layout.children), nullptr, path, 0};
    walk.enter(layout.root);
    for (uint32_t place = 0; place < form.take; place++)
        visit_unit(form.units, walk.step(rank), visit);
}

#endif
