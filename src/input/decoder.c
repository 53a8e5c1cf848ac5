#include "input/decoder.h"

#include "zstd/frame.h"

#include <errno.h>
#include <zstd_errors.h>

enum {
    HEAD_BYTES = FRAME_HEADER_BYTES,
    USUAL_WINDOW_BYTES = 128 << 20, /* what zstd itself reads without being told to */
};

static struct bytes unread(const struct held_bytes *held) {
    return (struct bytes){held->data + held->from, held->to - held->from};
}

static void make_room(struct held_bytes *held) {
    memmove(held->data, held->data + held->from, held->to - held->from);
    held->to -= held->from;
    held->from = 0;
}

static bool fill_raw(struct decoder *decoder, struct error *error) {
    struct held_bytes *raw = &decoder->raw;
    size_t size;
    make_room(raw);
    if (!list_read(decoder->list, raw->data + raw->to, sizeof raw->data - raw->to, &size,
                   decoder->stop, error))
        return false;
    raw->to += size;
    raw->ended = size == 0;
    return true;
}

/* A window takes memory only as it fills, so a short list may declare any. */
static bool check_window(const struct decoder *decoder, size_t result, struct error *error) {
    const size_t most = MAX(decoder->rules->window_bytes, (size_t)USUAL_WINDOW_BYTES);
    const size_t window_mebibytes = ZSTD_sizeof_DStream(decoder->zstd) / MIB;
    if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation)
        return fail(error, PERMGEN_FAILED, "%s: out of memory for its zstd window",
                    decoder->list->name);
    if (decoder->frame_text_bytes <= most || window_mebibytes <= most / MIB)
        return true;
    return fail_input(
        error,
        "%s: its zstd window is over --memory; use --memory=%zuM, or unpack it first, as "
        "in zstd -dc --long=31 FILE | permgen",
        decoder->list->name, window_mebibytes);
}

static bool fail_to_decompress(const struct decoder *decoder, const char *cause,
                               struct error *error) {
    return fail_input(error, "%s: cannot be decompressed: %s", decoder->list->name, cause);
}

/* These two turn what they can of `raw` into `unpacked`, and say whether that ended a frame. */

static bool unpack_zstd(struct decoder *decoder, bool *ends_frame, struct error *error) {
    struct held_bytes *raw = &decoder->raw, *unpacked = &decoder->unpacked;
    ZSTD_inBuffer in = {raw->data, raw->to, raw->from};
    ZSTD_outBuffer out = {unpacked->data, sizeof unpacked->data, unpacked->to};
    const size_t left_in_frame = ZSTD_decompressStream(decoder->zstd, &out, &in);
    if (!check_window(decoder, left_in_frame, error))
        return false;
    if (ZSTD_isError(left_in_frame))
        return fail_to_decompress(decoder, ZSTD_getErrorName(left_in_frame), error);
    *ends_frame = left_in_frame == 0;
    decoder->frame_text_bytes =
        *ends_frame ? 0 : decoder->frame_text_bytes + out.pos - unpacked->to;
    raw->from = in.pos;
    unpacked->to = out.pos;
    return true;
}

static bool unpack_gzip(struct decoder *decoder, bool *ends_frame, struct error *error) {
    struct held_bytes *raw = &decoder->raw, *unpacked = &decoder->unpacked;
    z_stream *gzip = &decoder->gzip;
    /* Zeros between members are padding, to gzip too. */
    while (!gzip->total_in && unread(raw).size && !*unread(raw).data)
        raw->from++;
    gzip->next_in = raw->data + raw->from;
    gzip->avail_in = (uInt)unread(raw).size;
    gzip->next_out = unpacked->data + unpacked->to;
    gzip->avail_out = (uInt)(sizeof unpacked->data - unpacked->to);
    const int result = inflate(gzip, Z_NO_FLUSH);
    if (result == Z_MEM_ERROR)
        return fail_memory(error);
    if (result != Z_OK && result != Z_STREAM_END && result != Z_BUF_ERROR)
        return fail_to_decompress(decoder, gzip->msg ? gzip->msg : zError(result), error);
    raw->from = raw->to - gzip->avail_in;
    unpacked->to = sizeof unpacked->data - gzip->avail_out;
    if (result == Z_STREAM_END)
        inflateReset(gzip); /* files that are joined with cat have several members */
    *ends_frame = !gzip->total_in;
    return true;
}

