/* Writes the bit stream of a block's sequences. Most of the time of encoding goes here. */
#include "core/bounds.h"
#include "zstd/sequences.h"

enum { MOST_CODE_BITS = 9 + 8 + 9 };

struct stream {
    struct bit_writer writer;
    size_t state[FIELDS];
};

/* `is_general` is a constant at each call. Unless it is set, the literals' length is in RLE mode,
 * and so has no bits, and pairs have no long near matches. */
static ALWAYS_INLINE void put_codes(struct stream *stream,
                                    const struct fse_encoder *restrict encoders, bool is_general,
                                    const unsigned code[FIELDS]) {
    static const enum field order[] = {OFFSET, MATCH_LENGTH, LITERALS_LENGTH};
#pragma GCC unroll 3
    for (size_t i = 0; i < FIELDS; i++) {
        const enum field field = order[i];
        if (is_general || field != LITERALS_LENGTH)
            stream->state[field] =
                fse_encode(&encoders[field], stream->state[field], code[field], &stream->writer);
    }
}

static ALWAYS_INLINE void put_extra_bits(struct stream *stream, const struct sequence *sequence) {
    if (sequence->extra_bits > 63 - 7 - MOST_CODE_BITS)
        bits_flush(&stream->writer);
    bits_add_clean(&stream->writer, sequence->extra, sequence->extra_bits);
    bits_flush(&stream->writer);
}

static ALWAYS_INLINE void put_sequence(struct stream *stream,
                                       const struct fse_encoder *restrict encoders, bool is_general,
                                       const struct sequence *sequence) {
    const unsigned code[FIELDS] = {sequence->code[0], sequence->code[1], sequence->code[2]};
    put_codes(stream, encoders, is_general, code);
    put_extra_bits(stream, sequence);
}

static ALWAYS_INLINE void put_no_literals(struct stream *stream,
                                          const struct fse_encoder *encoders) {
    stream->state[LITERALS_LENGTH] = fse_encode_common(
        &encoders[LITERALS_LENGTH], stream->state[LITERALS_LENGTH], 0, &stream->writer);
}

/* A run's sequence takes none if it is the block's only one, so that each field is in RLE mode. */
static bool takes_no_bits(const struct fse_encoder *encoders, const struct sequence *last) {
    return !last->extra_bits && !encoders[LITERALS_LENGTH].accuracy_log &&
           !encoders[OFFSET].accuracy_log && !encoders[MATCH_LENGTH].accuracy_log;
}

/* The sequences of a cycle have no literals and an offset code of 0,
 * and so differ only in length. */
static ALWAYS_INLINE void put_cycles(struct stream *stream,
                                     const struct fse_encoder *restrict encoders, bool is_general,
                                     const struct sequence *last) {
    size_t *state = stream->state;
    struct bit_writer *writer = &stream->writer;
    const struct sequence *const first = last + 1 - last->cycle, *sequence = last;
    for (size_t left = (size_t)last->repeats * last->cycle; left; left--) {
        sequence = sequence == first ? last : sequence - 1;
        state[OFFSET] = fse_encode_common(&encoders[OFFSET], state[OFFSET], 0, writer);
        state[MATCH_LENGTH] = fse_encode(&encoders[MATCH_LENGTH], state[MATCH_LENGTH],
                                         sequence->code[MATCH_LENGTH], writer);
        if (is_general)
            put_no_literals(stream, encoders);
        bits_add_clean(writer, sequence->extra, sequence->extra_bits);
        bits_flush(writer);
    }
}

/* What a block may have. Each member is a constant where it is used. */
struct features {
    bool is_general, has_long_far_matches;
};

/* Both sequences of a pair. Unless `is_general`, they fit between two flushes: 34 bits of
 * codes, and 9 and 8 extra ones. */
static ALWAYS_INLINE void put_pair(struct stream *stream,
                                   const struct fse_encoder *restrict encoders,
                                   struct features features,
                                   const struct short_matches *restrict matches,
                                   struct sequence near, struct match_pair pair) {
    const bool is_general = features.is_general;
    const unsigned offset_code = matches->offset_code[pair.near_offset_value];
    put_codes(stream, encoders, is_general,
              (unsigned[FIELDS]){[OFFSET] = offset_code, [MATCH_LENGTH] = near.code[MATCH_LENGTH]});
    if (is_general)
        bits_add_clean(&stream->writer, near.extra, near.extra_bits);
    bits_add(&stream->writer, pair.near_offset_value, offset_code);
    if (is_general)
        bits_flush(&stream->writer);
    const unsigned far_code = features.has_long_far_matches ? matches->of[pair.far_length].code
                                                            : pair.far_length - MIN_MATCH;
    put_codes(stream, encoders, is_general, (unsigned[FIELDS]){[MATCH_LENGTH] = far_code});
    if (features.has_long_far_matches)
        bits_add_clean(&stream->writer, matches->of[pair.far_length].extra,
                       matches->of[pair.far_length].extra_bits);
    bits_flush(&stream->writer);
}

/* The same bits and flushes as put_pair(), from `pair` back to `start`, in half as many lookups.
 * One lookup of lengths serves a pair's far match, and the near match of the pair before. */
