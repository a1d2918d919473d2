/* The process that starts the command, traces it and acts on what happens. It talks to its parent, the relay, over a
 * socket. */
#pragma once

#include "supervise/supervise.h"

#include <signal.h>

/* To the watcher: a signal that the relay received. */
typedef struct {
    int number, sender;
} jw_relayed_signal;

/* To the relay: once when the command has started, and once when it has ended. */
typedef struct {
    int command;
    bool ended;
    bool watcher_stays; /* The command left processes behind. */
    jw_outcome outcome;
} jw_watcher_news;

/* What the command would have inherited without us. */
typedef struct {
    sigset_t blocked;
    struct sigaction on_child;
} jw_inheritance;

/* The whole life of the watcher. `signals` is a signalfd for every signal. */
void jw_watch(const jw_supervision *supervision, const jw_inheritance *inheritance, int channel, int signals);

/* Closes all but these two and standard error, so that a pipe ends when the command closes it. */
void jw_close_inherited(int channel, int signals);
