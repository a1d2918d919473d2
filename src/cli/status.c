/* The progress of long work, on standard error. */
#include "base/clock.h"
#include "cli/cli.h"

enum { TERMINAL_PERIOD_MS = 100, LOG_PERIOD_MS = 15000 };

bool cli_status_is_due(const cli_status *status) {
    uint64_t period_ms = cli_is_terminal(stderr) ? TERMINAL_PERIOD_MS : LOG_PERIOD_MS;
    return jw_now_ns() - status->shown_ns >= period_ms * JW_NS_PER_MS;
}

void cli_status_clear(cli_status *status) {
    if (status->is_drawn) {
        fputs("\r\033[K", stderr);
        fflush(stderr);
    }
    status->is_drawn = false;
}

void cli_status_show(cli_status *status, const char *format, ...) {
    status->shown_ns = jw_now_ns();
    bool is_terminal = cli_is_terminal(stderr);
    if (!is_terminal && !status->logs)
        return;
    fputs(is_terminal ? "\r\033[Kjaywalk: " : "jaywalk: ", stderr);
    va_list arguments;
    va_start(arguments, format);
    jw_put_vformat(&(jw_terminal){stderr}, JW_STYLE_PLAIN, format, arguments);
    va_end(arguments);
    if (!is_terminal)
        fputc('\n', stderr);
    fflush(stderr);
    status->is_drawn = is_terminal;
}
