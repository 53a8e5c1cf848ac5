#include "cli/messages.h"

#include "cli/progress.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { MESSAGE_BYTES = 12000 };

/* The size of the printable UTF-8 character at `text`, or 0 if there is none. */
static size_t printable_size(const unsigned char *text) {
    static const unsigned least[] = {0, ' ', 0xA0, 0x800, 0x10000};
    const size_t size = *text < 0x7F   ? 1
                        : *text < 0xC0 ? 0
                        : *text < 0xE0 ? 2
                        : *text < 0xF0 ? 3
                                       : 4;
    unsigned point = size > 1 ? *text & 0x7FU >> (size - 1) : *text;
    for (size_t i = 1; i < size; i++) {
        if ((text[i] & 0xC0) != 0x80)
            return 0;
        point = point << 6 | (text[i] & 0x3F);
    }
    const int reorders =
        (point >= 0x2028 && point <= 0x202E) || (point >= 0x2066 && point <= 0x2069);
    const int is_character = point <= 0x10FFFF && (point < 0xD800 || point > 0xDFFF);
    return point >= least[size] && is_character && !reorders ? size : 0;
}

/* Returns about how many columns it took. */
static int print_escaped(const char *text, size_t length) {
    int columns = 0;
    for (const unsigned char *at = (const unsigned char *)text, *end = at + length; at < end;) {
        const size_t size = printable_size(at);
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
