/* Signs in a plan that lines are copies of others, or nearly so. libzstd finds such copies, and the
 * parses mostly do not, since they see only shapes. */
#ifndef ENCODE_LIKENESS_H
#define ENCODE_LIKENESS_H

#include "core/piece.h"

/* How many kinds are spelled just as an earlier one is, as kept duplicates are. */
unsigned count_equal_kinds(const struct piece *piece);

/* With no join, "a" and "b" spell "ab". That matters where a few units come again and again. */
bool has_compound_kinds(const struct piece *piece);

/* Whether most kinds make the same text in either order with the next, as "aa" and "aaa" do. */
bool has_commuting_kinds(const struct piece *piece);

/* Whether most units differ from the one before only in a last ASCII letter, as numbers do, or are
 * mostly their common ends. */
bool has_alike_units(const struct piece *piece);

/* Whether its kinds have just one byte between their common ends, as letters do. */
bool differ_in_one_byte(const struct piece *piece);

/* As a sentence's letters are, with kept duplicates. A trial sees too few of such lines to find the
 * copies that libzstd soon will. */
bool has_long_lines_of_equal_letters(const struct piece *piece);

enum { WIDE_LETTER_BYTES = 2 };

/* Whether they seem to be three or four bytes of UTF-8, as kana and emoji are, going by the first
 * one and by their total. Such letters mostly differ in the last byte. */
bool has_long_letters(const struct piece *piece);

/* Most lines then differ from one just above only in a byte or two. */
bool has_long_rows_of_letters(const struct piece *piece);

/* Whether its lines are two halves of one length, which has no extra bits. */
bool has_free_halves(const struct piece *piece);

/* Whether it has such halves, or slightly longer ones in long rows, and enough places that they
 * take too few bits for libzstd to beat. */
bool has_cheap_bands(const struct piece *piece);

/* Whether it has rows of such units as "img3.jpg" and "img4.jpg", where libzstd may beat bands by
 * spelling one byte a line. A suffix rules that out, since it mostly makes variants. */
bool has_rows_of_near_copies(const struct piece *piece);

/* The word that the last piece was of. Starts as zeros. Its sets have a bit for each letter. */
struct last_word {
    uint64_t odd_letters; /* that it has an odd number of */
    uint64_t letters;     /* of its first piece's stock; wide ones go by their last bytes */
    uint64_t kept;        /* those of them that the word before it had too */
    uint64_t exchanged;   /* if it differs from that word in one letter, or in digits: those */
    bool exists;
    bool is_alike; /* it seems to differ so, as "secret10" does from "secret9" */
};

/* Call it for each of a chunk's pieces in turn. False if the piece tells nothing of its word. */
bool follow_words(struct last_word *last, const struct piece *piece);

/* About how many of the last piece's lines the word before had too, as in a sorted list. */
uint32_t lines_of_word_before(const struct last_word *last, const struct piece *piece);

#endif
