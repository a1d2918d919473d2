/* Finds a smallest set of methods that must be compiled for a trial to fail.
 *
 * The suspects are put in order, and the belief finds the last that is needed. If that does not fail alone, it is
 * allowed from then on, and the search is made again among the others. First the VM inlines what it likes, since
 * forbidding that would change the code of every caller. Then the same search finds what must be inlined. */
#include "bisect/search.h"

#include "base/text.h"

enum { MAX_CULPRITS = 16, MAX_WRONG_TURNS = 2 };

typedef struct {
    jw_method *method;
    double weight;
    size_t order;
} suspect;

typedef JW_VECTOR(suspect) suspects;

/* `trial` allows the known culprits, and lists the suspects after them. */
typedef struct {
    jw_trial trial;
    double *weights; /* In step with the trial's methods. */
    size_t open;     /* How many of the suspects are still in question. */
} lineup;

static int by_weight(const void *left, const void *right) {
    const suspect *a = left, *b = right;
    return a->weight != b->weight ? JW_COMPARE(b->weight, a->weight) : JW_COMPARE(a->order, b->order);
}

static bool allows(const jw_trial *trial, const jw_method *method) {
    for (size_t i = 0; i < trial->allowed; i++)
        if (trial->methods[i]->id == method->id)
            return true;
    return false;
}

/* Keeps the methods that `known` allows, and lists the suspects after them. */
static lineup line_up(jw_search *search, jw_trial known, jw_scope scope, suspects *list) {
    JW_SORT(list, by_weight);
    size_t count = known.allowed + list->count;
    jw_method **methods = JW_NEW_ARRAY(search->arena, jw_method *, count + 1);
    lineup line = {known, JW_NEW_ARRAY(search->arena, double, count + 1)};
    if (!methods || !line.weights)
        return line;
    for (size_t i = 0; i < count; i++) {
        methods[i] = i < known.allowed ? known.methods[i] : list->items[i - known.allowed].method;
        line.weights[i] = i < known.allowed ? 0 : list->items[i - known.allowed].weight;
    }
    line.trial.scope = scope;
    line.trial.methods = methods;
    line.trial.count = count;
    line.open = list->count;
    return line;
}

/* A copy of the trial, with the method at `from` moved to `to`. */
static jw_trial move_method(jw_search *search, jw_trial trial, size_t from, size_t to) {
    jw_method **methods = JW_NEW_ARRAY(search->arena, jw_method *, trial.count);
    if (!methods)
        return trial;
    for (size_t i = 0, source = 0; i < trial.count; i++) {
        source += source == from && i != to;
        methods[i] = trial.methods[i == to ? from : source++];
    }
    trial.methods = methods;
    return trial;
}

static jw_trial pose(jw_search *search, const void *context, jw_question question) {
    jw_trial trial = ((const lineup *)context)->trial;
    if (question.alone)
        trial = move_method(search, trial, trial.allowed + question.place - 1, trial.allowed);
    trial.allowed += question.alone ? 1 : question.place;
    return trial;
}

static void convict(jw_search *search, lineup *line, const jw_belief *belief) {
    double *open_weights = line->weights + line->trial.allowed;
    memmove(open_weights + 1, open_weights, (belief->answer - 1) * sizeof *open_weights);
    line->trial = pose(search, line, (jw_question){belief->answer, .alone = true});
    /* Not just those before the answer, which is only likely. */
    line->open = belief->shortest_failure - 1;
}

static void note_where_it_stopped(jw_search *search, const lineup *line, const jw_belief *belief) {
    if (belief->shortest_failure < line->open && line->trial.scope != JW_SCOPE_STRICT)
        jw_note_finding(search, "It still fails with only %zu of %zu methods compiled.",
                        line->trial.allowed + belief->shortest_failure, line->trial.count);
}

/* Allows more suspects until the trial has failed. Some of those may be innocent. */
static bool gather(jw_search *search, lineup *line, const jw_trial *similar, double fails_already) {
    for (size_t wrong_turns = 0; line->trial.allowed < MAX_CULPRITS; fails_already = 0.1) {
        if (line->open == 0)
            return jw_fails(search, &line->trial);
        jw_prior prior = {line->open,         line->weights + line->trial.allowed, fails_already, .nothing_fails = 0.01,
                          .fails_alone = 0.8, jw_tally_of(search, similar)};
        jw_belief belief;
        if (!jw_belief_start(&belief, search->arena, &prior))
            return false;
        if (!jw_locate(search, &belief, pose, line)) {
            note_where_it_stopped(search, line, &belief);
            return false;
        }
        if (belief.answer > line->open) {
            if (++wrong_turns == MAX_WRONG_TURNS)
                return false;
            continue;
        }
        if (belief.answer > 0)
            convict(search, line, &belief);
        if (belief.proven)
            return true;
    }
    return false;
}

