/* The program of which format-1.tar.gz is the bundle. It has no C library and unmaps the vDSO, so that the bundle holds
 * no code but this. One thread sleeps, and the other reads through a bad pointer. For x86-64:
 *
 *   gcc -O1 -g -static -nostdlib -Wl,--eh-frame-hdr,--build-id,-e,begin -o /srv/demo format-1.c
 *   cd /srv && ulimit -c unlimited && env -i ./demo; jaywalk pack -o format-1.tar.gz core
 */
#include <asm/unistd.h>
#include <linux/futex.h>
#include <linux/sched.h>

#define APART __attribute__((noinline))
#define ROOT __asm__(".cfi_undefined rip")
#define THREAD (CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD)

static _Alignas(16) char sleeper_stack[16384];
static volatile int has_started, never_set;
static const int *volatile bad_header = (const int *)8;

static inline long call_kernel(long number, long first, long second, long third) {
    register long fourth __asm__("r10") = 0;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(first), "S"(second), "d"(third), "r"(fourth)
                     : "rcx", "r11", "memory");
    return number;
}

APART static void rest(void) {
    has_started = 1;
    while (!never_set)
        call_kernel(__NR_futex, (long)&never_set, FUTEX_WAIT_PRIVATE, 0);
}

APART static void sleeper(void) {
    ROOT;
    rest();
}

static void start_sleeper(void) {
    long number = __NR_clone;
    __asm__ volatile("syscall; test %%rax, %%rax; jnz 1f; call *%%rdx; 1:"
                     : "+a"(number)
                     : "D"(THREAD), "S"(sleeper_stack + sizeof sleeper_stack), "d"(sleeper)
                     : "rcx", "r11", "memory");
    while (!has_started)
        call_kernel(__NR_sched_yield, 0, 0, 0);
}

/* The vDSO is all that lies between a static program and its stack. */
static void unmap_vdso(void) {
    long start = 1L << 40, end = ((long)__builtin_frame_address(0) - (1L << 20)) & -4096L;
    call_kernel(__NR_munmap, start, end - start, 0);
}

APART static int parse_header(const int *header) {
    return *header;
}

static inline int decode(void) {
    return parse_header(bad_header) + 1;
}

APART static int serve(void) {
    return decode() * 3;
}

void begin(void);

void begin(void) {
    ROOT;
    unmap_vdso();
    start_sleeper();
    call_kernel(__NR_exit_group, serve(), 0, 0);
}
