/* The first stages: what the failure is, how often it shows, and what makes it show more often. */
#include "bisect/search.h"

#include "base/text.h"

#include <math.h>

enum {
    DEFAULT_HUNT = 300, /* Runs without a failure before it is given up, unless the user has set the most runs. */
    ENOUGH_FAILURES = 6,
    ENOUGH_RUNS = 100,  /* Once there is a failure. For one so rare, runs are better spent on provoking it. */
    FICKLE_DETAILS = 4, /* If so many failures of one kind all differ, their details mean nothing. */
    PROVOKED_FAILURES = 5,
    HANG_FACTOR = 200, /* A run that compiles little is slow, but not so much slower than the command as given. */
    SHORTEST_HANG_S = 60,
};

typedef JW_VECTOR(jw_observation) history;

static bool is_repeated(const history *runs, const jw_observation *run) {
    JW_EACH (other, runs)
        if (other != run && jw_equals(other->failure, run->failure) && jw_equals(other->detail, run->detail))
            return true;
    return false;
}

/* Output that matches the user's pattern goes before any other failure. Else the first is the one. */
static const jw_observation *choose_failure(const history *runs) {
    const jw_observation *first = NULL;
    JW_EACH (run, runs) {
        if (jw_equals(run->failure, JW_FAILURE_MATCH))
            return run;
        if (!first && run->failure)
            first = run;
    }
    return first;
}

static bool has_fickle_details(const history *runs, const char *failure) {
    size_t count = 0;
    JW_EACH (run, runs) {
        if (!jw_equals(run->failure, failure))
            continue;
        if (is_repeated(runs, run))
            return false;
        if (++count == FICKLE_DETAILS)
            return true;
    }
    return false;
}

/* A test that is judged by a pattern may have an exit status other than 0 when all is well. */
static const char *normal_failure(const history *runs) {
    const char *normal = NULL;
    JW_EACH (run, runs) {
        if (!run->failure)
            return NULL;
        if (!normal && !jw_equals(run->failure, JW_FAILURE_MATCH))
            normal = run->failure;
    }
    return normal;
}

/* Each run may change what the failure is taken to be, so all are counted anew. */
static jw_tally judge(jw_search *search, const history *runs) {
    const jw_observation *chosen = choose_failure(runs);
    jw_tally tally = {0};
    size_t logged_passes = 0;
    if (chosen) {
        search->failure = chosen->failure;
        search->detail = has_fickle_details(runs, chosen->failure) ? NULL : chosen->detail;
        search->suspect = chosen->suspect;
        search->normal_failure = jw_equals(chosen->failure, JW_FAILURE_MATCH) ? normal_failure(runs) : NULL;
    }
    JW_EACH (run, runs) {
        jw_run_outcome outcome = jw_outcome_of(search, run);
        jw_tally_add(&tally, outcome);
        logged_passes += run->survey && outcome == JW_RUN_PASSED;
    }
    /* The log of the first runs hides the VM's own output, which may be just what the test looks at. */
    if (tally.failed >= ENOUGH_FAILURES && tally.passed == 1 && logged_passes == 1)
        tally.passed = 0;
    return tally;
}

static bool is_measured(const jw_search *search, jw_tally tally) {
    size_t runs = jw_tally_runs(tally), hunt = search->settings->max_runs ? search->settings->max_runs : DEFAULT_HUNT;
    if (!search->failure)
        return runs >= hunt;
    /* A user who gives a pattern may mean that the exit status tells nothing. */
    if (search->settings->has_pattern && jw_starts_with(search->failure, JW_FAILURE_EXIT) &&
        runs < JW_MIN(hunt, DEFAULT_HUNT) / 2)
        return false;
    return !search->result->vm || tally.failed >= ENOUGH_FAILURES || runs >= ENOUGH_RUNS;
}

static void run_as_given(jw_search *search, history *runs) {
    jw_observation seen[JW_MAX_JOBS];
    jw_trial trial = {"", .logging = search->result->vm ? JW_LOG_NOTHING : JW_LOG_VM};
    size_t count = jw_repeat(search, &trial, seen);
    for (size_t i = 0; i < count; i++) {
        if (!seen[i].finished)
            continue;
        JW_PUSH(search->arena, runs, seen[i]);
        search->always_refuses |= seen[i].refused;
        search->base.time_limit = fmax(search->base.time_limit, fmax(HANG_FACTOR * seen[i].seconds, SHORTEST_HANG_S));
        if (!search->result->vm && seen[i].survey)
            search->result->vm = seen[i].survey;
    }
}