/* Each call makes some progress, which may be only to read more. */
static bool fill_unpacked(struct decoder *decoder, struct error *error) {
    struct held_bytes *raw = &decoder->raw, *unpacked = &decoder->unpacked;
    const bool is_zstd = decoder->compression == ZSTD_LIST;
    make_room(unpacked);
    const size_t used = raw->from, made = unpacked->to;
    bool ends_frame;
    if (!(is_zstd ? unpack_zstd : unpack_gzip)(decoder, &ends_frame, error))
        return false;
    if (raw->from > used || unpacked->to > made) {
        decoder->inside_frame = !ends_frame;
        return stop_check(decoder->stop, error);
    }
    if (!raw->ended)
        return fill_raw(decoder, error);
    unpacked->ended = true;
    return !decoder->inside_frame ||
           fail_input(error, "%s: the %s data is cut short, or has stray bytes at its end",
                      decoder->list->name, is_zstd ? "zstd" : "gzip");
}

/* The list's text, still in its own encoding. */
static struct held_bytes *held_text(struct decoder *decoder) {
    return decoder->compression ? &decoder->unpacked : &decoder->raw;
}

static bool fill_text(struct decoder *decoder, struct error *error) {
    return decoder->compression ? fill_unpacked(decoder, error) : fill_raw(decoder, error);
}

/* Reads enough to tell what the list is, but never waits beyond a short first line. Bytes that the
 * list lacks read as 1, which no magic number or mark has. */
static bool read_head(struct decoder *decoder, uint8_t head[HEAD_BYTES], struct error *error) {
    const struct held_bytes *text = held_text(decoder);
    while (!text->ended && text->to < HEAD_BYTES && !memchr(text->data, '\n', text->to))
        if (!fill_text(decoder, error))
            return false;
    memcpy(memset(head, 1, HEAD_BYTES), text->data, MIN(text->to, HEAD_BYTES));
    return true;
}

static bool starts_as_gzip(const uint8_t *head) {
    return !memcmp(head, "\x1F\x8B", 2);
}

/* gzip is met here only inside another compression. */
static const struct packer *packer_of(const uint8_t *head) {
    static const struct packer gzip = {"gzip", "gzip -dc"}, xz = {"xz", "xz -dc"},
                               zip = {"zip", "unzip -p"}, bzip2 = {"bzip2", "bzip2 -dc"};
    if (!memcmp(head, "BZh", 3) && !memcmp(head + 4, "1AY&SY", 6))
        return &bzip2;
    if (!memcmp(head, "\xFD\x37zXZ", 5))
        return &xz;
    return !memcmp(head, "PK\3\4", 4) ? &zip : starts_as_gzip(head) ? &gzip : NULL;
}

/* A byte order mark overrides the name that was given. iconv reads the order from the mark. */
static const char *encoding_for(uint32_t mark, const char *given) {
    if ((mark & 0xFFFFFF) == 0xBFBBEF)
        return NULL; /* UTF-8 */
    if (mark == 0x0000FEFF || mark == 0xFFFE0000)
        return "UTF-32";
    return (uint16_t)mark == 0xFEFF || (uint16_t)mark == 0xFFFE ? "UTF-16" : given;
}

size_t encoding_code_unit_bytes(const char *name) {
    /* To iconv, an empty name is the locale's encoding, and a slash starts flags that lose text. */
    if (!*name || strchr(name, '/'))
        return 0;
    iconv_t converter = iconv_open("UTF-8", name);
    if ((intptr_t)converter == -1)
        return 0;
    /* A code unit is the fewest zero bytes that are not an incomplete character. */
    char zeros[4] = {0}, out[4];
    size_t size = 1;
    while (iconv(converter, &(char *){zeros}, &(size_t){size}, &(char *){out},
                 &(size_t){sizeof out}) == (size_t)-1 &&
           errno == EINVAL && size < sizeof zeros)
        size++;
    iconv_close(converter);
    return size;
}