static ALWAYS_INLINE void put_usual_pairs(struct stream *stream, const struct stream_coding *coding,
                                          struct features features,
                                          const struct short_matches *restrict matches,
                                          const struct match_pair *start,
                                          const struct match_pair *pair) {
    const struct pair_encoders *restrict encoders = coding->pair_encoders;
    struct bit_writer *writer = &stream->writer;
    const struct fse_known_step first =
        fse_look_ahead(&coding->encoders[MATCH_LENGTH], stream->state[MATCH_LENGTH],
                       encoders->lengths.second_symbol);
    const struct fse_known_step *near_length = &first;
    __asm__("" : "+r"(near_length)); /* or the compiler unpacks it in each turn, and spills it */
    while (pair > start) {
        pair--;
        const size_t value = pair->near_offset_value, length = pair->far_length;
        const size_t offset_code = matches->offset_code[value];
        const struct fse_known_step *far_offset =
            fse_encode_double(&encoders->offsets, stream->state[OFFSET], offset_code, writer);
        const size_t length_state = fse_encode_known(near_length, writer);
        if (features.is_general)
            put_no_literals(stream, coding->encoders);
        bits_add(writer, value, offset_code);
        if (features.is_general)
            bits_flush(writer);
        stream->state[OFFSET] = fse_encode_known(far_offset, writer);
        const size_t far_code =
            features.has_long_far_matches ? matches->of[length].code : length - MIN_MATCH;
        near_length = fse_encode_double(&encoders->lengths, length_state, far_code, writer);
        if (features.is_general)
            put_no_literals(stream, coding->encoders);
        if (features.has_long_far_matches)
            bits_add_clean(writer, matches->of[length].extra, matches->of[length].extra_bits);
        bits_flush(writer);
    }
    stream->state[MATCH_LENGTH] = near_length->state; /* no pair is left to use that step */
}

/* Writes the entry's pairs, which end at `pair`, and returns their start. */
static ALWAYS_INLINE const struct match_pair *
put_pairs(struct stream *stream, const struct stream_coding *coding, struct features features,
          const struct short_matches *matches, struct sequence near,
          const struct match_pair *pair) {
    const struct match_pair *const start = pair - near.repeats;
    if (!near.extra_bits && coding->pair_encoders &&
        coding->pair_encoders->lengths.second_symbol == near.code[MATCH_LENGTH]) {
        put_usual_pairs(stream, coding, features, matches, start, pair);
        return start;
    }
    while (pair > start)
        put_pair(stream, coding->encoders, features, matches, near, *--pair);
    return pair;
}

/* The decoder reads the stream backwards, so everything is written in reverse. The stream is a
 * local, so that the states stay in registers, where their chains of lookups overlap. */
static ALWAYS_INLINE uint8_t *put_stream(const struct block_sequences *block,
                                         struct stream_coding coding, struct features features,
                                         uint8_t *out) {
    const bool is_general = features.is_general;
    const struct fse_encoder *encoders = coding.encoders;
    struct stream stream = {.writer.out = out};
    const struct sequence *const first = block->entry, *entry = first + block->entries - 1;
    const struct short_matches *matches = block->short_matches;
    static const struct match_pair none; /* C allows no arithmetic on NULL */
    const struct match_pair *pair = block->pairs ? block->pair + block->pairs : &none;
    for (enum field field = 0; field < FIELDS; field++)
        stream.state[field] = encoders[field].first_state[entry->code[field]];
    put_extra_bits(&stream, entry);

    for (;;) {
        /* A cycle's repeats each go from just before its last entry, and round to that. */
        if (entry->cycle == 1 && !takes_no_bits(encoders, entry)) {
            for (uint32_t repeats = entry->repeats; repeats; repeats--)
                put_sequence(&stream, encoders, is_general, entry);
        } else if (entry->cycle > 1 && entry->cycle != PAIRS_ENTRY) {
            put_cycles(&stream, encoders, is_general, entry);
        }
        if (entry == first)
            break;
        if ((--entry)->cycle != PAIRS_ENTRY) {
            put_sequence(&stream, encoders, is_general, entry);
            continue;
        }
        pair = put_pairs(&stream, &coding, features, matches, *entry, pair);
    }
#pragma GCC unroll 3
    for (enum field field = FIELDS; field--;) /* the initial states */
        bits_add(&stream.writer, stream.state[field], encoders[field].accuracy_log);
    bits_add(&stream.writer, 1, 1); /* marks the end, where the decoder starts */
    return bits_finish(&stream.writer);
}

static ALWAYS_INLINE uint8_t *put_any_stream(const struct block_sequences *block,
                                             const struct stream_coding *coding, uint8_t *out) {
    const struct features plain = {0}, general = {.is_general = true, .has_long_far_matches = true};
    const struct features with_long = {.has_long_far_matches = true};
    if (coding->has_long_near_matches || coding->encoders[LITERALS_LENGTH].accuracy_log)
        return put_stream(block, *coding, general, out);
    return block->has_long_far_matches ? put_stream(block, *coding, with_long, out)
                                       : put_stream(block, *coding, plain, out);
}

#if defined(__x86_64__)
/* The same code, with shifts by a register that take a third of the steps. */
__attribute__((target("bmi,bmi2"))) static uint8_t *
put_stream_bmi2(const struct block_sequences *block, const struct stream_coding *coding,
                uint8_t *out) {
    return put_any_stream(block, coding, out);
}
#endif

uint8_t *bitstream_write(const struct block_sequences *block, const struct stream_coding *coding,
                         uint8_t *out) {
#if defined(__x86_64__)
    if (__builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2"))
        return put_stream_bmi2(block, coding, out);
#endif
    return put_any_stream(block, coding, out);
}
