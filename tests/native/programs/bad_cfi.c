/* A function whose CFI is spoilt by the instructions in SPOIL. */
#include "rest.h"

#ifndef SPOIL
#define SPOIL "0"
#endif

OWN_FRAME void spoilt(void) {
    __asm__ volatile(".cfi_escape " SPOIL);
    rest();
    STAY();
}

int main(void) {
    spoilt();
    STAY();
    return 0;
}
