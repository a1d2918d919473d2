/* What counts of failed and passed runs can show. */
#pragma once

#include <stddef.h>

typedef struct {
    size_t failed; /* With the failure that is being searched for. */
    size_t passed;
    size_t other; /* Ended in some other way, which shows nothing. */
} jw_tally;

typedef enum { JW_RUN_FAILED, JW_RUN_PASSED, JW_RUN_OTHER } jw_run_outcome;

static inline void jw_tally_add(jw_tally *tally, jw_run_outcome outcome) {
    tally->failed += outcome == JW_RUN_FAILED;
    tally->passed += outcome == JW_RUN_PASSED;
    tally->other += outcome == JW_RUN_OTHER;
}

static inline size_t jw_tally_runs(jw_tally tally) {
    return tally.failed + tally.passed + tally.other;
}

static inline double jw_tally_rate(jw_tally tally) {
    return tally.failed ? (double)tally.failed / (double)jw_tally_runs(tally) : 0;
}

/* If a change makes no difference: the chance that all the failures fall among the runs without it, and none among
 * the `passes` runs with it. This is Fisher's exact test, so it needs no estimate of the failure rate. */
double jw_chance_of_luck(jw_tally without, size_t passes);

/* How many bits a run tells, on average, about a culprit that it takes in with probability `exposure`, and that then
 * makes it fail with probability `rate`. */
double jw_information(double exposure, double rate);
/* The exposure that tells most: 1/2 for a certain failure, falling to 1/e for a rare one. */
double jw_best_exposure(double rate);
