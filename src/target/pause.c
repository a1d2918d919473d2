/* Holds threads of a live process with ptrace, so that no failure can leave one stopped or lose it a signal.
 *
 * The tracer is a thread made for the purpose. ptrace cannot let go of a thread that has not stopped yet, but the end
 * of its tracer does, and cancels the request to stop.
 *
 * Nothing here calls wait(). That would reap the target if it is the caller's child. It would also clear the signal
 * that a thread stopped to take, which the kernel otherwise delivers even if we are killed. */
#include "target/process.h"

#include "base/clock.h"
#include "base/text.h"
#include "target/borrow.h"
#include "target/proc.h"
#include "target/task.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

/* A thread on another CPU stops within microseconds. One that needs a CPU first may need ours. */
#define SPIN_NS (30 * UINT64_C(1000))
#define LONGEST_NAP_NS JW_NS_PER_MS
/* After these times we ask why a thread has not stopped, give up on one that sleeps uninterruptibly, and on any. */
#define ENQUIRE_NS (JW_NS_PER_MS / 2)
#define UNINTERRUPTIBLE_NS (10 * JW_NS_PER_MS)
#define DEADLINE_NS (400 * JW_NS_PER_MS)

enum { STATUS_SIZE = 4096, REGISTER_SET_WORDS = 64 };

static const char has_ended[] = "the thread has ended";

typedef struct {
    jw_task *task;
    enum { LEFT_ALONE, STOPPING, STOPPED, ABANDONED } state;
    int signal; /* That it stopped to take. */
} hold;

typedef struct {
    jw_target *target;
    hold *holds, *end;
    void (*while_stopped)(void *context);
    void *context;
    uint64_t held_ns;
    int tracer_tid;
} pause_job;

static void nap(uint64_t ns) {
    nanosleep(&(struct timespec){.tv_nsec = (long)ns}, NULL);
}

static void read_status(const pause_job *job, const jw_task *task, char status[STATUS_SIZE]) {
    const jw_process *process = job->target->state;
    jw_proc_read(process->tasks_folder, status, STATUS_SIZE, "%d/status", task->tid);
}

static void set_problem(jw_task *task, const char *problem) {
    task->problem = problem;
    task->ended = problem == has_ended;
}

static void explain_refusal(pause_job *job, jw_task *task) {
    char status[STATUS_SIZE], name[64];
    read_status(job, task, status);
    int tracer = jw_status_number(status, "TracerPid");
    if (jw_status_shows_end(status)) {
        set_problem(task, has_ended);
    } else if (tracer) {
        jw_arena *arena = &job->target->task_arena;
        jw_proc_read(AT_FDCWD, name, sizeof name, "/proc/%d/comm", tracer);
        task->problem = jw_arena_format(arena, "the thread cannot be stopped: %s (pid %d) is tracing it",
                                        jw_text_from_utf8(arena, name, strlen(name)), tracer);
    } else {
        task->problem = "the thread cannot be stopped: ptrace was refused, as by a seccomp or security policy";
    }
}

static jw_bytes read_register_set(int tid, uintptr_t type, uint64_t words[REGISTER_SET_WORDS]) {
    struct iovec set = {words, REGISTER_SET_WORDS * sizeof *words};
    return (jw_bytes){(const uint8_t *)words, ptrace(PTRACE_GETREGSET, tid, type, &set) == 0 ? set.iov_len : 0};
}

bool jw_process_read_registers(jw_target *target, jw_task *task) {
    uint64_t words[REGISTER_SET_WORDS];
    if (!jw_task_set_registers(target, task, read_register_set(task->tid, NT_PRSTATUS, words)))
        return false;
    if (target->info.arch->elf_machine == EM_AARCH64) {
        task->thread_pointer = read_register_set(task->tid, NT_ARM_TLS, words).size ? words[0] : 0;
        jw_target_set_signature_mask(target, read_register_set(task->tid, NT_ARM_PAC_MASK, words));
    }
    jw_task_find_syscall(target, task);
    task->resting = false;
    task->problem = NULL;
    return true;
}

/* The request fails until the thread has stopped. */
static bool has_stopped(hold *held) {
    siginfo_t cause;
    if (ptrace(PTRACE_GETSIGINFO, held->task->tid, NULL, &cause) != 0)
        return false;
    held->signal = cause.si_code >> 8 == PTRACE_EVENT_STOP ? 0 : cause.si_signo;
    return true;
}

/* NULL if the thread is worth waiting for. */
static const char *reason_to_give_up(const pause_job *job, const jw_task *task, uint64_t waited) {
    char status[STATUS_SIZE];
    read_status(job, task, status);
    if (jw_status_shows_end(status))
        return has_ended;
    if (waited > UNINTERRUPTIBLE_NS && strchr("DI", *jw_status_field(status, "State")))
        return "the thread cannot be stopped: it is in uninterruptible sleep";
    return waited > DEADLINE_NS ? "the thread did not stop in time" : NULL;
}

