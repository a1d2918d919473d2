#include "import/json_text.h"

static bool take_sign(jw_json_text *text, const char *sign) {
    jw_take_blanks(&text->rest);
    return !text->failed && jw_take(&text->rest, sign);
}

static void expect_sign(jw_json_text *text, const char *sign) {
    text->failed = !take_sign(text, sign);
}

jw_span jw_json_take_raw(jw_json_text *text) {
    jw_span raw = {text->rest.at, text->rest.at};
    size_t depth = 0;
    for (bool in_string = false; raw.end < text->rest.end; raw.end++) {
        char letter = *raw.end;
        if (in_string && letter == '\\' && raw.end + 1 < text->rest.end)
            raw.end++;
        else if (in_string || letter == '"')
            in_string ^= letter == '"';
        else if (letter == '{' || letter == '[')
            depth++;
        else if (letter == '}' || letter == ']' ? depth-- == 0 : !depth && (letter == ',' || letter == ':'))
            break;
    }
    text->rest.at = raw.end;
    return raw;
}

json_t *jw_json_decode(jw_json_text *text, jw_span raw) {
    json_t *value = text->failed ? NULL : json_loadb(raw.at, jw_span_size(raw), JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
    text->failed = !value;
    return value;
}

json_t *jw_json_take_object(jw_json_text *text, const char *key, jw_json_reader *read, void *context) {
    json_t *members = json_object();
    expect_sign(text, "{");
    if (text->failed || take_sign(text, "}"))
        return members;
    do {
        json_t *name = jw_json_decode(text, jw_json_take_raw(text));
        expect_sign(text, ":");
        if (!text->failed && jw_span_is(jw_json_span(name), key))
            read(context, text);
        else if (!text->failed)
            json_object_set_new(members, json_string_value(name), jw_json_decode(text, jw_json_take_raw(text)));
        json_decref(name);
    } while (take_sign(text, ","));
    expect_sign(text, "}");
    return members;
}

void jw_json_take_list(jw_json_text *text, jw_json_reader *read, void *context) {
    if (take_sign(text, "null"))
        return;
    expect_sign(text, "[");
    if (text->failed || take_sign(text, "]"))
        return;
    do
        read(context, text);
    while (take_sign(text, ","));
    expect_sign(text, "]");
}

const char *jw_json_keep(jw_snapshot *snapshot, const json_t *object, const char *key) {
    const json_t *value = json_object_get(object, key);
    return json_is_string(value) ? jw_snapshot_text(snapshot, json_string_value(value), json_string_length(value))
                                 : NULL;
}
