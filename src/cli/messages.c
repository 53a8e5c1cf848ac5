#include "cli/messages.h"

#include "cli/progress.h"

#include "job/options.h"
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <utf8proc.h>

enum { MESSAGE_BYTES = 16384 }; /* room for any of the library's */

/* The size of the UTF-8 character at `text`. 0 if it is invalid, or could move the cursor or turn
 * the direction of the text around it. */
static size_t printable_size(const unsigned char *text, size_t length) {
    int32_t point;
    const utf8proc_ssize_t size = utf8proc_iterate(text, (utf8proc_ssize_t)length, &point);
    const bool reorders =
        (point >= 0x2028 && point <= 0x202E) || (point >= 0x2066 && point <= 0x2069);
    return size < 0 || utf8proc_category(point) == UTF8PROC_CATEGORY_CC || reorders ? 0
                                                                                    : (size_t)size;
}

/* Returns about how many columns it took. */
static int print_escaped(const char *text, size_t length) {
    int columns = 0;
    for (const unsigned char *at = (const unsigned char *)text, *end = at + length; at < end;) {
        const size_t size = printable_size(at, (size_t)(end - at));
        columns += size ? (int)fwrite(at, size, 1, stderr) : fprintf(stderr, "\\x%02x", *at);
        at += size ? size : 1;
    }
    return columns;
}

/* On a terminal, lines break between words. Standard error is line-buffered, so elsewhere each
 * message goes out whole. */
__attribute__((format(printf, 1, 0))) static void say_list(const char *format, va_list arguments) {
    char message[MESSAGE_BYTES];
    vsnprintf(message, sizeof message, format, arguments);
    const int width = terminal_columns();
    flockfile(stderr);
    progress_erase();
    int column = fprintf(stderr, "permgen:");
    for (const char *word = message;; word++) {
        const size_t length = strcspn(word, " ");
        if (width && word != message && column + 1 + (int)length >= width)
            column = fprintf(stderr, "\n ") - 1;
        column += fprintf(stderr, " ");
        column += print_escaped(word, length);
        word += length;
        if (!*word)
            break;
    }
    fputc('\n', stderr);
    funlockfile(stderr);
}

void say(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    say_list(format, arguments);
    va_end(arguments);
}

permgen_status complain(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    say_list(format, arguments);
    va_end(arguments);
    fputs("Try 'permgen --help'.\n", stderr);
    return PERMGEN_BAD_USAGE;
}

permgen_status report(const permgen_job *job, permgen_status status) {
    if (status == PERMGEN_BAD_USAGE)
        complain("%s", permgen_message(job));
    else if (status != PERMGEN_OK && status != PERMGEN_CLOSED_PIPE)
        say("%s", permgen_message(job));
    return status;
}

void print_short_usage(void) {
    fputs("Usage: permgen [OPTION]... [FILE]...\n"
          "Name a list of words, or give one with -w:\n"
          "  permgen words.txt -o out.zst\n"
          "  permgen -w banana\n"
          "Try 'permgen --help'.\n",
          stderr);
}

static void print_option(const struct option *option) {
    enum { HELP_COLUMN = 23 };
    int width = option->letter ? printf("  -%c, --%s", option->letter, option->name)
                               : printf("  --%s", option->name);
    if (option->value_name)
        width += printf("=%s", option->value_name);
    printf("%*s%s\n", HELP_COLUMN - width, "", option->help);
}

/* No line is over 60 columns, and the short form fits a screen of 24. */
void print_help(bool is_short) {
    static const char *const heading[TOPICS] = {
        [ON_UNITS] = "Which units (with no FILE, or with -, standard input)",
        [ON_LINES] = "Which lines",
        [ON_ORDER] = "Which orders",
        [ON_SELECTION] = "Which part (counts may be written as 2e9)",
        [ON_OUTPUT] = "Output",
        [ON_ACTIONS] = "Questions and file tools",
        [ON_LISTS] = "Reading lists",
        [ON_RESOURCES] = "Resources",
        [ON_MESSAGES] = "Messages",
    };
    puts("Usage: permgen [OPTION]... [FILE]...\n"
         "Write every permutation of each input line, in order.\n"
         "\n"
         "  permgen words.txt -o out.zst     to a zstd file\n"
         "  permgen -w banana | head         as text\n"
         "  permgen --pool pieces.txt -k 2-  arrange the lines\n"
         "  permgen words.txt -n             how big would it be?");
    if (is_short)
        putchar('\n');
    for (enum topic topic = 0; topic < TOPICS; topic++) {
        if (!is_short)
            printf("\n%s\n", heading[topic]);
        for (size_t id = JOB_OPTIONS; id < JOB_OPTIONS + ALL_OPTIONS; id++) {
            const struct option *option =
                &option_table[id % ALL_OPTIONS]; /* the program's own first */
            if (option->topic == topic && (option->is_common || !is_short))
                print_option(option);
        }
    }
    puts(is_short ? "For all options, see 'permgen --help'." : "\nFor details, see 'man permgen'.");
}