/* Returns whether the thread is still to be waited for. */
static bool poll_thread(pause_job *job, hold *held, uint64_t waited) {
    jw_task *task = held->task;
    const char *reason;
    if (has_stopped(held)) {
        held->state = STOPPED;
        if (!jw_process_read_registers(job->target, task))
            set_problem(task, has_ended);
    } else if (waited > ENQUIRE_NS && (reason = reason_to_give_up(job, task, waited))) {
        held->state = ABANDONED;
        set_problem(task, reason);
        /* With our request pending it cannot leave the kernel, so its stack is as still as any other. */
        jw_process_probe_task(job->target, task);
    }
    return held->state == STOPPING;
}

static void await_stops(pause_job *job, uint64_t start) {
    for (;;) {
        uint64_t waited = jw_now_ns() - start;
        bool waiting = false;
        for (hold *held = job->holds; held < job->end; held++)
            waiting |= held->state == STOPPING && poll_thread(job, held, waited);
        if (!waiting)
            return;
        if (waited > SPIN_NS)
            nap(JW_MIN(waited / 4, LONGEST_NAP_NS));
    }
}

static bool seize(int tid) {
    return ptrace(PTRACE_SEIZE, tid, NULL, NULL) == 0 ||
           (errno == EPERM && jw_borrow_thread(tid) && ptrace(PTRACE_SEIZE, tid, NULL, NULL) == 0);
}

/* Seizing disturbs nothing, so all of that is done before the first thread is stopped. */
static bool seize_all(pause_job *job) {
    bool any = false;
    for (hold *held = job->holds; held < job->end; held++)
        if (seize(held->task->tid)) {
            held->state = STOPPING;
            any = true;
        } else {
            explain_refusal(job, held->task);
        }
    return any;
}

static void *trace(void *argument) {
    pause_job *job = argument;
    job->tracer_tid = (int)syscall(SYS_gettid);
    prctl(PR_SET_TIMERSLACK, 1UL); /* Else each nap is 50 microseconds longer. */
    jw_live_refresh(job->target);
    bool any = seize_all(job);
    uint64_t start = jw_now_ns();
    for (const hold *held = job->holds; held < job->end; held++)
        if (held->state == STOPPING)
            ptrace(PTRACE_INTERRUPT, held->task->tid, NULL, NULL);
    await_stops(job, start);
    jw_live_refresh(job->target);
    job->while_stopped(job->context);
    /* The kernel puts a thread of a SIGSTOPped process back into that stop. */
    for (hold *held = job->holds; held < job->end; held++)
        if (held->state == STOPPED && ptrace(PTRACE_DETACH, held->task->tid, NULL, (uintptr_t)held->signal) != 0)
            held->state = ABANDONED;
    job->held_ns = any ? jw_now_ns() - start : 0;
    return NULL;
}

/* pthread_join returns a little before the kernel frees the threads that the tracer still had. */
static void await_release(const pause_job *job) {
    for (const hold *held = job->holds; held < job->end; held++)
        while (held->state == ABANDONED && syscall(SYS_tgkill, getpid(), job->tracer_tid, 0) == 0)
            nap(SPIN_NS);
}

/* The tracer takes none of the caller's signals. Ctrl-Z waits for the end, or the target would stay stopped. */
static int run_tracer(pause_job *job) {
    sigset_t all, original, meanwhile;
    pthread_t tracer;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &original);
    int failure = pthread_create(&tracer, NULL, trace, job);
    if (!failure) {
        meanwhile = original;
        sigaddset(&meanwhile, SIGTSTP);
        sigaddset(&meanwhile, SIGTTIN);
        sigaddset(&meanwhile, SIGTTOU);
        pthread_sigmask(SIG_SETMASK, &meanwhile, NULL);
        pthread_join(tracer, NULL);
        await_release(job);
    }
    pthread_sigmask(SIG_SETMASK, &original, NULL);
    return failure;
}

jw_error *jw_live_pause(jw_target *target, jw_task *const *tasks, size_t count, void (*while_stopped)(void *context),
                        void *context, uint64_t *pause_ns) {
    hold *holds = JW_NEW_ARRAY(&target->task_arena, hold, count + 1);
    if (!holds)
        return jw_fail_no_memory();
    for (size_t i = 0; i < count; i++)
        holds[i].task = tasks[i];
    pause_job job = {target, holds, holds + count, while_stopped, context};
    int failure = run_tracer(&job);
    if (failure)
        return jw_fail(JW_ERROR_SYSTEM,
                       "cannot start a thread to stop process %d: out of memory, or of threads. Raise the limit and "
                       "try again.",
                       target->info.pid);
    *pause_ns = job.held_ns;
    return NULL;
}
