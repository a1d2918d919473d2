/* Plain and inlined calls, to be built in many ways. */
#include "rest.h"

INLINED void inlined_inner(void) {
    rest(); /* line of inlined_inner */
    STAY();
}

INLINED void inlined_outer(void) {
    inlined_inner(); /* line of inlined_outer */
    STAY();
}

OWN_FRAME void inner(void) {
    volatile char room[200];
    room[0] = 1;
    inlined_outer(); /* line of inner */
    room[1] = room[0];
}

OWN_FRAME void outer(void) {
    inner(); /* line of outer */
    STAY();
}

int main(void) {
    outer(); /* line of main */
    STAY();
    return 0;
}
