/* jaywalk bisect */
#include "bisect/report.h"
#include "bisect/runner.h"
#include "bisect/symptom.h"
#include "cli/cli.h"

#include "base/clock.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <unistd.h>

enum { FORMAT_TEXT, FORMAT_JSON };
enum { TERMINAL_PERIOD_MS = 100, LOG_PERIOD_MS = 15000 };

typedef struct {
    bool on_terminal; /* There the status is one line, which is written over. */
    bool has_status;
    jw_stage stage;
    uint64_t shown_ns;
} display;

static void clear_status(display *shown) {
    if (shown->has_status)
        fputs("\r\033[K", stderr);
    shown->has_status = false;
}

static void describe_rest(const jw_bisect_progress *progress, char *text, size_t size) {
    double seconds = progress->seconds_left;
    double unit = seconds < 100 ? 1 : seconds < 6000 ? 60 : 3600;
    snprintf(text, size, ", about %zu to go (%.0f %s)", progress->runs_left, seconds / unit,
             unit == 1    ? "s"
             : unit == 60 ? "min"
                          : "h");
}

static void show_progress(void *context, const jw_bisect_progress *progress) {
    display *shown = context;
    if (progress->finding) {
        clear_status(shown);
        cli_note("%s", progress->finding);
        return;
    }
    uint64_t now = jw_now_ns(), period = (shown->on_terminal ? TERMINAL_PERIOD_MS : LOG_PERIOD_MS) * JW_NS_PER_MS;
    if (progress->stage == shown->stage && now - shown->shown_ns < period)
        return;
    char rest[64] = "";
    if (progress->runs_left)
        describe_rest(progress, rest, sizeof rest);
    clear_status(shown);
    fprintf(stderr, "jaywalk: run %zu, %s%s%s", progress->runs, jw_stage_name(progress->stage), rest,
            shown->on_terminal ? "" : "\n");
    *shown = (display){shown->on_terminal, shown->on_terminal, progress->stage, now};
}

/* A signal that is ignored, as SIGHUP is under nohup, stays so. */
static jw_error *catch_interrupts(int *descriptor) {
    static const int interrupts[] = {SIGINT, SIGTERM, SIGHUP};
    sigset_t caught;
    sigemptyset(&caught);
    for (size_t i = 0; i < JW_COUNT(interrupts); i++) {
        struct sigaction action;
        if (interrupts[i] != SIGHUP || (sigaction(SIGHUP, NULL, &action) == 0 && action.sa_handler != SIG_IGN))
            sigaddset(&caught, interrupts[i]);
    }
    sigprocmask(SIG_BLOCK, &caught, NULL);
    *descriptor = signalfd(-1, &caught, SFD_CLOEXEC);
    return *descriptor < 0 ? jw_fail_errno(errno, "cannot watch for interrupts") : NULL;
}

static jw_error *write_result(const jw_bisect_result *result, int format, char *const *command) {
    cli_output output;
    JW_TRY(cli_output_open(NULL, NULL, 0, &output));
    jw_terminal terminal = cli_terminal(output.file);
    return cli_output_close(&output, format == FORMAT_JSON ? jw_write_bisect_json(output.file, result)
                                                           : jw_write_bisect_text(&terminal, result, command));
}

static jw_error *search(jw_runner_settings *how, jw_bisect_settings *settings, int format) {
    jw_runner *runner;
    JW_TRY(catch_interrupts(&how->stop));
    JW_TRY(jw_runner_open(how, &runner));
    if (jw_runner_recorded(runner))
        cli_note("resuming after the %zu runs in %s", jw_runner_recorded(runner), how->journal_path);

    display shown = {.on_terminal = cli_terminal(stderr).colour, .stage = JW_STAGE_COUNT};
    settings->report = show_progress;
    settings->context = &shown;
    jw_arena arena = {0};
    jw_bisect_result result;
    jw_error *error = jw_bisect(&arena, jw_runner_lab(runner), settings, &result);
    clear_status(&shown);
    if (!error || result.runs) { /* What the runs have shown is worth having even after an error. */
        cli_finish(error);
        error = write_result(&result, format, how->subject.command);
    }
    if (!error && result.stop != JW_STOP_NONE)
        cli_note(how->journal_path ? "the search is unfinished. Run it with the same --journal to go on."
                                   : "the search is unfinished. One with a --journal can be resumed.");
    jw_arena_free(&arena);
    jw_runner_close(runner);
    return error;
}

static void check_pattern(const cli_command *command, const char *text) {
    regex_t pattern;
    jw_error *error = jw_compile_pattern(text, &pattern);
    if (error)
        cli_usage_error(command, "--fail-on %s", jw_error_message(error));
    regfree(&pattern);
}

int command_bisect(int argc, char **argv) {
    static const char *const formats[] = {[FORMAT_TEXT] = "text", [FORMAT_JSON] = "json", NULL};
    jw_runner_settings how = {0};
    jw_bisect_settings settings = {.confidence = 0.99};
    int format = FORMAT_TEXT, jobs = 1, max_runs = 0;
    const cli_option options[] = {
        {"format", 0, NULL, "how to write the result", .choice = &format, .choices = formats},
        {"fail-on", 0, "REGEX", "a run fails if a line of its output matches", .text = &how.subject.pattern},
        {"timeout", 0, "S", "a run fails if it takes longer", .real = &how.subject.timeout, .least = 0.001,
         .most = 1e9},
        {"jobs", 'j', "N", "make N runs at once", .integer = &jobs, .least = 1, .most = JW_MAX_JOBS},
        {"confidence", 0, "P", "how sure the result must be (0.99)", .real = &settings.confidence, .least = 0.5,
         .most = 0.999999},
        {"max-runs", 0, "N", "stop after N runs in all", .integer = &max_runs, .least = 1, .most = INT_MAX},
        {"journal", 0, "FILE", "record each run in FILE, and resume from it", .text = &how.journal_path},
        {0},
    };
    const cli_command command = {"bisect",
                                 "-- COMMAND...",
                                 "Runs a command that fails, always or now and then, until it is known whether\n"
                                 "the JIT is to blame, and if so which compiler, methods and optimisations.\n"
                                 "The command may be a script or a build tool. A run fails if its exit status is\n"
                                 "not 0, or if a JVM crashes.",
                                 options,
                                 .many_operands = true,
                                 .runs_command = true};
    how.subject.command = cli_parse(&command, argc, argv);
    if (how.subject.pattern)
        check_pattern(&command, how.subject.pattern);
    how.jobs = (size_t)jobs;
    settings.max_runs = (size_t)max_runs;
    settings.has_pattern = how.subject.pattern != NULL;
    return cli_finish(search(&how, &settings, format));
}
