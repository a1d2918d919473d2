/* jaywalk run: runs a command, and catches the crash or hang of any JVM under it. */
#include "base/clock.h"
#include "base/file.h"
#include "cli/cli.h"
#include "pack/folder.h"
#include "render/report.h"
#include "render/text.h"
#include "supervise/supervise.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { EXIT_TIMED_OUT = 124, EXIT_SIGNAL_BASE = 128 };

static void print_problem(const jw_error *problem) {
    cli_note("%s", jw_error_message(problem));
}

static jw_error *print_findings(const jw_casualty *jvm) {
    JW_CLEANUP(jw_arena_free) jw_arena arena = {0};
    jw_terminal out = cli_terminal(stderr);
    if (jvm->timed_out)
        JW_TRY(jw_write_text(&out, jvm->snapshot, false));
    jw_report report;
    JW_TRY(jw_explain_snapshot(&arena, jvm->snapshot, &report));
    jw_write_report_text(stderr, &report, out.colour);
    return NULL;
}

static void print_casualty(const jw_casualty *jvm) {
    cli_note(jvm->timed_out ? "time is up, and JVM %d is still running:" : "JVM %d crashed:", jvm->pid);
    if (jvm->snapshot)
        cli_finish(print_findings(jvm));
    if (jvm->bundle)
        cli_note("the bundle is %s", jvm->bundle);
    else
        print_problem(jvm->error);
}

/* A service often runs in a folder that it cannot write. */
static const char *default_folder(void) {
    return access(".", W_OK) == 0 ? "." : jw_temporary_folder();
}

/* Dies of the same signal, but leaves no core of our own. The first process of a container cannot, and returns. */
static int end_like(int status) {
    if (WIFEXITED(status))
        return WEXITSTATUS(status);
    int number = WTERMSIG(status);
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    prctl(PR_SET_DUMPABLE, 0);
    signal(number, SIG_DFL);
    raise(number);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    return EXIT_SIGNAL_BASE + number;
}

int command_run(int argc, char **argv) {
    jw_supervision supervision = {.captured = print_casualty, .warn = print_problem};
    double timeout = 0;
    const cli_option options[] = {
        {"dir", 0, "DIR", "write bundles into DIR, not the current folder", .text = &supervision.folder},
        {"timeout", 0, "S", "after S seconds, take every JVM's stacks and end the command", .real = &timeout,
         .least = 0.001, .most = 1e9},
        {"every-thread", 0, NULL, "trace even the threads that are slowed by it", .flag = &supervision.every_thread},
        {0},
    };
    const cli_command command = {
        "run",
        "-- COMMAND...",
        "Runs a command and watches every JVM under it. One that crashes leaves a bundle\n"
        "and an explanation, even with no core and no hs_err file. Exits as the command\n"
        "did, or with 124 after --timeout.",
        options,
        .many_operands = true,
        .runs_command = true,
    };
    supervision.command = cli_parse(&command, argc, argv);
    supervision.timeout_ns = (uint64_t)(timeout * (double)JW_NS_PER_S);

    /* A bad --dir is found out now, and not after a crash that took a week to come. */
    jw_error *failure = supervision.folder ? jw_make_bundle_folder(supervision.folder) : NULL;
    if (failure)
        return cli_finish(failure);
    supervision.folder = supervision.folder ? supervision.folder : default_folder();

    jw_outcome outcome;
    failure = jw_supervise(&supervision, &outcome);
    if (failure)
        return cli_finish(failure);
    if (!outcome.timed_out)
        return end_like(outcome.status);
    cli_note("ended %s after %g s", supervision.command[0], timeout);
    return EXIT_TIMED_OUT;
}
