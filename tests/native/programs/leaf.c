/* A running leaf function. On AArch64 its return address is only in the link register. */
#include "rest.h"

#include <pthread.h>

static volatile int spinning;

OWN_FRAME void spin(void) {
    while (for_ever)
        spinning = 1;
}

static void *announce(void *argument) {
    while (!spinning)
        usleep(1000);
    say_ready();
    while (for_ever)
        pause();
    return argument;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, announce, NULL);
    spin();
    STAY();
    return 0;
}