/* Few bugs are in the code that every program runs, and a method that the tier never saw is hardly to blame. */
static double weight_of(const jw_search *search, const jw_method *method) {
    jw_tier tier = search->result->tier;
    bool compiled = tier == JW_TIER_UNKNOWN ? method->tiers : method->tiers & JW_TIER_BIT(tier);
    return (compiled ? 30 : 1) * (jw_is_library_method(method) ? 1 : 20) *
           (jw_equals(method->name, search->suspect) ? 1000 : 1);
}

static bool find_roots(jw_search *search, const jw_trial *whole, jw_scope scope, jw_trial *roots) {
    suspects list = {0};
    JW_EACH (method, &search->survey->methods)
        if (scope != JW_SCOPE_EXCLUDING || (*method)->tiers || !jw_is_library_method(*method))
            JW_PUSH(search->arena, &list, (suspect){*method, weight_of(search, *method), list.count});
    lineup line = line_up(search, *whole, scope, &list);
    bool found = list.count && gather(search, &line, whole, 0.002);
    *roots = line.trial;
    return found;
}

/* The library's methods stay free to be inlined: they are not what a user can change, or wants named. */
static void find_inlined(jw_search *search, jw_culprits *culprits) {
    const jw_survey *narrowed = jw_take_survey(search, culprits->roots, JW_LOG_DETAILS);
    const jw_survey *surveys[] = {narrowed, search->survey};
    suspects list = {0};
    jw_map listed = {0};
    for (size_t i = !narrowed; i < JW_COUNT(surveys); i++) {
        JW_EACH (item, &surveys[i]->methods) {
            jw_method *method = *item;
            if (jw_is_library_method(method) || allows(&culprits->roots, method) || jw_map_get(&listed, method->id))
                continue;
            jw_map_put(search->arena, &listed, method->id, method);
            JW_PUSH(search->arena, &list, (suspect){method, i == 0 ? 1000 : 1, list.count});
        }
    }
    if (narrowed && !search->intrinsics.count)
        search->intrinsics = narrowed->intrinsics;
    if (!list.count || culprits->roots.scope != JW_SCOPE_ONLY)
        return;
    lineup line = line_up(search, culprits->roots, JW_SCOPE_STRICT, &list);
    if (gather(search, &line, &search->base, 0.8))
        culprits->trial = line.trial;
}

static jw_trial without(jw_search *search, jw_trial trial, size_t index) {
    trial = move_method(search, trial, index, trial.allowed - 1);
    trial.allowed--;
    return trial;
}

/* Drops each method without which the trial still fails. A caller goes first, in case its callee fails alone. */
static bool drop_innocents(jw_search *search, jw_culprits *culprits) {
    size_t tries = culprits->trial.allowed;
    double risk_before = search->risk;
    for (size_t i = 0; culprits->trial.allowed > 1 && i < culprits->trial.allowed;) {
        jw_trial smaller = without(search, culprits->trial, i);
        jw_cure cure = jw_cures(search, &smaller, &culprits->trial, JW_RISK_METHODS / 2 / (double)tries, 1);
        if (cure == JW_UNCLEAR)
            return false;
        if (cure == JW_CURED) {
            i++;
            continue;
        }
        culprits->own_count -= i < culprits->own_count;
        culprits->trial = smaller;
        search->risk = risk_before; /* What was claimed about the larger set is withdrawn. */
        i = 0;
    }
    if (culprits->own_count == 0)
        culprits->own_count = culprits->trial.allowed;
    return true;
}

bool jw_find_culprits(jw_search *search, const jw_trial *whole, jw_culprits *culprits) {
    /* A list of the only methods to compile adds to the user's own, so then it limits nothing. And it leaves out
     * the methods that the log did not show, or that are named anew in each run. */
    bool only_scope = search->dialect->only_scope;
    bool found =
        (only_scope || !search->result->vm->limited) && find_roots(search, whole, JW_SCOPE_ONLY, &culprits->roots);
    if (!found &&
        (only_scope || jw_stopped(search) || !find_roots(search, whole, JW_SCOPE_EXCLUDING, &culprits->roots)))
        return false;
    culprits->trial = culprits->roots;
    culprits->own_count = culprits->roots.allowed;
    if (culprits->roots.allowed == 0)
        return false;
    if (!only_scope)
        find_inlined(search, culprits);
    return !jw_stopped(search) && drop_innocents(search, culprits);
}

jw_cure jw_check_culprits(jw_search *search, const jw_culprits *culprits) {
    jw_trial none = culprits->trial;
    none.allowed = 0;
    return jw_cures(search, &none, &culprits->trial, JW_RISK_METHODS / 2, 1);
}
