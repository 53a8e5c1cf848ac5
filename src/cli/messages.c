#include "cli/messages.h"

#include "cli/progress.h"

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
