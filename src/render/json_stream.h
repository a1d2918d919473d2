/* Writes JSON as it goes, so that a large document never stands in memory. Jansson encodes each distinct string once.
 *
 * `key` is a literal that needs no escapes, or NULL for an array's item or the whole document. */
#pragma once

#include "base/error.h"
#include "base/map.h"

/* Start from {.out = file}. */
typedef struct {
    FILE *out;
    bool for_html; /* Escapes "<" too, so that no string can end a script element. */
    bool needs_comma;
    jw_arena arena;
    jw_map encoded; /* From the address of a string, or of what jw_json_record was given, to its jw_bytes. */
    char *buffer;
    size_t used, capacity;
} jw_json;

/* `bracket` is one of "{[" and "}]". */
void jw_json_open(jw_json *json, const char *key, char bracket);
void jw_json_close(jw_json *json, char bracket);

void jw_json_null(jw_json *json, const char *key);
void jw_json_bool(jw_json *json, const char *key, bool value);
void jw_json_integer(jw_json *json, const char *key, int64_t value);
void jw_json_hex(jw_json *json, const char *key, uint64_t value);
/* To three decimals, with a point in every locale. */
void jw_json_decimal(jw_json *json, const char *key, double value);
/* `text` is UTF-8 or NULL. It is known by its address, so it must stay as it is until jw_json_finish. */
void jw_json_string(jw_json *json, const char *key, const char *text);
void jw_json_strings(jw_json *json, const char *key, const char *const *texts, size_t count);
#define JW_JSON_STRINGS(json, key, vector) jw_json_strings(json, key, (vector)->items, (vector)->count)

/* An array's item: what `write` writes for `object`, which is called only the first time. */
void jw_json_record(jw_json *json, const void *object, void (*write)(jw_json *json, const void *object));

/* Sends what has been written to the file, if that is much. Not for use within jw_json_record. */
void jw_json_drain(jw_json *json);
/* Sends the rest and frees the stream. A failed write is left for ferror. */
JW_MUST_USE jw_error *jw_json_finish(jw_json *json);
