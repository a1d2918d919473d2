/* A program that also maps its own file as data. */
#include "rest.h"

#include <fcntl.h>
#include <sys/mman.h>

extern char own_start[] __asm__("__ehdr_start");

int main(void) {
    enum { SIZE = 1 << 16 };
    int fd = open("/proc/self/exe", O_RDONLY);
    if (mmap(own_start - SIZE, SIZE, PROT_READ, MAP_PRIVATE | MAP_FIXED_NOREPLACE, fd, 0) == MAP_FAILED)
        return 1;
    rest();
    STAY();
    return 0;
}
