/* A coroutine, on a stack of its own. */
#include "rest.h"

#include <ucontext.h>

static void coroutine(void) {
    rest();
    STAY();
}

int main(void) {
    static char stack[1 << 16];
    static ucontext_t own, other;
    getcontext(&other);
    other.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    makecontext(&other, coroutine, 0);
    return swapcontext(&own, &other);
}
