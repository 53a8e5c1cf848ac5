#include "input/pool.h"

#include "core/hash.h"
#include "core/table.h"
#include "core/unicode.h"

#include <limits.h>
#include <stdlib.h>

/* A kind's first line, and where its spellings start. */
struct source {
    struct origin origin;
    uint32_t first_spelling;
};

struct pool_builder {
    const struct input_rules *rules;
    struct buffer line;
    unsigned units, kinds;
    struct origin first_line;

    /* In the order in which they came. The unit in hand has those from `kept` up to the count. */
    struct buffer text, spellings, kind_list;
    uint32_t kept, spelling_count;
    struct buffer sources; /* by kind, if a unit may have several spellings */
    struct buffer one_ofs; /* of uint32_t: their kinds */

    struct hash_index kind_index;     /* by their sets of spellings */
    struct hash_index spelling_index; /* of the first few in hand, from 1 */
};

struct pool_builder *pool_builder_new(const struct input_rules *rules) {
    struct pool_builder *builder = calloc(1, sizeof *builder);
    if (builder)
        builder->rules = rules;
    return builder;
}

void pool_builder_free(struct pool_builder *builder) {
    if (!builder)
        return;
    buffer_free(&builder->line);
    buffer_free(&builder->text);
    buffer_free(&builder->spellings);
    buffer_free(&builder->kind_list);
    buffer_free(&builder->sources);
    buffer_free(&builder->one_ofs);
    hash_index_free(&builder->kind_index);
    hash_index_free(&builder->spelling_index);
    free(builder);
}

static struct spelling *spellings_of(const struct pool_builder *builder) {
    return (struct spelling *)builder->spellings.data;
}

static struct bytes text_of(const struct pool_builder *builder, const struct spelling *spelling) {
    return (struct bytes){builder->text.data + spelling->start, spelling->width};
}

/* ---- Limits */

static bool refuse_size(struct origin origin, struct error *error) {
    char where[PATH_MAX];
    return fail_input(
        error, "%s: the pool is over its limit of 1,048,576 spellings and 16 MiB; shorten the list",
        origin_text(origin, where, sizeof where));
}

/* Of the spellings from `first` on. The peak comes as the pool is put in order, or as its tree is
 * made. */
static bool check_size(const struct pool_builder *builder, uint32_t first, struct origin origin,
                       struct error *error) {
    enum { BYTES_A_SPELLING = 48 };
    const size_t spellings = builder->spelling_count - first,
                 text_bytes = builder->text.size - spellings_of(builder)[first].start;
    if (spellings > POOL_MAX_SPELLINGS || text_bytes > POOL_MAX_BYTES)
        return refuse_size(origin, error);
    const size_t memory =
        2 * text_bytes + spellings * BYTES_A_SPELLING + builder->sources.size + builder->line.size;
    return memory <= builder->rules->pool_bytes ||
           fail_usage(error, "--memory: too little for the pool; the largest needs 128M, and the "
                             "default is 512M");
}

/* ---- Lines */

bool pool_extend_line(struct pool_builder *builder, struct bytes spellings, struct origin origin,
                      struct error *error) {
    if (builder->line.size > POOL_MAX_BYTES + POOL_MAX_SPELLINGS)
        return refuse_size(origin, error);
    return !spellings.size || buffer_append(&builder->line, spellings.data, spellings.size) ||
           fail_memory(error);
}

void pool_clear_line(struct pool_builder *builder) {
    builder->line.size = 0;
}

/* ---- The spellings in hand */

static uint64_t hash_of(const struct pool_builder *builder, uint32_t spelling) {
    const struct bytes text = text_of(builder, &spellings_of(builder)[spelling]);
    return XXH3_64bits(text.data, text.size);
}

