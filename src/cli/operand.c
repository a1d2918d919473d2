/* Tells a process from a file. */
#include "cli/cli.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool cli_is_pid(const char *operand, int *pid) {
    if (!*operand || operand[strspn(operand, "0123456789")])
        return false;
    long long number = strtoll(operand, NULL, 10);
    *pid = (int)JW_MIN(number, INT_MAX);
    return number <= INT_MAX;
}

jw_error *cli_open(const char *operand, const jw_options *options, jw_source **source) {
    int pid;
    if (!cli_is_pid(operand, &pid))
        return jw_open_path(operand, options, source);
    jw_error *error = jw_open_pid(pid, options, source);
    if (!error || jw_error_code(error) != JW_ERROR_NOT_FOUND || access(operand, F_OK) != 0)
        return error;
    jw_error_free(error);
    return jw_open_path(operand, options, source);
}
