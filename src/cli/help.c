#include "cli/help.h"

#include "permgen.h"

#include <stdio.h>

/* Two screens of 24 lines, and no line over 60 columns. */
void print_help(void) {
    fputs("Usage: permgen [OPTION]... [FILE]...\n"
          "Write every permutation of each input line, in order.\n"
          "  permgen words.txt -o out.zst    to a zstd file\n"
          "  permgen -w banana | head        as text\n"
          "  permgen words.txt -n            how big would it be?\n"
          "Input (with no FILE, or with -, standard input)\n"
          "  -w, --word=WORD      take WORD as a line; repeatable\n"
          "  --bytes, --tokens    move bytes or words, not characters\n"
          "  --separator=SEP      split tokens at SEP, not at blanks\n"
          "  --encoding=NAME      convert the lists from NAME\n"
          "  --verbatim           do not trim blanks or normalise\n"
          "  --comment=TEXT       pass over lines that start so\n"
          "  --min-word-length=N, --max-word-length=N\n"
          "  --skip-anagrams, --skip-bad-lines\n"
          "Lines (counts may be written as 2e9)\n"
          "  -k, --take=K[-M]     use K units of each word, or K to M\n"
          "  --join=TEXT          put TEXT between the units\n"
          "  --keep-duplicates    tell equal units apart\n"
          "  --starts-with=TEXT   only the lines that start so\n"
          "  -s, --skip=N         start at position N, from 0\n"
          "  -l, --limit=N        write at most N lines\n"
          "  --shard=I/N          part I of N, from 1; needs {n} in -o\n"
          "  --sample=N           N random lines; repeat with --seed=S\n"
          "Output\n"
          "  -o, --output=NAME    zstd if NAME ends in .zst\n"
          "  --format=text|zstd   whatever the name\n"
          "  --level=N            compress with libzstd, at 1 to 22\n"
          "  --no-check           leave out checksums\n"
          "  --single-frame       for readers that stop after a frame\n"
          "  --resume             continue an unfinished file\n"
          "  -f, --force          replace an existing file\n"
          "  --no-space-check     start even if it cannot fit\n"
          "Questions and file tools\n"
          "  --count, --keyspace  print the number of lines\n"
          "  -n, --dry-run        print sizes by word length\n"
          "  --rank=LINE          print the position of LINE\n"
          "  --verify [--quick]   check FILEs that permgen wrote\n"
          "  --merge              join the shard FILEs into -o NAME\n"
          "  --json               answer -n or --verify in JSON\n"
          "Resources and messages\n"
          "  --backend=NAME       auto (default), cpu or cuda\n"
          "  -T, --threads=N      default: all usable cores\n"
          "  --memory=SIZE        default: 512M\n"
          "  --chunk-size=SIZE    most text in a frame; default: 8M\n"
          "  --max-blocks=N       most blocks in a kernel launch\n"
          "  --progress, --no-progress, -q, --quiet, -v, --verbose\n"
          "  -h, --help, -V, --version\n"
          "For details, see 'man permgen'.\n",
          stdout);
}

void print_version(void) {
    printf("permgen %s\nCUDA: %s\nUnicode: %s\n", permgen_version(),
           permgen_has_cuda() ? "built in" : "not built in", permgen_unicode_version());
}
