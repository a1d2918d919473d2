#include "explain/arguments.h"

#include "base/text.h"

enum { MAX_HOTSPOT_NAME = 250 }; /* Its parser reads up to 255 bytes, and no character of four. */

/* HotSpot takes a wildcard only at either end of a name, so all from the first such character on becomes one. A slash
 * in a dotted name starts a hidden class's address: demo.Main$$Lambda$14/0x0000000800c01000. */
static const char *hotspot_name(jw_arena *arena, const char *name, size_t length) {
    size_t plain = JW_MIN(length, strcspn(name, "/+ ,;:[]()\"'*\t\r\n\xf0\xf1\xf2\xf3\xf4"));
    if (plain > MAX_HOTSPOT_NAME)
        for (plain = MAX_HOTSPOT_NAME; plain && (name[plain] & 0xc0) == 0x80;)
            plain--;
    return jw_arena_format(arena, "%.*s%s", (int)plain, name, plain < length ? "*" : "");
}

static const char *hotspot_pattern(jw_arena *arena, const char *method) {
    const char *dot = strrchr(method, '.');
    const char *name = dot ? dot + 1 : method;
    const char *holder = dot ? hotspot_name(arena, method, (size_t)(dot - method)) : "*";
    return jw_arena_format(arena, "%s::%s", holder, hotspot_name(arena, name, strlen(name)));
}

static const char *openj9_pattern(jw_arena *arena, const char *method, const char *descriptor) {
    const char *dot = strrchr(method, '.');
    size_t holder = dot ? (size_t)(dot - method) : 0;
    size_t plain = JW_MIN(holder, strcspn(method, "/"));
    char *pattern = (char *)jw_arena_format(arena, "%.*s%s%s%s", (int)plain, method, plain < holder ? "*" : "",
                                            method + holder, descriptor ? descriptor : "(*");
    for (size_t i = 0; i < plain && pattern[i]; i++)
        if (pattern[i] == '.')
            pattern[i] = '/';
    return pattern;
}

const char *jw_method_pattern(jw_arena *arena, jw_vm_kind vm, const char *method, const char *descriptor) {
    return vm == JW_VM_OPENJ9 ? openj9_pattern(arena, method, descriptor) : hotspot_pattern(arena, method);
}

const char *jw_exclude_argument(jw_arena *arena, jw_vm_kind vm, const char *method, const char *descriptor) {
    const char *pattern = jw_method_pattern(arena, vm, method, descriptor);
    return vm == JW_VM_OPENJ9 ? jw_arena_format(arena, "-Xjit:exclude={%s}", pattern)
                              : jw_arena_format(arena, "-XX:CompileCommand=exclude,%s", pattern);
}

static bool needs_quotes(const char *word) {
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=:,./@%";
    return !*word || word[strspn(word, plain)];
}

static void put_word(FILE *out, const char *word) {
    if (!needs_quotes(word)) {
        fputs(word, out);
        return;
    }
    fputc('\'', out);
    for (; *word; word++) {
        if (*word == '\'')
            fputs("'\\''", out);
        else
            fputc(*word, out);
    }
    fputc('\'', out);
}

const char *jw_shell_word(jw_arena *arena, const char *word) {
    return jw_shell_words(arena, &word, 1);
}

const char *jw_shell_words(jw_arena *arena, const char *const *words, size_t count) {
    char *line = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&line, &length);
    for (size_t i = 0; out && i < count; i++) {
        if (i)
            fputc(' ', out);
        put_word(out, words[i]);
    }
    bool is_whole = out && !ferror(out);
    if (!out || fclose(out) != 0 || !is_whole || !line)
        arena->exhausted = true;
    const char *copy = line ? jw_arena_copy(arena, line) : "";
    free(line);
    return copy;
}