/* Brings the index up to a spelling. Most units have only one, and never need it. */
static bool index_spellings(struct pool_builder *builder, uint32_t end) {
    struct hash_index *index = &builder->spelling_index;
    while (builder->kept + index->count < end) {
        if (hash_index_is_full(index) && !hash_index_grow(index))
            return false;
        hash_index_add(index, hash_of(builder, builder->kept + (uint32_t)index->count),
                       index->count + 1);
    }
    return true;
}

static bool is_indexed(const struct pool_builder *builder, struct bytes text) {
    const struct hash_index *index = &builder->spelling_index;
    if (!index->count)
        return false;
    const uint64_t hash = XXH3_64bits(text.data, text.size);
    struct hash_search search = {hash, hash};
    for (uint64_t number; (number = hash_index_next(index, &search));)
        if (bytes_equal(text, text_of(builder, &spellings_of(builder)[builder->kept + number - 1])))
            return true;
    return false;
}

/* Does nothing if the unit in hand has it already. */
static bool add_spelling(struct pool_builder *builder, struct bytes text, struct origin origin,
                         struct error *error) {
    if (!index_spellings(builder, builder->spelling_count))
        return fail_memory(error);
    if (is_indexed(builder, text))
        return true;
    const struct spelling spelling = {(uint32_t)builder->text.size, builder->kinds,
                                      (uint16_t)text.size, 0};
    builder->spelling_count++;
    if (!buffer_append(&builder->text, text.data, text.size) ||
        !buffer_append(&builder->spellings, &spelling, sizeof spelling))
        return fail_memory(error);
    /* A unit that repeats an earlier one adds nothing, so until that is known it counts alone. */
    return check_size(builder, builder->kept, origin, error);
}

static bool add_cases(struct pool_builder *builder, struct bytes text, struct origin origin,
                      struct error *error) {
    for (enum letter_case letter_case = 0; letter_case < LETTER_CASES; letter_case++) {
        uint8_t room[CASE_ROOM(WORD_MAX_BYTES)];
        char where[PATH_MAX];
        const struct bytes changed = unicode_change_case(text, letter_case, room);
        if (changed.size > WORD_MAX_BYTES)
            return fail_input(error, "%s: --cases makes a spelling of over 4,096 bytes; shorten it",
                              origin_text(origin, where, sizeof where));
        if (!add_spelling(builder, changed, origin, error))
            return false;
    }
    return true;
}

bool pool_add_spellings(struct pool_builder *builder, struct origin origin, struct error *error) {
    for (struct bytes rest = {builder->line.data, builder->line.size}; rest.size;) {
        const struct bytes text = bytes_take_item(&rest);
        if (!add_spelling(builder, text, origin, error) ||
            (builder->rules->cases && !add_cases(builder, text, origin, error)))
            return false;
    }
    return true;
}

/* ---- Kinds */

/* The kind may be that of the unit in hand, or one past it. */
static uint32_t start_of_kind(const struct pool_builder *builder, uint32_t kind) {
    if (kind >= builder->kinds)
        return kind == builder->kinds ? builder->kept : builder->spelling_count;
    return builder->sources.size
               ? ((const struct source *)builder->sources.data)[kind].first_spelling
               : kind;
}

/* A sum, since the order of the spellings does not matter. */
static uint64_t hash_of_kind(const struct pool_builder *builder, uint32_t kind) {
    uint64_t hash = 0;
    for (uint32_t s = start_of_kind(builder, kind); s < start_of_kind(builder, kind + 1); s++)
        hash += hash_of(builder, s);
    return hash;
}

/* Whether the kind has just the spellings in hand, which are indexed but for the last. */
static bool is_in_hand(const struct pool_builder *builder, uint32_t kind) {
    const uint32_t first = start_of_kind(builder, kind), end = start_of_kind(builder, kind + 1);
    const struct bytes last = text_of(builder, &spellings_of(builder)[builder->spelling_count - 1]);
    bool is_same = end - first == builder->spelling_count - builder->kept;
    for (uint32_t s = first; is_same && s < end; s++) {
        const struct bytes text = text_of(builder, &spellings_of(builder)[s]);
        is_same = bytes_equal(text, last) || is_indexed(builder, text);
    }
    return is_same;
}

