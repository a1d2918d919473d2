#include "bisect/belief.h"

#include <math.h>

/* The failure rates that are considered run from 0.99 down to about 0.0001. Even the first allows for a fluke. */
enum { RATES = 28 };
#define HIGHEST_RATE 0.99
#define RATE_STEP 0.72

enum { ALONE, WITH_OTHERS, KINDS };

/* Places that no question has told apart: [start, end). */
typedef struct jw_stretch {
    size_t start, end;
    double odds[KINDS][RATES]; /* Times a place's prior, the joint probability. */
    double density[KINDS];     /* The same, summed over the rates. */
} stretch;

static double prior_of(const jw_belief *belief, size_t start, size_t end) {
    return belief->before[end] - belief->before[start];
}

static double density_of(const stretch *places) {
    return places->density[ALONE] + places->density[WITH_OTHERS];
}

static double mass_of(const jw_belief *belief, const stretch *places) {
    return prior_of(belief, places->start, places->end) * density_of(places);
}

static void normalise(jw_belief *belief) {
    double total = 0;
    JW_EACH (places, &belief->stretches) {
        for (int kind = 0; kind < KINDS; kind++) {
            places->density[kind] = 0;
            for (int i = 0; i < RATES; i++)
                places->density[kind] += places->odds[kind][i];
        }
        total += mass_of(belief, places);
    }
    JW_EACH (places, &belief->stretches) {
        for (int kind = 0; kind < KINDS; kind++) {
            places->density[kind] /= total;
            for (int i = 0; i < RATES; i++)
                places->odds[kind][i] /= total;
        }
    }
}

/* Makes `place` the start of a stretch. */
static void split_at(jw_belief *belief, size_t place) {
    size_t i = 0;
    while (i < belief->stretches.count && belief->stretches.items[i].end <= place)
        i++;
    if (i == belief->stretches.count || belief->stretches.items[i].start == place ||
        !JW_PUSH(belief->arena, &belief->stretches, JW_LAST(&belief->stretches)))
        return;
    stretch *items = belief->stretches.items;
    for (size_t j = belief->stretches.count - 1; j > i; j--)
        items[j] = items[j - 1];
    items[i].end = items[i + 1].start = place;
}

/* Compiling less changes how often a run fails. So the earlier runs count for only a few failures, and a rate as low
 * as a tenth of theirs keeps some weight. */
static void weigh_rates(jw_tally seen, double weights[RATES]) {
    double trust = fmin(1, 6 / (double)JW_MAX(seen.failed, 1)), total = 0, rate = HIGHEST_RATE;
    double failures = trust * (double)seen.failed, passes = trust * (double)(seen.passed + seen.other);
    for (int i = 0; i < RATES; i++, rate *= RATE_STEP)
        total += weights[i] = pow(rate, failures) * pow(1 - rate, passes);
    rate = HIGHEST_RATE;
    for (int i = 0; i < RATES; i++, rate *= RATE_STEP)
        weights[i] = (total > 0 ? weights[i] / total : 0) + (rate >= jw_tally_rate(seen) / 10 ? 0.005 : 0);
}

bool jw_belief_start(jw_belief *belief, jw_arena *arena, const jw_prior *prior) {
    size_t count = prior->count;
    *belief = (jw_belief){arena, count, JW_NEW_ARRAY(arena, double, count + 3), .shortest_failure = count};
    if (!belief->before)
        return false;
    double total = 0, share = 1 - prior->empty_fails - prior->nothing_fails;
    for (size_t i = 0; i < count; i++)
        total += prior->weights ? prior->weights[i] : 1;
    belief->before[1] = prior->empty_fails;
    for (size_t i = 0; i < count; i++)
        belief->before[i + 2] = belief->before[i + 1] + share * (prior->weights ? prior->weights[i] : 1) / total;
    belief->before[count + 2] = belief->before[count + 1] + prior->nothing_fails;

    stretch all = {0, count + 2};
    weigh_rates(prior->rate, all.odds[ALONE]);
    for (int i = 0; i < RATES; i++) {
        all.odds[WITH_OTHERS][i] = all.odds[ALONE][i] * (1 - prior->fails_alone);
        all.odds[ALONE][i] *= prior->fails_alone;
    }
    JW_PUSH(arena, &belief->stretches, all);
    split_at(belief, 1);
    split_at(belief, count + 1);
    normalise(belief);
    return !arena->exhausted;
}

