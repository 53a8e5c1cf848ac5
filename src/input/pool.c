#include "input/pool.h"

#include "core/hash.h"
#include "core/table.h"

#include <limits.h>
#include <stdlib.h>

/* A kind's first line and its spellings, for refusing a later line that has only some of them. */
struct source {
    struct origin origin;
    uint32_t spellings;
};

struct pool_builder {
    const struct input_rules *rules;
    struct buffer line;
    unsigned units, kinds, spelling_count;
    struct origin first_line;

    /* In the order in which they came. A spelling's `length` is not known yet, and line_equals()
     * uses it to mark those that it has met. */
    struct buffer text, spellings, kind_list;
    struct buffer sources; /* by kind, if the lines have tokens */

    struct hash_index index; /* of the spellings, by their numbers from 1 */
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
    hash_index_free(&builder->index);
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

/* The peak comes as the pool is put in order, or as its tree is made. */
static bool check_size(const struct pool_builder *builder, struct origin origin,
                       struct error *error) {
    enum { BYTES_A_SPELLING = 48 };
    if (builder->spelling_count > POOL_MAX_SPELLINGS || builder->text.size > POOL_MAX_BYTES)
        return refuse_size(origin, error);
    const size_t memory = 2 * builder->text.size +
                          (size_t)builder->spelling_count * BYTES_A_SPELLING +
                          builder->sources.size + builder->line.size;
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

/* NULL if the pool has no such spelling yet. With --keep-duplicates, none is ever found. */
static struct spelling *find(const struct pool_builder *builder, struct bytes text) {
    const uint64_t hash = XXH3_64bits(text.data, text.size);
    struct hash_search search = {hash, hash};
    for (uint64_t number;
         builder->index.count && (number = hash_index_next(&builder->index, &search));)
        if (bytes_equal(text, text_of(builder, &spellings_of(builder)[number - 1])))
            return &spellings_of(builder)[number - 1];
    return NULL;
}

static bool index_last_spelling(struct pool_builder *builder) {
    struct hash_index *index = &builder->index;
    if (hash_index_is_full(index) && !hash_index_grow(index))
        return false;
    while (index->count < builder->spelling_count) {
        const struct bytes text = text_of(builder, &spellings_of(builder)[index->count]);
        hash_index_add(index, XXH3_64bits(text.data, text.size), index->count + 1);
    }
    return true;
}

static bool add_spelling(struct pool_builder *builder, struct bytes text, struct origin origin,
                         struct error *error) {
    const struct spelling spelling = {(uint32_t)builder->text.size, builder->kinds,
                                      (uint16_t)text.size, 0};
    builder->spelling_count++;
    if (!buffer_append(&builder->text, text.data, text.size) ||
        !buffer_append(&builder->spellings, &spelling, sizeof spelling))
        return fail_memory(error);
    return check_size(builder, origin, error) &&
           (builder->rules->keep_duplicates || index_last_spelling(builder) || fail_memory(error));
}

static const struct source *source_of(const struct pool_builder *builder, uint32_t kind) {
    return (const struct source *)builder->sources.data + kind;
}

static bool refuse_shared(const struct pool_builder *builder, const struct spelling *shared,
                          struct origin origin, struct error *error) {
    char here[PATH_MAX], there[PATH_MAX];
    const struct bytes text = text_of(builder, shared);
    return fail_input(
        error,
        "%s: '%.*s' is also on %s, which has other spellings; keep it on one of the two "
        "lines, or make them the same",
        origin_text(origin, here, sizeof here), (int)text.size, (const char *)text.data,
        origin_text(source_of(builder, shared->kind)->origin, there, sizeof there));
}

static bool add_kind(struct pool_builder *builder, struct origin origin, struct error *error) {
    const uint32_t first = builder->spelling_count;
    for (struct bytes rest = {builder->line.data, builder->line.size}; rest.size;) {
        const struct bytes text = bytes_take_item(&rest);
        /* The first is known to be new, or is to be kept apart from its equals. */
        const struct spelling *known = builder->spelling_count > first ? find(builder, text) : NULL;
        if (known && known->kind != builder->kinds)
            return refuse_shared(builder, known, origin, error);
        if (!known && !add_spelling(builder, text, origin, error))
            return false;
    }
    const struct source source = {origin, builder->spelling_count - first};
    builder->kinds++;
    return (buffer_append(&builder->kind_list, &(struct kind){.count = 1}, sizeof(struct kind)) &&
            (!builder->rules->tokens ||
             buffer_append(&builder->sources, &source, sizeof source))) ||
           fail_memory(error);
}

/* Whether the line has all the spellings of a kind, and no others. It may have one twice. */
static bool line_equals(const struct pool_builder *builder, uint32_t kind) {
    const struct bytes line = {builder->line.data, builder->line.size};
    uint32_t distinct = 0;
    for (struct bytes rest = line; rest.size;) {
        struct spelling *known = find(builder, bytes_take_item(&rest));
        if (!known || known->kind != kind)
            return false;
        distinct += !known->length;
        known->length = 1;
    }
    for (struct bytes rest = line; rest.size;)
        find(builder, bytes_take_item(&rest))->length = 0;
    return distinct == source_of(builder, kind)->spellings;
}

bool pool_add_line(struct pool_builder *builder, struct origin origin, struct error *error) {
    struct bytes line = {builder->line.data, builder->line.size};
    const struct spelling *known = find(builder, bytes_take_item(&line));
    if (!builder->units)
        builder->first_line = origin;
    builder->units += builder->units < UINT_MAX;
    if (!known)
        return add_kind(builder, origin, error);
    if (builder->rules->tokens && !line_equals(builder, known->kind))
        return refuse_shared(builder, known, origin, error);
    struct kind *kind = (struct kind *)builder->kind_list.data + known->kind;
    kind->count = (uint16_t)MIN(kind->count + 1, WORD_MAX_UNITS);
    return true;
}

/* ---- The finished pool */

static int compare_spellings(const void *left, const void *right, void *builder) {
    return bytes_compare(text_of(builder, left), text_of(builder, right));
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
    }
}

bool pool_finish(struct pool_builder *builder, struct pool *pool, struct word *word,
                 struct error *error) {
    *word = (struct word){builder->units, builder->kinds, builder->first_line, .pool = pool};
    if (!builder->kinds)
        return true;
    hash_index_free(&builder->index);
    if (!builder->rules->keep_order)
        qsort_r(builder->spellings.data, builder->spelling_count, sizeof(struct spelling),
                compare_spellings, builder);

    *pool = (struct pool){builder->spelling_count, spellings_of(builder),
                          malloc(builder->kind_list.size),
                          calloc(1, builder->text.size + VECTOR_SLACK)};
    builder->spellings = (struct buffer){0};
    uint32_t *new_kind = calloc(builder->kinds, sizeof *new_kind); /* from 1 */
    const bool has_memory = new_kind && pool->kind && pool->text;
    if (has_memory)
        lay_out(builder, new_kind, pool);
    free(new_kind);
    return has_memory || fail_memory(error);
}

void pool_free(struct pool *pool) {
    free(pool->spelling);
    free(pool->kind);
    free(pool->text);
}

size_t pool_memory(const struct pool *pool) {
    if (!pool->spellings)
        return 0;
    const struct spelling *last = &pool->spelling[pool->spellings - 1];
    return last->start + last->width +
           pool->spellings * (sizeof *pool->spelling + sizeof *pool->kind);
}
