/* All that the search knows about one kind of VM: how to spell its options, and how to read its logs. Options are
 * strings of JVM arguments with spaces between them. No argument holds a space. */
#pragma once

#include "bisect/lab.h"
#include "snapshot/snapshot.h"

typedef enum { JW_RULE_ONLY, JW_RULE_EXCLUDE, JW_RULE_DONT_INLINE } jw_method_rule;

typedef struct {
    jw_tier tier;
    const char *off; /* Turns off this tier and those listed before it. */
} jw_tier_switch;

/* An option that lets the compiler do more as its value rises. */
typedef struct {
    const char *name;
    const char *prefix; /* The option, without its value. */
    int first;          /* The lowest value. */
    size_t count;
    const char *const *words; /* The values, if they are not numbers. */
} jw_dial;

typedef struct jw_dialect jw_dialect;
struct jw_dialect {
    const char *id; /* As journals spell it. */
    jw_vm_kind vm;
    const char *variable; /* The environment variable that carries the options. */
    const char *caveat;   /* For every result. */
    jw_tier_switch tiers[2];
    const char *in_step;         /* Makes the program wait for each compilation. */
    const char *quiet;           /* Keeps the VM from echoing rules into the program's output. */
    const jw_dial *dials;        /* Coarsest first, ended by {0}. */
    bool only_scope;             /* Has no scope but JW_SCOPE_ONLY. */
    const char *const *refusals; /* What the VM prints about a bad option, ended by NULL. */

    /* Options that may make a failure likelier, best first. `narrowed` says that few methods are compiled. */
    void (*list_provocations)(jw_arena *arena, const jw_survey *vm, bool narrowed, jw_strings *options);
    /* Single arguments that each turn off one of the tier's optimisations. */
    void (*list_switches)(jw_arena *arena, const jw_survey *vm, jw_tier tier, const jw_strings *intrinsics,
                          jw_strings *options);
    const char *(*spell_rule)(jw_arena *arena, jw_tier tier, jw_method_rule rule, const jw_method *method);
    /* The options as the VM needs them: unlocked, or merged. */
    const char *(*complete)(jw_arena *arena, const jw_survey *vm, const char *options);

    /* Writes what the trial needs into `folder`, and gives all the run's options. `vm` is NULL if it is not known. */
    jw_error *(*prepare)(const jw_dialect *dialect, jw_arena *arena, const jw_survey *vm, const jw_trial *trial,
                         const char *folder, const char **options);
    /* Adds one JVM's log, whose file name starts with the dialect's id, to the survey. */
    void (*read_log)(jw_arena *arena, FILE *log, jw_logging logging, jw_survey *survey);
    /* Removes what the JVM that wrote this log has left elsewhere. May be NULL. */
    void (*tidy)(const char *log_name);
};

extern const jw_dialect jw_hotspot_dialect, jw_hotspot_tool_dialect, jw_openj9_dialect;

/* In the order of preference, ended by NULL. */
extern const jw_dialect *const jw_dialects[];

/* The name that a JVM's crash log starts with, in a run's folder. */
#define JW_CRASH_LOG "crash"

/* Leaves out of `second` the arguments that `first` has. */
const char *jw_join_options(jw_arena *arena, const char *first, const char *second);
jw_strings jw_split_options(jw_arena *arena, const char *options);

/* Letters, digits and underscores: what the names of flags and intrinsics are made of. */
#define JW_IDENTIFIER "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

/* Of the JDK's own class library. */
bool jw_is_library_method(const jw_method *method);
/* The name of a method, given that of its class with dots or slashes, as jw_method.name has it. */
const char *jw_stable_method_name(jw_arena *arena, const char *holder, size_t holder_size, const char *method,
                                  size_t method_size);

/* Reads a line without its end. The part that does not fit is dropped. */
bool jw_read_log_line(FILE *log, char *line, int size);
enum { JW_LOG_LINE_SIZE = 8192 };

/* For a file of options that was opened with fopen, perhaps in vain. */
JW_MUST_USE jw_error *jw_close_options_file(FILE *file, const char *path);
