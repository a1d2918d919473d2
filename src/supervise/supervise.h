/* Runs a command and watches every JVM under it. docs/run.md explains the mechanism.
 *
 * The caller's process is the one that the user's shell knows: it only relays signals. Its child, the watcher, starts
 * and traces the command. So the watcher keeps going while the job is stopped, and can stay behind with a daemon. */
#pragma once

#include "base/error.h"
#include "snapshot/snapshot.h"

/* What became of one JVM. */
typedef struct {
    int pid;
    bool timed_out;              /* Otherwise it crashed. */
    const jw_snapshot *snapshot; /* NULL if none could be had. */
    const char *bundle;          /* NULL if none could be written. */
    const jw_error *error;       /* Why one of the two is missing. */
} jw_casualty;

typedef struct {
    char *const *command;
    const char *folder;  /* For bundles. */
    uint64_t timeout_ns; /* 0 for none. */
    bool every_thread;   /* Never let a thread go, whatever tracing it costs. */
    /* Both are called in child processes, where only standard error is open. */
    void (*captured)(const jw_casualty *jvm);
    void (*warn)(const jw_error *problem);
} jw_supervision;

typedef struct {
    int status; /* The command's, as from wait(). */
    bool timed_out;
} jw_outcome;

/* Takes over the calling process, which must have one thread, and descriptors 0 to 2 in use: blocks every signal, and
 * closes every file but standard error. A command that cannot be started is a warning, and exits with 126 or 127 as
 * in a shell. */
JW_MUST_USE jw_error *jw_supervise(const jw_supervision *supervision, jw_outcome *outcome);