/* Sets `kind` to an earlier one that equals the unit in hand. If there is none, indexes that. */
static bool find_kind(struct pool_builder *builder, uint32_t *kind) {
    struct hash_index *index = &builder->kind_index;
    if (hash_index_is_full(index) && !hash_index_grow(index))
        return false;
    while (index->count < builder->kinds)
        hash_index_add(index, hash_of_kind(builder, (uint32_t)index->count), index->count + 1);
    const uint64_t hash = hash_of_kind(builder, builder->kinds);
    struct hash_search search = {hash, hash};
    uint64_t number;
    while ((number = hash_index_next(index, &search)) && !is_in_hand(builder, (uint32_t)number - 1))
        continue;
    if (number)
        *kind = (uint32_t)number - 1;
    else
        hash_index_add(index, hash, builder->kinds + 1);
    return true;
}

static bool add_kind(struct pool_builder *builder, struct origin origin, struct error *error) {
    const struct source source = {origin, builder->kept};
    builder->kinds++;
    builder->kept = builder->spelling_count;
    if (!buffer_append(&builder->kind_list, &(struct kind){.count = 1}, sizeof(struct kind)) ||
        (rules_give_spellings(builder->rules) &&
         !buffer_append(&builder->sources, &source, sizeof source)))
        return fail_memory(error);
    return check_size(builder, 0, origin, error);
}

static void repeat_kind(struct pool_builder *builder, uint32_t number) {
    struct kind *kind = (struct kind *)builder->kind_list.data + number;
    kind->count = (uint16_t)MIN(kind->count + 1, WORD_MAX_UNITS);
    builder->text.size = spellings_of(builder)[builder->kept].start;
    builder->spellings.size = builder->kept * sizeof(struct spelling);
    builder->spelling_count = builder->kept;
}

/* Takes the spellings in hand as a unit. */
static bool add_unit(struct pool_builder *builder, struct origin origin, uint32_t *kind,
                     struct error *error) {
    if (!builder->units)
        builder->first_line = origin;
    builder->units += builder->units < UINT_MAX;
    *kind = builder->kinds;
    if (!builder->rules->keep_duplicates && !find_kind(builder, kind))
        return fail_memory(error);
    hash_index_free(&builder->spelling_index);
    if (*kind == builder->kinds)
        return add_kind(builder, origin, error);
    repeat_kind(builder, *kind);
    return true;
}

bool pool_add_line(struct pool_builder *builder, struct origin origin, struct error *error) {
    uint32_t kind;
    return pool_add_spellings(builder, origin, error) && add_unit(builder, origin, &kind, error);
}

bool pool_end_one_of(struct pool_builder *builder, const char *list, struct error *error) {
    const struct input_rules *rules = builder->rules;
    const bool leaves_lines_out = rules->comments.size || rules->skip_bad_lines ||
                                  rules->min_units || rules->max_units < UINT64_MAX;
    uint32_t kind;
    if (builder->spelling_count == builder->kept)
        return fail_input(
            error, "%s: has no lines%s, and --one-of needs at least one", list,
            leaves_lines_out
                ? " that --comment, --skip-bad-lines and the limits on a word's length let through"
                : "");
    return add_unit(builder, (struct origin){list, 0}, &kind, error) &&
           (buffer_append(&builder->one_ofs, &kind, sizeof kind) || fail_memory(error));
}

/* No unit is in hand now, so its index serves for all the spellings, and the kinds need none. */
bool pool_find_shared(struct pool_builder *builder, struct origin *origin, struct error *error) {
    const struct source *source = (const struct source *)builder->sources.data;
    hash_index_free(&builder->kind_index);
    *origin = (struct origin){0};
    builder->kept = 0;
    for (uint32_t s = 0;
         builder->spelling_count > builder->kinds && s < builder->spelling_count && !origin->list;
         s++) {
        const struct spelling *spelling = &spellings_of(builder)[s];
        if (!index_spellings(builder, source[spelling->kind].first_spelling))
            return fail_memory(error);
        if (is_indexed(builder, text_of(builder, spelling)))
            *origin = source[spelling->kind].origin;
    }
    return true;
}

