/* A thread that is DEPTH calls deep, each with ROOM bytes of stack. */
#include "native/programs/rest.h"

#include <pthread.h>

#ifndef DEPTH
#define DEPTH 1
#define ROOM 1
#endif

OWN_FRAME static void descend(long depth) {
    volatile char room[ROOM];
    room[0] = 0;
    if (depth > 1)
        descend(depth - 1);
    else
        rest();
    room[0] = 1;
}

static void *work(void *unused) {
    descend(DEPTH);
    STAY();
    return unused;
}

int main(void) {
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, DEPTH * (ROOM + 64UL) + (1UL << 20));
    return pthread_create(&thread, &attributes, work, NULL) || pthread_join(thread, NULL);
}
