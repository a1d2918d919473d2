#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

struct jw_error {
    jw_error_kind kind;
    char *message;
};

static const jw_error no_memory = {JW_ERROR_NO_MEMORY, "out of memory. Raise the memory limit and try again."};

jw_error *jw_fail_no_memory(void) {
    return (jw_error *)&no_memory;
}

jw_error *jw_fail(jw_error_kind kind, const char *format, ...) {
    jw_error *error = malloc(sizeof *error);
    if (!error)
        return jw_fail_no_memory();
    error->kind = kind;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&error->message, format, arguments);
    va_end(arguments);
    if (length >= 0)
        return error;
    free(error);
    return jw_fail_no_memory();
}

static jw_error_kind kind_of_errno(int number) {
    switch (number) {
    case ENOMEM:
        return JW_ERROR_NO_MEMORY;
    case ENOENT:
    case ESRCH:
        return JW_ERROR_NOT_FOUND;
    case EPERM:
    case EACCES:
        return JW_ERROR_PERMISSION;
    default:
        return JW_ERROR_SYSTEM;
    }
}

jw_error *jw_fail_errno(int number, const char *format, ...) {
    char *what;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&what, format, arguments);
    va_end(arguments);
    if (length < 0)
        return jw_fail_no_memory();
    char cause[128];
    jw_error *error = jw_fail(kind_of_errno(number), "%s: %s", what, strerror_r(number, cause, sizeof cause));
    free(what);
    return error;
}

jw_error_kind jw_error_code(const jw_error *error) {
    return error->kind;
}

const char *jw_error_message(const jw_error *error) {
    return error->message;
}

void jw_error_free(jw_error *error) {
    if (!error || error == &no_memory)
        return;
    free(error->message);
    free(error);
}
