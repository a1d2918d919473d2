/* A clock for durations and deadlines. */
#pragma once

#include <stdint.h>
#include <time.h>

#define JW_NS_PER_MS UINT64_C(1000000)
#define JW_NS_PER_S UINT64_C(1000000000)

static inline uint64_t jw_now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * JW_NS_PER_S + (uint64_t)now.tv_nsec;
}
