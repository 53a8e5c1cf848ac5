#include "input/decoder.h"

#include <errno.h>

#define MAGIC(text)                                                                                \
    { (const uint8_t *)(text), sizeof(text) - 1 }

enum { SNIFF_BYTES = 64 };

static struct bytes unused(const struct layer *layer) {
    return (struct bytes){layer->data + layer->from, layer->to - layer->from};
}

static void make_room(struct layer *layer) {
    memmove(layer->data, layer->data + layer->from, layer->to - layer->from);
    layer->to -= layer->from;
    layer->from = 0;
}

static bool fill_raw(struct decoder *decoder, struct error *error) {
    struct layer *raw = &decoder->raw;
    size_t size;
    make_room(raw);
    if (!list_read(decoder->list, raw->data + raw->to, sizeof raw->data - raw->to, &size,
                   decoder->stop, error))
        return false;
    raw->to += size;
    raw->ended = size == 0;
    return true;
}

static bool fill_unpacked(struct decoder *decoder, struct error *error) {
    struct layer *raw = &decoder->raw, *unpacked = &decoder->unpacked;
    make_room(unpacked);
    ZSTD_outBuffer out = {unpacked->data, sizeof unpacked->data, unpacked->to};
    while (stop_check(decoder->stop, error)) {
        ZSTD_inBuffer in = {raw->data, raw->to, raw->from};
        const size_t hint = ZSTD_decompressStream(decoder->zstd, &out, &in);
        if (ZSTD_isError(hint))
            return fail_input(error, "%s: cannot be decompressed: %s", decoder->list->name,
                              ZSTD_getErrorName(hint));
        if (in.pos > raw->from || out.pos > unpacked->to)
            decoder->inside_frame = hint != 0;
        raw->from = in.pos;
        unpacked->ended = out.pos == unpacked->to && raw->from == raw->to && raw->ended;
        if (unpacked->ended && decoder->inside_frame)
            return fail_input(error, "%s: the zstd data is cut short", decoder->list->name);
        if (unpacked->ended || out.pos > unpacked->to) {
            unpacked->to = out.pos;
            return true;
        }
        if (raw->from == raw->to && !fill_raw(decoder, error))
            return false;
    }
    return false;
}

/* The list's text, still in its own encoding. */
static struct layer *text_layer(struct decoder *decoder) {
    return decoder->zstd ? &decoder->unpacked : &decoder->raw;
}

static bool fill_text(struct decoder *decoder, struct error *error) {
    return decoder->zstd ? fill_unpacked(decoder, error) : fill_raw(decoder, error);
}

/* Gets enough bytes to tell what the list is, but never holds up a short first line. */
static bool fill_for_sniffing(struct decoder *decoder, struct error *error) {
    const struct layer *layer = text_layer(decoder);
    while (!layer->ended && layer->to < SNIFF_BYTES && !memchr(layer->data, '\n', layer->to))
        if (!fill_text(decoder, error))
            return false;
    return true;
}

