#include "cli/answers.h"

#include "cli/messages.h"
#include "cli/progress.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { COUNT_TEXT_BYTES = 32 };

/* With commas, or as a power of ten if there are more than `most_digits`, which is at most 21. */
static const char *count_text(const char *digits, size_t most_digits, char out[COUNT_TEXT_BYTES]) {
    const size_t length = strlen(digits);
    if (length > most_digits) {
        snprintf(out, COUNT_TEXT_BYTES, "%c.%.2se%u", *digits, digits + 1, (unsigned)(length - 1));
        return out;
    }
    char *end = out;
    for (size_t i = 0; i < length; i++) {
        if (i && (length - i) % 3 == 0)
            *end++ = ',';
        *end++ = digits[i];
    }
    *end = '\0';
    return out;
}

static const char *lines_noun(const char *digits) {
    return strcmp(digits, "1") == 0 ? "line" : "lines";
}

struct table {
    bool is_pool; /* so a row is a number of units taken */
    size_t rows;  /* printed so far */
};

/* The table fits 60 columns. */
static void print_table_row(void *context, const permgen_row *row) {
    struct table *table = context;
    static const char layout[] = "%6s %7s %11s %9s %11s %10s\n";
    char length[16], words[24], text[5][COUNT_TEXT_BYTES];
    progress_erase();
    if (!table->rows++)
        printf(layout, table->is_pool ? "take" : "length", "words", "lines", "text", "total lines",
               "total text");
    snprintf(length, sizeof length, "%u", row->word_length);
    snprintf(words, sizeof words, "%" PRIu64, row->words);
    printf(layout, length, count_text(words, 6, text[0]), count_text(row->lines, 9, text[1]),
           permgen_size_text(row->text_bytes, text[2]), count_text(row->total_lines, 9, text[3]),
           permgen_size_text(row->total_text_bytes, text[4]));
}

static void print_json_row(void *context, const permgen_row *row) {
    progress_erase();
    printf("%s{\"length\": %u, \"words\": \"%" PRIu64 "\", \"lines\": \"%s\", "
           "\"text_bytes\": \"%s\"}",
           ((struct table *)context)->rows++ ? ", " : "{\"lengths\": [", row->word_length,
           row->words, row->lines, row->text_bytes);
}

static void print_totals(const permgen_job *job, bool has_rows, bool json) {
    const char *lines = permgen_figure(job, PERMGEN_LINES);
    const char *exact_bytes = permgen_figure(job, PERMGEN_TEXT_BYTES);
    const char *text_bytes =
        exact_bytes ? exact_bytes : permgen_figure(job, PERMGEN_ESTIMATED_TEXT_BYTES);
    const char *file_bytes = permgen_figure(job, PERMGEN_FILE_BYTES);
    const char *parts = permgen_figure(job, PERMGEN_PARTS);
    char size[32];
    if (json) {
        printf("%s], \"lines\": \"%s\", \"%stext_bytes\": \"%s\", \"estimated_file_bytes\": \"%s\"",
               has_rows ? "" : "{\"lengths\": [", lines, exact_bytes ? "" : "estimated_",
               text_bytes, file_bytes);
        if (parts)
            printf(", \"parts\": \"%s\"", parts);
        puts("}");
        return;
    }
    printf("%s%s %s, %s%s bytes of text\n", has_rows ? "\n" : "", lines, lines_noun(lines),
           exact_bytes ? "" : "an estimated ", text_bytes);
    printf("%sfile size%s: %s\n",
           exact_bytes && strcmp(file_bytes, text_bytes) == 0 ? "" : "estimated ",
           strcmp(file_bytes, text_bytes) == 0 ? "" : ", as zstd",
           permgen_size_text(file_bytes, size));
    if (parts)
        printf("parts: %s\n", parts);
}

permgen_status print_dry_run(permgen_job *job, const char *path, bool json, bool is_pool) {
    struct table table = {is_pool, 0};
    const permgen_status status =
        permgen_measure(job, path, json ? print_json_row : print_table_row, &table);
    progress_erase();
    if (!status)
        print_totals(job, table.rows, json);
    return status;
}

void print_verified(const permgen_job *job, size_t files, bool json) {
    const char *lines = permgen_figure(job, PERMGEN_LINES);
    const char *text_bytes = permgen_figure(job, PERMGEN_TEXT_BYTES);
    char count[COUNT_TEXT_BYTES], size[32];
    if (json)
        printf("{\"files\": %zu, \"frames\": \"%s\", \"lines\": \"%s\", \"text_bytes\": \"%s\"}\n",
               files, permgen_figure(job, PERMGEN_CHUNKS), lines, text_bytes);
    else
        printf("OK: %zu file%s, %s %s, %s of text\n", files, files == 1 ? "" : "s",
               count_text(lines, 21, count), lines_noun(lines),
               permgen_size_text(text_bytes, size));
}

static double number(const permgen_job *job, permgen_figure_id figure) {
    return strtod(permgen_figure(job, figure), NULL);
}

void print_summary(const permgen_job *job, double seconds) {
    const char *path = permgen_figure(job, PERMGEN_PATH);
    if (!path)
        return;
    const char *lines = permgen_figure(job, PERMGEN_LINES);
    const double text_bytes = number(job, PERMGEN_TEXT_BYTES);
    const double file_bytes = number(job, PERMGEN_FILE_BYTES);
    const double resumed = number(job, PERMGEN_RESUMED_TEXT_BYTES);
    const char *parts = permgen_figure(job, PERMGEN_PARTS);
    char text[5][COUNT_TEXT_BYTES], in_parts[2 * COUNT_TEXT_BYTES] = "";
    if (parts)
        snprintf(in_parts, sizeof in_parts, "%s part%s, ", count_text(parts, 21, text[4]),
                 strcmp(parts, "1") == 0 ? "" : "s");
    if (resumed > 0 && !permgen_figure(job, PERMGEN_BACKEND)) /* it was already complete */
        return;
    say("%s: %s%s %s, %s of text, %s on disk, ratio %.1f, %.2f s, %s/s", path, in_parts,
        count_text(lines, 21, text[0]), lines_noun(lines), bytes_text(text_bytes, text[1]),
        bytes_text(file_bytes, text[2]), file_bytes > 0 ? text_bytes / file_bytes : 1, seconds,
        bytes_text((text_bytes - resumed) / seconds, text[3]));
}

void print_details(const permgen_job *job) {
    static const struct {
        permgen_figure_id figure;
        const char *name, *unit;
    } details[] = {
        {PERMGEN_BACKEND, "backend", ""},
        {PERMGEN_WHY_CPU, "on the CPU", ""},
        {PERMGEN_CHUNKS, "chunks", ""},
        {PERMGEN_LAUNCHES, "launches", ""},
        {PERMGEN_DIRECT_TEXT_BYTES, "direct", " bytes of text"},
        {PERMGEN_LIBZSTD_TEXT_BYTES, "libzstd", " bytes of text"},
    };
    if (!permgen_figure(job, PERMGEN_BACKEND))
        return;
    for (size_t i = 0; i < sizeof details / sizeof *details; i++)
        if (permgen_figure(job, details[i].figure))
            fprintf(stderr, "%s: %s%s\n", details[i].name, permgen_figure(job, details[i].figure),
                    details[i].unit);
}