static bool start_decompressing(struct decoder *decoder, const uint8_t *head, struct error *error) {
    enum { GZIP_ONLY = 16 }; /* added to zlib's window bits */
    if (starts_as_gzip(head)) {
        decoder->compression = GZIP_LIST;
        return inflateInit2(&decoder->gzip, MAX_WBITS + GZIP_ONLY) == Z_OK || fail_memory(error);
    }
    const uint64_t magic = get_le(head, 4);
    if (magic != ZSTD_MAGICNUMBER &&
        (magic & ZSTD_MAGIC_SKIPPABLE_MASK) != ZSTD_MAGIC_SKIPPABLE_START)
        return true;
    decoder->compression = ZSTD_LIST;
    decoder->is_permgen_file = frame_could_be_ours((struct bytes){head, HEAD_BYTES}) &&
                               frame_text_bytes(head) <= CHUNK_MAX_BYTES;
    decoder->zstd = ZSTD_createDStream();
    if (!decoder->zstd)
        return fail_memory(error);
    ZSTD_DCtx_setParameter(decoder->zstd, ZSTD_d_windowLogMax,
                           ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
    return true;
}

static bool start_decoding(struct decoder *decoder, struct error *error) {
    uint8_t head[HEAD_BYTES];
    if (!read_head(decoder, head, error) || !start_decompressing(decoder, head, error) ||
        (decoder->compression && !read_head(decoder, head, error)))
        return false;
    decoder->packed_with = packer_of(head);
    decoder->encoding = encoding_for((uint32_t)get_le(head, 4), decoder->rules->encoding);
    if (!decoder->encoding || decoder->rules->bytes)
        return true;
    decoder->code_unit_bytes = encoding_code_unit_bytes(decoder->encoding);
    decoder->converter = iconv_open("UTF-8", decoder->encoding);
    decoder->is_converted = (intptr_t)decoder->converter != -1;
    return (decoder->is_converted && decoder->code_unit_bytes) ||
           fail_errno(error, "%s: cannot convert from %s", decoder->list->name, decoder->encoding);
}

/* Converts what is held, up to a character that is not all there yet. */
static size_t convert(struct decoder *decoder, struct held_bytes *text, uint8_t *out,
                      size_t capacity) {
    char *in = (char *)text->data + text->from, *end = (char *)out;
    size_t left = text->to - text->from, room = capacity - 1;
    /* No input at all has iconv give up a letter that it held back in case an accent followed. */
    if (iconv(decoder->converter, left || !text->ended ? &in : NULL, &left, &end, &room) ==
            (size_t)-1 &&
        (errno == EILSEQ || (errno == EINVAL && text->ended))) {
        /* Some converters stop before a bad sequence, and some after it, where the line may end.
         * So a code unit is skipped only once iconv cannot move at all. */
        if (left == unread(text).size)
            left -= MIN(left, decoder->code_unit_bytes);
        *end++ = '\xFF';
    }
    text->from = text->to - left;
    return (size_t)(end - (char *)out);
}

static size_t copy(struct held_bytes *text, uint8_t *out, size_t capacity) {
    const size_t size = MIN(capacity, unread(text).size);
    memcpy(out, unread(text).data, size);
    text->from += size;
    return size;
}

bool decoder_read(struct decoder *decoder, uint8_t *out, size_t capacity, size_t *size,
                  struct error *error) {
    if (!decoder->is_started && !start_decoding(decoder, error))
        return false;
    decoder->is_started = true;
    struct held_bytes *text = held_text(decoder);
    for (;;) {
        const bool is_used_up = text->ended && !unread(text).size;
        *size = decoder->is_converted ? convert(decoder, text, out, capacity)
                                      : copy(text, out, capacity);
        if (*size || is_used_up)
            return true;
        if (!text->ended && !fill_text(decoder, error))
            return false;
    }
}

void decoder_start(struct decoder *decoder, struct list *list, const struct input_rules *rules,
                   const struct stop *stop) {
    memset(decoder, 0, offsetof(struct decoder, raw.data));
    memset(&decoder->unpacked, 0, offsetof(struct held_bytes, data));
    decoder->list = list;
    decoder->rules = rules;
    decoder->stop = stop;
    decoder->is_started = list->type == LIST_WORD; /* an argument is always plain UTF-8 */
}

void decoder_finish(struct decoder *decoder) {
    if (decoder->is_converted)
        iconv_close(decoder->converter);
    if (decoder->compression == GZIP_LIST)
        inflateEnd(&decoder->gzip);
    ZSTD_freeDStream(decoder->zstd);
}
