/* Where the search has its runs made: by the user's command (runner.h), or by a simulation. */
#pragma once

#include "base/error.h"
#include "base/map.h"
#include "base/vector.h"

enum { JW_MAX_JOBS = 256 };

typedef enum { JW_TIER_UNKNOWN, JW_TIER_C1, JW_TIER_C2, JW_TIER_JIT, JW_TIER_AOT, JW_TIER_COUNT } jw_tier;
#define JW_TIER_BIT(tier) (1u << (tier))

typedef struct {
    const char *name;       /* "demo.Checksum.mix". A `*` stands for the part that differs from run to run. */
    const char *descriptor; /* NULL stands for all overloads. */
    unsigned tiers;         /* Those that compiled it on its own. None, if it was only called. */
    uint64_t id;            /* A hash of the name and descriptor, which journals store. */
} jw_method;

typedef JW_VECTOR(jw_method *) jw_methods;

typedef struct {
    const char *name, *value;
    const char *kind; /* In the VM's words: "C2 diagnostic". */
} jw_flag;

/* What the logs of a run's JVMs told. A zeroed survey is empty. */
typedef struct {
    const struct jw_dialect *dialect; /* NULL if no JVM wrote a log. */
    const char *version;
    unsigned tiers;           /* Those that are turned on. */
    const char *command_file; /* The user's own file of compiler commands. */
    bool limited;             /* The user's own options name the only methods to compile. */
    JW_VECTOR(jw_flag) flags;
    jw_methods methods;
    jw_strings intrinsics;
    jw_dictionary known;
} jw_survey;

/* The survey's one record of this method, which is added if it is new. NULL if the arena is exhausted. */
jw_method *jw_survey_method(jw_arena *arena, jw_survey *survey, const char *name, const char *descriptor);
void jw_survey_intrinsic(jw_arena *arena, jw_survey *survey, const char *name);
/* NULL if the VM has no such flag. */
const jw_flag *jw_survey_flag(const jw_survey *survey, const char *name);

/* What becomes of the methods that a trial does not allow. */
typedef enum {
    JW_SCOPE_ALL,       /* Nothing: the trial has no list. */
    JW_SCOPE_ONLY,      /* No other is compiled on its own, listed or not. Inlining is left to the VM. */
    JW_SCOPE_STRICT,    /* The same, and the rest of the list is not inlined either. */
    JW_SCOPE_EXCLUDING, /* The rest of the list is neither compiled nor inlined. What is not listed is left alone. */
} jw_scope;

typedef enum {
    JW_LOG_NOTHING,
    JW_LOG_VM,      /* Its dialect, version and flags. */
    JW_LOG_METHODS, /* What it compiles. */
    JW_LOG_DETAILS, /* The intrinsics too. Such a log is large. */
} jw_logging;

/* One way to run the command. */
typedef struct {
    const char *options; /* JVM arguments, with spaces between them. */
    jw_scope scope;
    jw_method *const *methods; /* The first `allowed` of these `count` may be compiled. */
    size_t allowed, count;
    jw_logging logging;
    bool afresh;       /* Counted apart from earlier runs that were just like it. */
    bool untouched;    /* No option at all is passed, not even for the crash log. */
    double time_limit; /* In seconds, for when the user gave none. 0 is none. */
} jw_trial;

/* Names the trial, in tallies and in journals. */
const char *jw_trial_key(jw_arena *arena, const jw_trial *trial);

#define JW_FAILURE_EXIT "exit status"
#define JW_FAILURE_MATCH "matching output"
#define JW_FAILURE_TIMEOUT "timeout"

/* How a run went. */
typedef struct {
    bool finished;       /* If not, it was interrupted, and nothing else is set. */
    bool refused;        /* A JVM complained about an option. */
    const char *failure; /* Its kind: "exit status 1", "JVM crash". NULL if it passed. */
    const char *detail;  /* What tells it from others of its kind, or "". */
    const char *suspect; /* The method that a crash points at. */
    double seconds;
    const jw_survey *survey; /* If the trial asked for a log, and a JVM wrote one. */
} jw_observation;

typedef struct jw_lab jw_lab;
struct jw_lab {
    /* How many trials to run at once next, up to JW_MAX_JOBS. */
    size_t (*width)(jw_lab *lab);
    /* Runs each trial once. `vm` is NULL until a run has shown what the VM is. What the observations point to
     * lives as long as the lab. */
    jw_error *(*run)(jw_lab *lab, const jw_survey *vm, const jw_trial *trials, size_t count, jw_observation *seen);
};
