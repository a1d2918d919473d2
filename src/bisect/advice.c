/* The options that a user takes away: those that reproduce the failure and those that avoid it. Each is run just as
 * it is printed. */
#include "bisect/search.h"

enum {
    MAX_OTHER_SETS = 3,
    REPRODUCTIONS = 3,
    MAX_TRIES = 8, /* At a workaround. Each has its share of the risk. */
};

static const char *rule_for(jw_search *search, jw_method_rule rule, const jw_method *method) {
    return search->dialect->spell_rule(search->arena, search->result->tier, rule, method);
}

static jw_strings as_printed(jw_search *search, const char *options) {
    return jw_split_options(search->arena, search->dialect->complete(search->arena, search->result->vm, options));
}

static jw_trial compiling_only(jw_search *search, const jw_trial *limited) {
    jw_trial trial = search->base;
    if (search->needs_quiet)
        trial = jw_with(search, trial, search->dialect->quiet);
    for (size_t i = 0; i < limited->allowed; i++)
        trial = jw_with(search, trial, rule_for(search, JW_RULE_ONLY, limited->methods[i]));
    return trial;
}

void jw_find_reproducer(jw_search *search, const jw_culprits *culprits) {
    jw_trial trial = search->base;
    for (int i = 0; culprits && i < 2 && trial.options == search->base.options; i++) {
        jw_trial limited = compiling_only(search, i == 0 ? &culprits->trial : &culprits->roots);
        if (jw_fails(search, &limited))
            trial = limited;
    }
    jw_observation seen[JW_MAX_JOBS];
    while (!jw_stopped(search) && jw_tally_runs(jw_tally_of(search, &trial)) < REPRODUCTIONS)
        jw_repeat(search, &trial, seen);
    if (trial.options != search->base.options && jw_tally_rate(jw_tally_of(search, &trial)) < 1)
        jw_provoke(search, &trial, true);
    if (jw_stopped(search) && trial.options == search->base.options)
        return;
    search->narrowed = trial;
    search->result->reproduce = as_printed(search, trial.options);
    search->result->reproduced = jw_tally_of(search, &trial);
}

/* A workaround is tried on the command as it was given, unless that would take ten times the runs and tell less.
 * The first runs are not used again: if they failed often by luck, they would bear out a second false claim. */
static jw_trial proving_ground(const jw_search *search) {
    bool far_likelier =
        jw_tally_rate(jw_tally_of(search, &search->base)) > 10 * jw_tally_rate(search->result->baseline);
    return (jw_trial){far_likelier ? search->base.options : "", .afresh = true, .time_limit = search->base.time_limit};
}

static jw_cure try_workaround(jw_search *search, const char *options) {
    jw_trial given = proving_ground(search), trial = jw_with(search, given, options);
    jw_cure cure = jw_cures(search, &trial, &given, JW_RISK_WORKAROUND, MAX_TRIES);
    if (cure != JW_CURED)
        return cure;
    search->result->workaround = as_printed(search, options);
    jw_note_finding(search, "With %s, none of %zu runs fails.", trial.options, jw_tally_of(search, &trial).passed);
    return cure;
}

/* The VM echoes each rule to standard output, which by itself fails a test that compares its output. */
static bool try_rules(jw_search *search, const char *rules) {
    const char *quiet = search->dialect->quiet;
    if (!search->needs_quiet && try_workaround(search, rules) == JW_CURED)
        return true;
    jw_trial loud = jw_with(search, proving_ground(search), rules);
    if (!quiet || jw_tally_of(search, &loud).passed > 0)
        return false;
    if (try_workaround(search, jw_join_options(search->arena, quiet, rules)) != JW_CURED)
        return false;
    search->needs_quiet = true;
    return true;
}

/* Narrowest first: a method that is not inlined is still compiled. */
static bool avoid_one(jw_search *search, const jw_culprits *culprits) {
    const jw_method *last = culprits->trial.methods[culprits->trial.allowed - 1];
    if (culprits->own_count < culprits->trial.allowed && try_rules(search, rule_for(search, JW_RULE_DONT_INLINE, last)))
        return true;
    return try_rules(search, rule_for(search, JW_RULE_EXCLUDE, last));
}

static const char *exclude_all(jw_search *search, const char *rules, const jw_trial *set) {
    for (size_t i = 0; i < set->allowed; i++)
        rules = jw_join_options(search->arena, rules, rule_for(search, JW_RULE_EXCLUDE, set->methods[i]));
    return rules;
}

bool jw_avoid_methods(jw_search *search, const jw_culprits *culprits) {
    if (avoid_one(search, culprits))
        return true;
    const char *rules = exclude_all(search, "", &culprits->trial);
    if (culprits->trial.allowed > 1 && try_rules(search, rules))
        return true;
    /* The same bug may strike in other methods. */
    jw_strings others = {0};
    for (int round = 0; round < MAX_OTHER_SETS; round++) {
        const char *quiet = search->dialect->quiet ? search->dialect->quiet : "";
        jw_trial rest = jw_with(search, jw_with(search, search->base, quiet), rules);
        jw_culprits more;
        if (!jw_fails(search, &rest) || !jw_find_culprits(search, &rest, &more))
            return false;
        for (size_t i = 0; i < more.trial.allowed; i++)
            JW_PUSH(search->arena, &others, more.trial.methods[i]->name);
        rules = exclude_all(search, rules, &more.trial);
        if (try_rules(search, rules)) {
            search->result->other_methods = others;
            return true;
        }
    }
    return false;
}

jw_cure jw_avoid_broadly(jw_search *search) {
    const jw_strings *optimisations = &search->result->optimisations;
    if (optimisations->count && try_workaround(search, optimisations->items[0]) == JW_CURED)
        return JW_CURED;
    if (search->result->workaround.count)
        return JW_CURED;
    return search->tier_off ? try_workaround(search, search->tier_off) : JW_UNCLEAR;
}