static void conclude_no_failure(jw_search *search) {
    jw_bisect_result *result = search->result;
    if (result->stop == JW_STOP_MAX_RUNS)
        result->stop = JW_STOP_NONE;
    if (jw_stopped(search))
        return;
    double confidence = search->settings->confidence;
    result->verdict = JW_BISECT_NO_FAILURE;
    result->confidence = confidence;
    result->summary = jw_arena_format(search->arena,
                                      "None of %zu runs failed, so it fails in less than %.2g%% of runs, if at all. "
                                      "A higher --max-runs looks for longer.",
                                      result->runs, 100 * (1 - pow(1 - confidence, 1 / (double)result->runs)));
}

bool jw_measure_rate(jw_search *search) {
    jw_bisect_result *result = search->result;
    history runs = {0};
    jw_tally tally;
    do {
        run_as_given(search, &runs);
        tally = judge(search, &runs);
        jw_set_tally(search, &search->base, tally);
    } while (!jw_stopped(search) && !is_measured(search, tally));
    if (!search->failure) {
        conclude_no_failure(search);
        return false;
    }
    result->failure = search->detail && *search->detail
                          ? jw_arena_format(search->arena, "%s: %s", search->failure, search->detail)
                          : search->failure;
    jw_note_finding(search, "As given, it fails in %zu of %zu runs (%s).", tally.failed, jw_tally_runs(tally),
                    result->failure);
    if (tally.other)
        jw_note_finding(search, "Another kind of failure, which is not counted, ended %zu of them.", tally.other);
    if (!result->vm)
        result->summary = "No JVM took up the options that were put in the environment. Does the command start one, "
                          "on this machine, and pass the environment on to it?";
    else
        search->dialect = result->vm->dialect;
    return search->dialect && !jw_stopped(search);
}

bool jw_recurs(jw_search *search) {
    jw_observation seen[JW_MAX_JOBS];
    size_t limit = 2 * JW_MAX(search->settings->max_runs, DEFAULT_HUNT);
    for (jw_tally tally; (tally = jw_tally_of(search, &search->base)).failed < 2 && !jw_stopped(search);) {
        if (jw_tally_runs(tally) >= limit) {
            search->result->summary = "The failure showed only once, which is too rare to search for. If it is not "
                                      "the one that you are after, name that with --fail-on.";
            return false;
        }
        jw_repeat(search, &search->base, seen);
    }
    return !jw_stopped(search);
}

/* Gives up once the trial is a few failures short of the rate that is aimed at; at the first pass if that is 1. */
static bool fails_at_rate(jw_search *search, const jw_trial *trial, double aim) {
    jw_observation seen[JW_MAX_JOBS];
    for (;;) {
        jw_tally tally = jw_tally_of(search, trial);
        if (jw_stopped(search) || aim * (double)jw_tally_runs(tally) - (double)tally.failed > 2 * (1 - aim))
            return false;
        if (tally.failed >= PROVOKED_FAILURES)
            return jw_tally_rate(tally) >= aim;
        jw_repeat(search, trial, seen);
    }
}

void jw_provoke(jw_search *search, jw_trial *trial, bool narrowed) {
    jw_strings provocations = {0};
    search->dialect->list_provocations(search->arena, search->result->vm, narrowed, &provocations);
    jw_trial best = *trial;
    const char *chosen = NULL;
    JW_EACH (options, &provocations) {
        double rate = jw_tally_rate(jw_tally_of(search, &best));
        /* This one is worth having even if it gains nothing yet: with fewer methods to compile, timing changes. */
        bool steadies = jw_equals(*options, search->dialect->in_step);
        if (rate == 1 && !steadies)
            break;
        jw_trial provoked = jw_with(search, *trial, *options);
        if (provoked.options != trial->options &&
            fails_at_rate(search, &provoked, steadies && rate > 0.5 ? rate : fmin(3 * rate, 1))) {
            best = provoked;
            chosen = *options;
        }
    }
    *trial = best;
    jw_tally tally = jw_tally_of(search, trial);
    if (chosen)
        jw_note_finding(search, "With %s%s, it fails in %zu of %zu runs.", chosen, narrowed ? " too" : "", tally.failed,
                        jw_tally_runs(tally));
}
