/* Which threads are traced.
 *
 * All are, except that a JVM has a budget of stops. A thread that overspends it, by taking signals or starting threads
 * without pause, is let go, and so is one that another jaywalk borrows. Sweeps then take back such threads and
 * whatever they started meanwhile. */
#pragma once

#include "base/vector.h"

typedef enum { JW_COST_SIGNAL, JW_COST_THREAD, JW_COST_COUNT } jw_cost;

typedef struct {
    int pid;
    bool is_jvm;
    bool death_seen;
    uint64_t checked_ns;               /* When it was last found to be no JVM. */
    uint64_t repaid_ns[JW_COST_COUNT]; /* When its budget will be whole again. */
    uint64_t sweep_until_ns;           /* 0 while all its threads are traced. */
} jw_watched;

typedef struct {
    int pid, tid;
    uint64_t until_ns;
} jw_loan;

/* A zeroed roster is empty. */
typedef struct {
    jw_arena arena;
    bool every_thread;
    JW_VECTOR(jw_watched) processes; /* Only those that there has been something to note about. */
    JW_VECTOR(jw_loan) loans;
    uint64_t next_sweep_ns; /* 0 if none is needed. */
    bool overspent;         /* Since the last sweep. */
    unsigned stormy_sweeps; /* How many in a row came after overspending. */
} jw_roster;

/* Starts to trace a thread, and all that it starts from now on, without stopping it. */
bool jw_seize(int tid);

/* Valid until the next call. NULL if out of memory. */
jw_watched *jw_roster_process(jw_roster *roster, int pid);
void jw_roster_forget(jw_roster *roster, int pid);

/* Charges a stop to the process. If that overspends its budget, yields true and expects the thread to be let go. */
bool jw_roster_overspends(jw_roster *roster, int pid, jw_cost cost);

/* Interrupts the thread, which is to be let go at its next stop and left alone for a moment. */
void jw_roster_lend(jw_roster *roster, int tid);
bool jw_roster_is_lent(const jw_roster *roster, int tid);

void jw_roster_sweep_if_due(jw_roster *roster);
