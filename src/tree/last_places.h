/* The rows below a node whose children are known with no counting. Those are mostly the last few
 * places, where nearly all of a walk's time goes. Of the node, only its text, its path and its
 * stock's counts are kept up. */
#ifndef TREE_LAST_PLACES_H
#define TREE_LAST_PLACES_H

#include "tree/couples.h"

enum {
    LISTED_PLACES = 4,
    FEW_LENGTHS = 64,
    LISTED_SET_BITS = 8,
};

struct listed_set {
    uint64_t spellings; /* 0 if there is no list */
    uint32_t lines, unit[FEW_SPELLINGS];
};

struct last_places {
    struct node *node;
    struct row *row;
    struct row_consumer consumer;

    /* Units, by the free places left less 1: all in stock, and those that are still required. */
    uint32_t in_stock[LISTED_PLACES][ROW_MAX_LINES];
    uint32_t missing_units[LISTED_PLACES][LISTED_PLACES + VECTOR_SLACK / sizeof(uint32_t)];

    /* For a tree with few spellings, and limits on length. */
    bool has_sets;
    /* Entry FEW_LENGTHS + n has the spellings that are shorter than n. It goes as far beyond the
     * real lengths on either side, so that a limit less a length needs no check. */
    uint64_t shorter_than[3 * FEW_LENGTHS + 1];
    struct listed_set listed[1 << LISTED_SET_BITS]; /* by a hash */
    uint32_t unit_of[FEW_SPELLINGS];
    uint32_t of_length[FEW_LENGTHS]; /* how many units the stock has */
    struct couples couples;
};

/* Whether bounds alone tell which nodes below have lines of a fitting length. They do if exchanging
 * one unit for another can never jump over all such lengths. */
bool node_has_wide_limits(const struct node *node);

/* For each piece. The row has all but its lines. */
void last_places_start(struct last_places *last, struct node *node, struct row *row,
                       struct row_consumer consumer);

/* Just after that: gives the piece's rows couples as units, if they suit it. */
void last_places_try_couples(struct last_places *last);

/* Whether last_places_walk() can walk the node. */
bool last_places_suit(const struct last_places *last);

/* Gives the rows below the node's children in `span`. False if the consumer wants no more. */
bool last_places_walk(struct last_places *last, struct span span);

#endif
