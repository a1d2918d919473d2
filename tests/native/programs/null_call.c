/* A call through a null pointer, which leaves pc in no code at all. */
#include "rest.h"

#include <signal.h>

static void on_fault(int number) {
    (void)number;
    rest();
    STAY();
}

void (*volatile callback)(void);

OWN_FRAME void dispatch(void) {
    callback();
    STAY();
}

int main(void) {
    signal(SIGSEGV, on_fault);
    dispatch();
    return 0;
}