static bool is_zstd(struct bytes head) {
    const uint64_t magic = head.size >= 4 ? get_le(head.data, 4) : 0;
    return magic == ZSTD_MAGICNUMBER ||
           (magic & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START;
}

/* Every byte of bzip2's magic is printable, so binary data has to follow it too. */
static bool is_bzip2(struct bytes head) {
    if (head.size < 14 || memcmp(head.data, "BZh", 3) != 0)
        return false;
    if (memcmp(head.data + 4, "\x17\x72\x45\x38\x50\x90", 6) == 0)
        return true;
    if (memcmp(head.data + 4, "1AY&SY", 6) != 0)
        return false;
    for (size_t i = 10; i < MIN(head.size, SNIFF_BYTES); i++)
        if (head.data[i] < '\t')
            return true;
    return false;
}

static bool refuse_archive(const struct decoder *decoder, struct bytes head, struct error *error) {
    static const struct archive {
        struct bytes magic;
        const char *name, *unpacker;
    } archives[] =
        {
            {MAGIC("\x1F\x8B\x08"), "a gzip", "gzip -dc"},
            {MAGIC("\xFD\x37zXZ\0"), "an xz", "xz -dc"},
            {MAGIC("PK\3\4"), "a zip", "unzip -p"},
            {MAGIC("PK\5\6"), "a zip", "unzip -p"},
        },
      bzip2 = {.name = "a bzip2", .unpacker = "bzip2 -dc"};

    const struct archive *found = is_bzip2(head) ? &bzip2 : NULL;
    for (size_t i = 0; i < LENGTH_OF(archives); i++)
        if (bytes_start_with(head, archives[i].magic))
            found = &archives[i];
    return !found || fail_input(error, "%s:1: is %s file; unpack it first: %s FILE | permgen",
                                decoder->list->name, found->name, found->unpacker);
}

static bool open_converter(const char *encoding, iconv_t *converter) {
    *converter = iconv_open("UTF-8", encoding);
    return (intptr_t)*converter != -1;
}

bool encoding_is_known(const char *name) {
    iconv_t converter;
    /* To iconv, an empty name is the locale's encoding, and a slash starts flags that lose text. */
    if (!*name || strchr(name, '/') || !open_converter(name, &converter))
        return false;
    iconv_close(converter);
    return true;
}

static bool choose_encoding(struct decoder *decoder, struct bytes head, struct error *error) {
    static const struct {
        struct bytes mark;
        const char *encoding;
    } marks[] = {
        {MAGIC("\xEF\xBB\xBF"), NULL},       {MAGIC("\xFF\xFE\0\0"), "UTF-32LE"},
        {MAGIC("\0\0\xFE\xFF"), "UTF-32BE"}, {MAGIC("\xFF\xFE"), "UTF-16LE"},
        {MAGIC("\xFE\xFF"), "UTF-16BE"},
    };
    const char *encoding = decoder->rules->encoding;
    for (size_t i = LENGTH_OF(marks); i--;) /* backwards, so that the longer mark wins */
        if (bytes_start_with(head, marks[i].mark))
            encoding = marks[i].encoding;
    if (!encoding || decoder->rules->bytes)
        return true;
    if (!open_converter(encoding, &decoder->converter))
        return fail_errno(error, "%s: cannot convert from %s", decoder->list->name, encoding);
    decoder->encoding = encoding;
    return true;
}

static bool sniff(struct decoder *decoder, struct error *error) {
    decoder->started = true;
    if (decoder->list->type == LIST_WORD)
        return true;
    if (!fill_for_sniffing(decoder, error))
        return false;
    if (is_zstd(unused(&decoder->raw))) {
        decoder->zstd = ZSTD_createDStream();
        if (!decoder->zstd)
            return fail_memory(error);
        if (!fill_for_sniffing(decoder, error))
            return false;
    }
    const struct bytes head = unused(text_layer(decoder));
    return refuse_archive(decoder, head, error) && choose_encoding(decoder, head, error);
}

/* The size of a newline in the encoding: skipping by less would lose step in UTF-16. */
static size_t code_unit_bytes(const char *encoding) {
    char newlines[] = "\n\n", out[32], *in = newlines, *end = out;
    size_t room = sizeof out, before = room;
    iconv_t back = iconv_open(encoding, "UTF-8");
    if ((intptr_t)back == -1)
        return 1;
    for (int i = 0; i < 2; i++) { /* the first may come with a byte order mark */
        before = room;
        iconv(back, &in, &(size_t){1}, &end, &room);
    }
    iconv_close(back);
    return MAX(before - room, 1);
}

/* Converts what the layer holds, up to a character that is not all there yet. */
static size_t convert(struct decoder *decoder, struct layer *text, uint8_t *out, size_t capacity) {
    char *in = (char *)text->data + text->from, *end = (char *)out;
    size_t left = text->to - text->from, room = capacity - 1;
    if (!left && text->ended) /* some encodings hold a letter back, in case an accent follows */
        iconv(decoder->converter, NULL, NULL, &end, &room);
    else if (iconv(decoder->converter, &in, &left, &end, &room) == (size_t)-1 &&
             (errno == EILSEQ || (errno == EINVAL && text->ended))) {
        if (!decoder->code_unit_bytes)
            decoder->code_unit_bytes = code_unit_bytes(decoder->encoding);
        left -= MIN(left, decoder->code_unit_bytes);
        *end++ = '\xFF';
    }
    text->from = text->to - left;
    return (size_t)(end - (char *)out);
}

static size_t copy(struct layer *text, uint8_t *out, size_t capacity) {
    const size_t size = MIN(capacity, text->to - text->from);
    memcpy(out, text->data + text->from, size);
    text->from += size;
    return size;
}

bool decoder_read(struct decoder *decoder, uint8_t *out, size_t capacity, size_t *size,
                  struct error *error) {
    if (!decoder->started && !sniff(decoder, error))
        return false;
    struct layer *text = text_layer(decoder);
    for (;;) {
        const bool spent = text->ended && text->from == text->to;
        *size =
            decoder->encoding ? convert(decoder, text, out, capacity) : copy(text, out, capacity);
        if (*size || spent)
            return true;
        if (!text->ended && !fill_text(decoder, error))
            return false;
    }
}

void decoder_start(struct decoder *decoder, struct list *list, const struct input_rules *rules,
                   const struct stop *stop) {
    memset(decoder, 0, offsetof(struct decoder, raw.data));
    memset(&decoder->unpacked, 0, offsetof(struct layer, data));
    decoder->list = list;
    decoder->rules = rules;
    decoder->stop = stop;
}

void decoder_finish(struct decoder *decoder) {
    if (decoder->encoding)
        iconv_close(decoder->converter);
    ZSTD_freeDStream(decoder->zstd);
    decoder->encoding = NULL;
    decoder->zstd = NULL;
}
