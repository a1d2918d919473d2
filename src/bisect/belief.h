/* A Bayesian search for the shortest prefix of a list that makes a run fail, when it fails only some of the time.
 *
 * Place 0 says that the empty prefix fails; place N, that item N is the last that is needed; and the place after the
 * last item, that even the whole list does not fail. The belief is a joint distribution over the place, the failure
 * rate, and whether the item fails alone. A failure rules places out. A pass only makes places less likely, so a
 * culprit that passed by luck comes back once the others have passed too. */
#pragma once

#include "base/vector.h"
#include "bisect/odds.h"

/* A run with the first `place` items, or with item `place` alone. */
typedef struct {
    size_t place;
    bool alone;
} jw_question;

typedef struct {
    size_t count;          /* Of items. */
    const double *weights; /* How likely each item is beside the others, never rising. NULL if they are alike. */
    double empty_fails, nothing_fails; /* The chances of the first and the last place. */
    double fails_alone;                /* The chance that the item needs none of those before it. */
    jw_tally rate;                     /* How a similar run has fared. */
} jw_prior;

typedef struct {
    jw_arena *arena;
    size_t count;
    double *before; /* The prior chance of all places before each. */
    JW_VECTOR(struct jw_stretch) stretches;
    size_t shortest_failure; /* The shortest prefix that was seen to fail, or `count`. */
    bool proven;             /* A run of `answer` alone has failed. */
    size_t answer;
} jw_belief;

/* False if the arena is exhausted. */
JW_MUST_USE bool jw_belief_start(jw_belief *belief, jw_arena *arena, const jw_prior *prior);
/* The most telling question, as number `index` of `count` that are asked at once. */
jw_question jw_belief_question(const jw_belief *belief, size_t index, size_t count);
void jw_belief_learn(jw_belief *belief, jw_question question, bool failed);
/* Whether the answer is proven, or has at least this probability. Sets `answer` if so. */
bool jw_belief_settle(jw_belief *belief, double probability);
/* The bits that are still unknown. */
double jw_belief_doubt(const jw_belief *belief);