/* ---- The finished pool */

/* Of equal ones, the earlier line's comes first. */
static int compare_spellings(const void *left, const void *right, void *builder) {
    const struct spelling *a = left, *b = right;
    const int order = bytes_compare(text_of(builder, a), text_of(builder, b));
    return order ? order : (a->start > b->start) - (a->start < b->start);
}

/* Copies the text in the order of the spellings, and numbers the kinds in that order too. */
static void lay_out(const struct pool_builder *builder, uint32_t *new_kind, struct pool *pool) {
    const struct kind *old_kind = (const struct kind *)builder->kind_list.data;
    uint8_t *end = pool->text;
    for (uint32_t s = 0, kinds = 0; s < pool->spellings; s++) {
        struct spelling *spelling = &pool->spelling[s];
        const struct bytes text = text_of(builder, spelling);
        if (!new_kind[spelling->kind]) {
            pool->kind[kinds] = (struct kind){old_kind[spelling->kind].count, spelling->width};
            new_kind[spelling->kind] = ++kinds;
        }
        *spelling =
            (struct spelling){(uint32_t)(end - pool->text), new_kind[spelling->kind] - 1,
                              spelling->width, (uint16_t)text_length(text, builder->rules->bytes)};
        end = put_bytes(end, text);
        if (pool->spellings_of_kind)
            pool->spellings_of_kind[spelling->kind]++;
    }
    for (unsigned i = 0; i < pool->one_ofs; i++)
        pool->kind_of_one_of[i] = new_kind[pool->kind_of_one_of[i]] - 1;
}

bool pool_finish(struct pool_builder *builder, struct pool *pool, struct word *word,
                 struct error *error) {
    *word = (struct word){builder->units, builder->kinds, builder->first_line, .pool = pool};
    if (!builder->kinds)
        return true;
    hash_index_free(&builder->kind_index);
    hash_index_free(&builder->spelling_index);
    buffer_free(&builder->sources);
    if (!builder->rules->keep_order)
        qsort_r(builder->spellings.data, builder->spelling_count, sizeof(struct spelling),
                compare_spellings, builder);

    const bool has_spellings = builder->spelling_count > builder->kinds;
    *pool = (struct pool){builder->spelling_count,
                          spellings_of(builder),
                          malloc(builder->kind_list.size),
                          calloc(1, builder->text.size + VECTOR_SLACK),
                          has_spellings ? calloc(builder->kinds, sizeof *pool->spellings_of_kind)
                                        : NULL,
                          (uint32_t *)builder->one_ofs.data,
                          (unsigned)(builder->one_ofs.size / sizeof *pool->kind_of_one_of)};
    builder->spellings = builder->one_ofs = (struct buffer){0};
    uint32_t *new_kind = calloc(builder->kinds, sizeof *new_kind); /* from 1 */
    const bool has_memory =
        new_kind && pool->kind && pool->text && (pool->spellings_of_kind || !has_spellings);
    if (has_memory)
        lay_out(builder, new_kind, pool);
    free(new_kind);
    return has_memory || fail_memory(error);
}

void pool_free(struct pool *pool) {
    free(pool->spelling);
    free(pool->kind);
    free(pool->text);
    free(pool->spellings_of_kind);
    free(pool->kind_of_one_of);
}

size_t pool_memory(const struct pool *pool) {
    if (!pool->spellings)
        return 0;
    const struct spelling *last = &pool->spelling[pool->spellings - 1];
    const size_t kind_bytes =
        sizeof *pool->kind + (pool->spellings_of_kind ? sizeof *pool->spellings_of_kind : 0);
    return last->start + last->width + pool->spellings * (sizeof *pool->spelling + kind_bytes);
}
