/* Tells a process from a file. */
#include "cli/cli.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool is_process(int pid) {
    return pid > 0 && (kill(pid, 0) == 0 || errno == EPERM);
}

bool cli_is_pid(const char *operand, int *pid) {
    if (!*operand || operand[strspn(operand, "0123456789")])
        return false;
    long long number = strtoll(operand, NULL, 10);
    *pid = (int)JW_MIN(number, INT_MAX);
    return number <= INT_MAX && (is_process(*pid) || access(operand, F_OK) != 0);
}

jw_error *cli_open(const char *operand, const jw_options *options, jw_source **source) {
    int pid;
    return cli_is_pid(operand, &pid) ? jw_open_pid(pid, options, source) : jw_open_path(operand, options, source);
}
