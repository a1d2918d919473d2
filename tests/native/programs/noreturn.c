/* A call that is its function's last instruction, so that it returns to the next function's first. */
#include "rest.h"

__attribute__((noreturn)) OWN_FRAME void give_up(void) {
    for (;;)
        rest();
}

OWN_FRAME void check(void) {
    give_up();
}

OWN_FRAME void bystander(void) {
    STAY();
}

int main(void) {
    bystander();
    check();
}
