#include "bisect/lab.h"

#include "base/text.h"

#include <inttypes.h>

/* Journals store sums of these, so it must never change. */
static uint64_t hash_text(uint64_t hash, const char *text) {
    for (; text && *text; text++)
        hash = jw_stable_hash_add(hash, (uint8_t)*text);
    return hash;
}

static uint64_t method_id(const char *name, const char *descriptor) {
    uint64_t hash = hash_text(hash_text(JW_STABLE_HASH_START, name), descriptor);
    hash = (hash ^ hash >> 32) * UINT64_C(0x9e3779b97f4a7c15); /* Or similar names would have equal sums. */
    return hash ^ hash >> 29;
}

jw_method *jw_survey_method(jw_arena *arena, jw_survey *survey, const char *name, const char *descriptor) {
    uint64_t id = method_id(name, descriptor);
    jw_method *method = jw_dictionary_get(&survey->known, &id, sizeof id);
    if (method || !(method = JW_NEW(arena, jw_method)))
        return method;
    *method = (jw_method){jw_arena_copy(arena, name), jw_arena_copy(arena, descriptor), .id = id};
    jw_dictionary_put(arena, &survey->known, &id, sizeof id, method);
    JW_PUSH(arena, &survey->methods, method);
    return method;
}

void jw_survey_intrinsic(jw_arena *arena, jw_survey *survey, const char *name) {
    uint64_t key[] = {method_id(name, NULL), 0}; /* Longer than any method's. */
    if (jw_dictionary_get(&survey->known, key, sizeof key))
        return;
    name = jw_arena_copy(arena, name);
    jw_dictionary_put(arena, &survey->known, key, sizeof key, name);
    JW_PUSH(arena, &survey->intrinsics, name);
}

const jw_flag *jw_survey_flag(const jw_survey *survey, const char *name) {
    JW_EACH (flag, &survey->flags)
        if (jw_equals(flag->name, name))
            return flag;
    return NULL;
}

const char *jw_trial_key(jw_arena *arena, const jw_trial *trial) {
    static const char *const scopes[] = {"", "only", "strictly", "excluding all but"};
    static const char *const logs[] = {"", " [log vm]", " [log methods]", " [log details]"};
    if (trial->untouched)
        return "[untouched]";
    if (trial->scope == JW_SCOPE_ALL)
        return jw_arena_format(arena, "%s%s%s", trial->options, logs[trial->logging], trial->afresh ? " [afresh]" : "");
    uint64_t sum = 0;
    for (size_t i = 0; i < trial->allowed; i++)
        sum += trial->methods[i]->id;
    return jw_arena_format(arena, "%s [%s %zu: %016" PRIx64 "]%s", trial->options, scopes[trial->scope], trial->allowed,
                           sum, logs[trial->logging]);
}
