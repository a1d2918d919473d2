/* What the stages of a search share.
 *
 * A failure proves that a trial can fail. That a trial cannot is a claim, which may be wrong by luck. Each claim gets
 * a share of the risk that the user allows, and the shares add up to no more than the whole. */
#pragma once

#include "bisect/belief.h"
#include "bisect/bisect.h"

#define JW_RISK_TIER 0.25
#define JW_RISK_METHODS 0.25
#define JW_RISK_WORKAROUND 0.25
#define JW_RISK_OPTIMISATIONS 0.25

typedef struct {
    jw_arena *arena;
    jw_lab *lab;
    const jw_bisect_settings *settings;
    jw_bisect_result *result;
    jw_error *error;
    jw_stage stage;
    jw_dictionary tallies; /* By the key of the trial. */
    double risk;           /* Taken by the claims so far. */
    double seconds;
    double doubt; /* In bits, about the item that is being located. */

    /* The failure that is searched for, and what else the command does when it is left alone. */
    const char *failure, *detail; /* Any detail will do if that is NULL. */
    const char *suspect;
    const char *normal_failure; /* Counts as a pass: it is all that the command does when the pattern is not seen. */
    bool always_refuses;

    const jw_dialect *dialect;
    jw_trial base;        /* The whole program, with the options that provoke the failure best. */
    const char *tier_off; /* The option with which the failure was shown to go. */
    bool needs_quiet;
    const jw_survey *survey; /* Of a failing run of the whole program. */
    jw_trial narrowed;       /* Fails, with as few methods as are known to be enough. */
    jw_strings intrinsics;
} jw_search;

/* ---- evidence.c ---- */

static inline bool jw_stopped(const jw_search *search) {
    return search->result->stop != JW_STOP_NONE;
}

JW_PRINTF(2, 3) void jw_note_finding(jw_search *search, const char *format, ...);

/* How many trials to run at once. */
size_t jw_width(const jw_search *search);
/* Runs each trial once, and tallies it. Any may be left unfinished by a stop. */
void jw_run(jw_search *search, const jw_trial *trials, size_t count, jw_observation *seen);
/* Runs one trial as many times as fit at once. Returns how many that is. */
size_t jw_repeat(jw_search *search, const jw_trial *trial, jw_observation *seen);
jw_run_outcome jw_outcome_of(const jw_search *search, const jw_observation *seen);
jw_tally jw_tally_of(const jw_search *search, const jw_trial *trial);
void jw_set_tally(jw_search *search, const jw_trial *trial, jw_tally tally);
/* Whether the trial so often ends in another way that its passes say nothing. */
bool jw_is_unusable(const jw_search *search, jw_tally tally);

/* The trial with more options. */
jw_trial jw_with(jw_search *search, jw_trial trial, const char *options);

/* How many runs a trial is given to fail once. */
size_t jw_patience(const jw_search *search);
/* Runs the trial until it has failed, or has had its chance. */
bool jw_fails(jw_search *search, const jw_trial *trial);
/* The same with a log. If no run fails, gives the last log. NULL if there is none. */
const jw_survey *jw_take_survey(jw_search *search, jw_trial trial, jw_logging logging);

typedef enum { JW_CURED, JW_NOT_CURED, JW_UNCLEAR } jw_cure;

/* Runs both until `trial` fails, or has passed so often that luck is ruled out. The claim may take this `share` of the
 * risk, and is one of `tries` that could each come out by luck. */
jw_cure jw_cures(jw_search *search, const jw_trial *trial, const jw_trial *failing, double share, size_t tries);

/* Asks the belief's questions, each as `make_trial` puts it, until it is settled. False if the search stopped. */
typedef jw_trial jw_trial_maker(jw_search *search, const void *context, jw_question question);
bool jw_locate(jw_search *search, jw_belief *belief, jw_trial_maker *make_trial, const void *context);

/* ---- The stages ---- */

/* baseline.c: finds what the failure is and how often it shows. False if there is nothing to search for. */
bool jw_measure_rate(jw_search *search);
/* Adds to the trial's options whatever makes it fail more often. */
void jw_provoke(jw_search *search, jw_trial *trial, bool narrowed);

/* Whether the whole program can be made to fail a second time. */
bool jw_recurs(jw_search *search);

/* methods.c */
typedef struct {
    jw_trial trial;   /* Fails. The methods that it allows are the culprits, inlined ones last. */
    size_t own_count; /* How many of them are not known to matter by being inlined. */
    jw_trial roots;   /* Fails too, and leaves inlining to the VM. */
} jw_culprits;

/* Finds a smallest set of methods with which `whole` fails. False if there is none to be found. */
bool jw_find_culprits(jw_search *search, const jw_trial *whole, jw_culprits *culprits);
/* Whether the culprits' trial is shown to pass with no method at all. */
jw_cure jw_check_culprits(jw_search *search, const jw_culprits *culprits);

/* advice.c */
void jw_find_reproducer(jw_search *search, const jw_culprits *culprits);
/* Whether the command is cured by keeping the compiler from these methods, and perhaps from some more. */
bool jw_avoid_methods(jw_search *search, const jw_culprits *culprits);
/* Turns off an optimisation for all methods, or else a whole compiler. */
jw_cure jw_avoid_broadly(jw_search *search);

/* optimisations.c */
void jw_find_optimisations(jw_search *search);
void jw_read_dials(jw_search *search);
