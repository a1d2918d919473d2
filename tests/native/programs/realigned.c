/* A frame both realigned and of variable size, which GCC describes on x86-64 by DWARF expressions. */
#include "rest.h"

#include <alloca.h>

void *volatile kept;

OWN_FRAME void realign(int size) {
    _Alignas(256) char aligned[256];
    kept = aligned;
    kept = alloca((size_t)size);
    rest();
    kept = 0;
}

int main(int count, char **arguments) {
    kept = arguments;
    realign(count * 100);
    return 0;
}
