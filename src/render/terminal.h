/* Writes text that a terminal may show. Whatever could steer the terminal or disguise a line (control characters,
 * newlines too, bidirectional overrides, bytes that are not UTF-8) comes out as \n, \x1b or \u202e. */
#pragma once

#include "base/common.h"

#include <stdarg.h>

typedef enum {
    JW_STYLE_PLAIN,
    JW_STYLE_BOLD,
    JW_STYLE_DIM,
    JW_STYLE_ALARM,
    JW_STYLE_GOOD,
    JW_STYLE_NOTICE,
    JW_STYLE_NATIVE,
} jw_style;

typedef struct {
    FILE *file;
    bool colour;
} jw_terminal;

void jw_put(const jw_terminal *out, jw_style style, const char *text);
/* The format is made inert with the rest, so it holds no newline: end a line with jw_put_line or jw_end_line. */
JW_PRINTF(3, 4) void jw_put_format(const jw_terminal *out, jw_style style, const char *format, ...);
JW_PRINTF(3, 0) void jw_put_vformat(const jw_terminal *out, jw_style style, const char *format, va_list arguments);
JW_PRINTF(3, 4) void jw_put_line(const jw_terminal *out, jw_style style, const char *format, ...);
void jw_put_spaces(const jw_terminal *out, size_t count);
void jw_end_line(const jw_terminal *out);

/* The columns that jw_put fills with this text. */
size_t jw_text_width(const char *text);
/* Whether jw_put writes this text as it is. */
bool jw_text_is_inert(const char *text);