static double expected_rate(const jw_belief *belief) {
    double mean = 0;
    JW_EACH (places, &belief->stretches) {
        double rate = HIGHEST_RATE, prior = prior_of(belief, places->start, places->end);
        for (int i = 0; i < RATES; i++, rate *= RATE_STEP)
            mean += prior * rate * (places->odds[ALONE][i] + places->odds[WITH_OTHERS][i]);
    }
    return mean;
}

/* The probability that the question takes the culprit in. */
static double exposure_of(const jw_belief *belief, jw_question question) {
    double exposure = 0;
    JW_EACH (places, &belief->stretches) {
        if (places->start > question.place)
            break;
        if (!question.alone || places->start == 0)
            exposure += prior_of(belief, places->start, JW_MIN(places->end, question.place + 1)) * density_of(places);
        else if (question.place < places->end)
            exposure += prior_of(belief, question.place, question.place + 1) * places->density[ALONE];
    }
    return exposure;
}

/* The shortest prefix with at least this exposure. */
static size_t prefix_for(const jw_belief *belief, double exposure) {
    size_t low = 0, high = belief->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (exposure_of(belief, (jw_question){middle}) < exposure)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The item that most likely fails alone, or 0. In each stretch the first is the likeliest. */
static size_t likeliest_alone(const jw_belief *belief) {
    size_t best = 0;
    double best_mass = 0;
    JW_EACH (places, &belief->stretches) {
        double mass = prior_of(belief, places->start, places->start + 1) * places->density[ALONE];
        if (places->start > 0 && places->start <= belief->count && mass > best_mass) {
            best = places->start;
            best_mass = mass;
        }
    }
    return best;
}

jw_question jw_belief_question(const jw_belief *belief, size_t index, size_t count) {
    /* Else a failure would convict an item that had no part in it. */
    if (exposure_of(belief, (jw_question){0}) > 0.2)
        return (jw_question){0};
    double rate = expected_rate(belief);
    /* Questions that are asked at once spread out around the best one, so that they do not all tell the same. */
    double spread = 2 * (double)(index + 1) / (double)(count + 1);
    size_t prefix = prefix_for(belief, jw_best_exposure(rate) * (1 + (spread - 1) * sqrt(rate)));
    size_t item = likeliest_alone(belief);
    const jw_question choices[] = {{prefix}, {prefix ? prefix - 1 : 0}, {item, .alone = item > 1}};

    jw_question best = choices[0];
    double best_gain = -1;
    for (size_t i = 0; i < JW_COUNT(choices) - !item; i++) {
        double exposure = exposure_of(belief, choices[i]);
        double gain = jw_information(exposure, rate);
        if (choices[i].alone || choices[i].place <= 1) /* Its failure is also the proof, which is yet to be had. */
            gain += exposure * rate;
        if (gain > best_gain) {
            best = choices[i];
            best_gain = gain;
        }
    }
    return best;
}

static bool exposes(jw_question question, size_t place, int kind) {
    return question.alone ? place == 0 || (place == question.place && kind == ALONE) : place <= question.place;
}

void jw_belief_learn(jw_belief *belief, jw_question question, bool failed) {
    if (failed && (question.alone || question.place <= 1)) {
        belief->answer = belief->proven ? JW_MIN(belief->answer, question.place) : question.place;
        belief->proven = true;
    }
    if (belief->proven)
        return;
    if (failed)
        belief->shortest_failure = JW_MIN(belief->shortest_failure, question.place);
    if (question.alone)
        split_at(belief, question.place);
    split_at(belief, question.place + 1);
    JW_EACH (places, &belief->stretches) {
        for (int kind = 0; kind < KINDS; kind++) {
            double rate = exposes(question, places->start, kind) ? HIGHEST_RATE : 0;
            for (int i = 0; i < RATES; i++, rate *= RATE_STEP)
                places->odds[kind][i] *= failed ? rate : 1 - rate;
        }
    }
    normalise(belief);
    while (failed && JW_LAST(&belief->stretches).start > question.place)
        belief->stretches.count--;
}

bool jw_belief_settle(jw_belief *belief, double probability) {
    if (belief->proven)
        return true;
    JW_EACH (places, &belief->stretches) {
        /* An item that fails alone is not believed, but proven. */
        double density = places->start > belief->count ? density_of(places) : places->density[WITH_OTHERS];
        if (places->start > 1 && prior_of(belief, places->start, places->start + 1) * density >= probability) {
            belief->answer = places->start;
            return true;
        }
    }
    return false;
}

double jw_belief_doubt(const jw_belief *belief) {
    double bits = 0;
    JW_EACH (places, &belief->stretches) {
        double mass = mass_of(belief, places);
        if (mass > 0)
            bits += mass * log2((double)(places->end - places->start) / mass);
    }
    return belief->proven ? 0 : bits;
}
