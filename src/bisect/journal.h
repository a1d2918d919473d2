/* The journal: a line of JSON for each run that has finished. docs/bisect.md describes the format.
 *
 * It holds no state of the search. The search depends on nothing but how its runs went, so it resumes by starting
 * over and being given the recorded runs when it asks for them. */
#pragma once

#include "bisect/lab.h"

enum { JW_JOURNAL_FORMAT = 1 };

/* What a journal's runs mean depends on these. */
typedef struct {
    char *const *command;
    const char *pattern; /* May be NULL. */
    double timeout;
} jw_journal_subject;

/* A zeroed journal keeps nothing. */
typedef struct {
    jw_arena *arena;
    FILE *file;
    const char *path;
    JW_VECTOR(struct jw_journal_entry *) entries; /* Those that it held when it was opened. */
    jw_dictionary queues;                         /* Those not yet taken, by the key of their trial. */
    size_t first_untaken;
} jw_journal;

/* Creates the file, or reads it. One that is damaged, in use, or of another subject is left as it is. */
JW_MUST_USE jw_error *jw_journal_open(jw_journal *journal, jw_arena *arena, const char *path,
                                      const jw_journal_subject *subject);
void jw_journal_close(jw_journal *journal);

/* Takes the next recorded run of this trial, if there is one. */
bool jw_journal_take(jw_journal *journal, const char *key, jw_observation *seen);
/* How many jobs the search had at the first run that is not yet taken, or 0. */
size_t jw_journal_next_jobs(jw_journal *journal);
/* The run is on the disk when this returns. */
JW_MUST_USE jw_error *jw_journal_add(jw_journal *journal, const char *key, size_t jobs, const jw_observation *seen);
