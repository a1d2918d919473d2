/* The lab that runs the user's command. Options reach its JVMs through the environment. */
#pragma once

#include "bisect/journal.h"

typedef struct {
    jw_journal_subject subject;
    size_t jobs;
    const char *journal_path; /* May be NULL. */
    int stop;                 /* When this descriptor becomes readable, the runs are interrupted. */
} jw_runner_settings;

typedef struct jw_runner jw_runner;

/* What the settings point to must outlive the runner. */
JW_MUST_USE jw_error *jw_runner_open(const jw_runner_settings *settings, jw_runner **runner);
void jw_runner_close(jw_runner *runner);

jw_lab *jw_runner_lab(jw_runner *runner);
/* How many runs the journal held at the start. */
size_t jw_runner_recorded(const jw_runner *runner);
