/* Finds what in the compiler goes wrong: the switches that each cure the failure, and the settings of the dials. */
#include "bisect/search.h"

#include "base/text.h"

#include <math.h>

/* Few switches cure a failure, so they are tried in groups, and one failure clears a whole group. */
enum { GROUP_SIZE = 12, FEWEST_GROUP_PASSES = 2 };

typedef struct {
    size_t start, end;
    jw_trial trial;
} group;

typedef JW_VECTOR(group) groups;

static void add_group(jw_search *search, const jw_strings *switches, size_t start, size_t end, groups *open) {
    group added = {start, end, search->narrowed};
    for (size_t i = start; i < end; i++)
        added.trial = jw_with(search, added.trial, switches->items[i]);
    JW_PUSH(search->arena, open, added);
}

/* A group that passes by luck only costs runs, so this asks for much less than a claim. */
static bool seems_to_cure(const jw_search *search, jw_tally tally) {
    double rate = jw_tally_rate(jw_tally_of(search, &search->narrowed));
    return tally.passed >= FEWEST_GROUP_PASSES && pow(1 - rate, (double)tally.passed) < 0.1;
}

/* Takes out the groups that are decided. One that may hold a cure, or that the VM refuses, is split in two. */
static groups sift(jw_search *search, const jw_strings *switches, const groups *before, jw_strings *likely) {
    groups open = {0};
    JW_EACH (each, before) {
        jw_tally tally = jw_tally_of(search, &each->trial);
        size_t middle = (each->start + each->end) / 2;
        bool cures = seems_to_cure(search, tally);
        if (tally.failed)
            continue;
        if (!cures && !jw_is_unusable(search, tally)) {
            JW_PUSH(search->arena, &open, *each);
        } else if (middle > each->start) {
            add_group(search, switches, each->start, middle, &open);
            add_group(search, switches, middle, each->end, &open);
        } else if (cures) {
            JW_PUSH(search->arena, likely, switches->items[middle]);
        }
    }
    return open;
}

static jw_strings screen(jw_search *search, const jw_strings *switches) {
    jw_strings likely = {0};
    groups open = {0};
    for (size_t start = 0; start < switches->count; start += GROUP_SIZE)
        add_group(search, switches, start, JW_MIN(start + GROUP_SIZE, switches->count), &open);
    while (open.count && !jw_stopped(search)) {
        jw_trial trials[JW_MAX_JOBS];
        jw_observation seen[JW_MAX_JOBS];
        size_t count = jw_width(search);
        for (size_t i = 0; i < count; i++)
            trials[i] = open.items[i % open.count].trial;
        jw_run(search, trials, count, seen);
        open = sift(search, switches, &open, &likely);
    }
    return likely;
}

static void note_unlocking(jw_search *search) {
    jw_bisect_result *result = search->result;
    const char *needed = "";
    JW_EACH (option, &result->optimisations) {
        const char *whole = search->dialect->complete(search->arena, result->vm, *option);
        const char *before =
            jw_arena_copy_bytes(search->arena, whole, strlen(whole) - JW_MIN(strlen(*option), strlen(whole)));
        needed = jw_join_options(search->arena, needed, before);
    }
    result->unlock = jw_split_options(search->arena, needed);
}

void jw_find_optimisations(jw_search *search) {
    jw_bisect_result *result = search->result;
    jw_strings switches = {0};
    search->dialect->list_switches(search->arena, result->vm, result->tier, &search->intrinsics, &switches);
    jw_strings likely = screen(search, &switches);
    /* The screening had few methods compiled, which is fast. The claim is about the whole program. */
    JW_EACH (option, &likely) {
        jw_trial trial = jw_with(search, search->base, *option);
        if (jw_cures(search, &trial, &search->base, JW_RISK_OPTIMISATIONS / 2 / (double)likely.count, 1) == JW_CURED)
            JW_PUSH(search->arena, &result->optimisations, *option);
    }
    note_unlocking(search);
    if (switches.count && !jw_stopped(search))
        jw_note_finding(search, "Turned off alone, %zu of %zu optimisations cured it.", result->optimisations.count,
                        switches.count);
}

static const char *value_at(jw_search *search, const jw_dial *dial, size_t place) {
    return dial->words ? dial->words[place] : jw_arena_format(search->arena, "%d", dial->first + (int)place);
}

static jw_trial set_dial(jw_search *search, const void *context, jw_question question) {
    const jw_dial *dial = context;
    const char *option = jw_arena_format(search->arena, "%s%s", dial->prefix, value_at(search, dial, question.place));
    return jw_with(search, search->narrowed, option);
}

/* Finds the lowest value that fails, and shows that the one below does not. */
static bool read_dial(jw_search *search, const jw_dial *dial, double share, size_t *place) {
    double *weights = JW_NEW_ARRAY(search->arena, double, dial->count);
    for (size_t i = 0; weights && i < dial->count; i++)
        weights[i] = 1 / (double)(i + 16); /* Small numbers are the usual ones. */
    jw_prior prior = {dial->count - 1,       weights,          .empty_fails = 0.05,
                      .nothing_fails = 0.05, .fails_alone = 0, jw_tally_of(search, &search->narrowed)};
    jw_belief belief;
    if (!jw_belief_start(&belief, search->arena, &prior) || !jw_locate(search, &belief, set_dial, dial) ||
        belief.answer >= dial->count)
        return false;
    for (*place = belief.answer; *place > 0; --*place) {
        jw_trial at = set_dial(search, dial, (jw_question){*place});
        jw_trial below = set_dial(search, dial, (jw_question){*place - 1});
        jw_cure cure = jw_cures(search, &below, &at, share, 2);
        if (cure != JW_NOT_CURED)
            return cure == JW_CURED;
    }
    return true;
}

void jw_read_dials(jw_search *search) {
    jw_bisect_result *result = search->result;
    const jw_dial *dials = result->tier == JW_TIER_AOT ? NULL : search->dialect->dials;
    size_t count = 0, place;
    while (dials && dials[count].name)
        count++;
    for (size_t i = 0; i < count; i++) {
        if (!read_dial(search, &dials[i], JW_RISK_OPTIMISATIONS / 2 / (double)count, &place))
            continue;
        const char *value = value_at(search, &dials[i], place);
        JW_PUSH(search->arena, &result->dials, (jw_dial_reading){dials[i].name, value});
        jw_note_finding(search, "The lowest %s at which it fails is %s.", dials[i].name, value);
        search->narrowed = set_dial(search, &dials[i], (jw_question){place});
        if (place == 0 && !dials[i].words) /* With none of these done, there is nothing finer to find. */
            break;
    }
}
