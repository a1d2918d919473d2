/* A fault in a leaf function, handled on a signal stack; and a second signal within its handler. */
#include "rest.h"

#include <signal.h>

static void on_second(int number) {
    (void)number;
    rest();
    STAY();
}

static void on_fault(int number, siginfo_t *info, void *context) {
    (void)number, (void)info, (void)context;
    raise(SIGUSR1);
    STAY();
}

OWN_FRAME void store(volatile int *address) {
    *address = 1;
}

int *volatile bad = (int *)24;

int main(void) {
    static char stack[1 << 16];
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK}, NULL);
    signal(SIGUSR1, on_second);
    store(bad);
    return 0;
}
