/* Steps through JSON whose one large part is a list, so that Jansson decodes an item at a time and memory stays small.
 * Text that is not JSON sets `failed`; what was read before that stands. */
#pragma once

#include "import/span.h"
#include "snapshot/snapshot.h"

#include <jansson.h>

typedef struct {
    jw_span rest;
    bool failed;
    bool exhausted; /* It failed for lack of memory, and may well be whole. */
} jw_json_text;

/* Takes one value from the text. */
typedef void jw_json_reader(void *context, jw_json_text *text);

/* Takes an object, and returns its members but for `key`, whose value goes to `read`. The caller releases them. */
json_t *jw_json_take_object(jw_json_text *text, const char *key, jw_json_reader *read, void *context);
/* Takes a list, whose items go to `read`. */
void jw_json_take_list(jw_json_text *text, jw_json_reader *read, void *context);
/* Takes the text of one value, unchecked. */
jw_span jw_json_take_raw(jw_json_text *text);
/* Decodes what jw_json_take_raw gave. NULL on failure. */
json_t *jw_json_decode(jw_json_text *text, jw_span raw);

/* Empty if the value is NULL or no string. */
static inline jw_span jw_json_span(const json_t *value) {
    const char *text = json_string_value(value);
    return text ? (jw_span){text, text + json_string_length(value)} : jw_span_of("");
}

/* The snapshot's copy of a member, or NULL if that is no string. */
const char *jw_json_keep(jw_snapshot *snapshot, const json_t *object, const char *key);
