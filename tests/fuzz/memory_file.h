/* Hands a fuzzer's bytes to code that wants a file. */
#pragma once

#include "base/input.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* NULL if the bytes are refused. */
static inline jw_input *open_as_input(const uint8_t *data, size_t size) {
    int fd = memfd_create("input", 0);
    if (fd < 0 || write(fd, data, size) != (ssize_t)size)
        abort();
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    jw_input *input = NULL;
    jw_error_free(jw_input_open(path, &input));
    close(fd);
    return input;
}
