/* A live process as a target: its memory, its mappings and its files. */
#include "target/process.h"

#include "base/text.h"
#include "target/elf_head.h"
#include "target/files.h"
#include "target/proc.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/uio.h>
#include <unistd.h>

#if defined(__x86_64__)
#define OWN_MACHINE EM_X86_64
#elif defined(__aarch64__)
#define OWN_MACHINE EM_AARCH64
#else
#define OWN_MACHINE EM_NONE
#endif

/* ---- Memory ---- */

/* Stops at the first page that cannot be read. */
static ssize_t copy_memory(const jw_process *process, jw_addr address, void *buffer, size_t size) {
    struct iovec here = {buffer, size}, there = {(void *)(uintptr_t)address, size};
    return process_vm_readv(process->reader, &here, 1, &there, 1, 0);
}

static const uint8_t *kept_page(const jw_process *process, jw_addr address) {
    const uint8_t *kept = jw_map_get(&process->kept_pages[JW_KEEP_STACK], address / JW_PAGE);
    return kept ? kept : jw_map_get(&process->kept_pages[JW_KEEP_HEAP], address / JW_PAGE);
}

static bool read_memory(jw_target *target, jw_addr address, void *buffer, size_t size) {
    const jw_process *process = target->state;
    for (size_t done = 0, part; done < size; done += part) {
        jw_addr at = address + done;
        const uint8_t *kept = kept_page(process, at);
        part = JW_MIN(size - done, JW_PAGE - at % JW_PAGE);
        if (kept) {
            memcpy((uint8_t *)buffer + done, kept + at % JW_PAGE, part);
            continue;
        }
        while (part < size - done && !kept_page(process, at + part))
            part = JW_MIN(size - done, part + JW_PAGE);
        if (copy_memory(process, at, (uint8_t *)buffer + done, part) != (ssize_t)part)
            return false;
    }
    return true;
}

void jw_live_keep(jw_target *target, jw_range range, jw_keep_kind kind) {
    jw_process *process = target->state;
    jw_addr start = jw_align_down(range.start, JW_PAGE), end = jw_align_up(range.end, JW_PAGE);
    if (range.start >= range.end || start >= end)
        return;
    end = start + JW_MIN(end - start, JW_GIB);
    uint8_t *copy = jw_arena_alloc(&target->task_arena, 1, end - start);
    ssize_t copied = copy ? copy_memory(process, start, copy, end - start) : 0;
    for (ssize_t at = 0; at + JW_PAGE <= copied; at += JW_PAGE) {
        jw_addr page = start + (uint64_t)at;
        jw_map_put(&target->task_arena, &process->kept_pages[kind], page / JW_PAGE, copy + at);
        jw_page_cache_forget(&target->cache, page);
    }
}

void jw_live_release_heap(jw_target *target) {
    ((jw_process *)target->state)->kept_pages[JW_KEEP_HEAP] = (jw_map){0};
    jw_live_refresh(target);
}

void jw_live_refresh(jw_target *target) {
    jw_page_cache_drop(&target->cache);
}

/* ---- Mappings ---- */

/* "7f00-7f80 r-xp 00001000 08:01 1234    /lib/libc.so.6" */
static void add_mapping(jw_target *target, char *line) {
    jw_mapping mapping = {0};
    mapping.range.start = strtoull(line, &line, 16);
    mapping.range.end = strtoull(line + (*line == '-'), &line, 16);
    if (strnlen(line, 5) < 5)
        return;
    mapping.readable = line[1] == 'r';
    mapping.writable = line[2] == 'w';
    mapping.executable = line[3] == 'x';
    mapping.offset = strtoull(line + 5, &line, 16);
    line += strspn(line, " ");
    mapping.inode = strtoull(line + strcspn(line, " "), &line, 10);
    line += strspn(line, " ");
    if (*line == '/' || jw_equals(line, "[vdso]"))
        jw_mapping_set_path(target, &mapping, line, strlen(line));
    /* A list that changes while it is read can repeat itself. */
    if (!target->info.mappings.count || mapping.range.start >= JW_LAST(&target->info.mappings).range.end)
        JW_PUSH(&target->arena, &target->info.mappings, mapping);
}

/* A thread that has ended shows no mappings. That may be the first one, in a process that lives on. */
static char *read_maps(jw_process *process, jw_arena *scratch) {
    jw_pids tids = {0};
    char byte[2];
    if (jw_proc_read(process->tasks_folder, byte, sizeof byte, "%d/maps", process->reader) > 0)
        JW_PUSH(scratch, &tids, process->reader);
    else
        tids = jw_proc_list(scratch, process->tasks_folder);
    JW_EACH (tid, &tids) {
        char *maps = jw_proc_read_all(scratch, NULL, "/proc/%d/maps", *tid);
        if (maps && *maps) {
            process->reader = *tid;
            return maps;
        }
        if (!maps && errno != ENOENT && errno != ESRCH)
            return NULL;
    }
    errno = scratch->exhausted ? ENOMEM : ESRCH;
    return NULL;
}

jw_error *jw_process_read_mappings(jw_target *target) {
    JW_CLEANUP(jw_arena_free) jw_arena scratch = {0};
    char *maps = read_maps(target->state, &scratch);
    if (!maps)
        return jw_fail_to_attach(target->info.pid, errno);
    target->info.mappings.count = 0;
    for (char *line; (line = strsep(&maps, "\n"));)
        add_mapping(target, line);
    return NULL;
}

/* ---- Files and threads ---- */

/* The kernel's own links to a mapped file outlast its name. For a library they need CAP_SYS_ADMIN. */
static jw_file *open_through_kernel(jw_target *target, const jw_mapping *mapping) {
    const jw_process *process = target->state;
    jw_file file;
    if (jw_file_open(&target->arena,
                     jw_arena_format(&target->arena, "/proc/%d/map_files/%" PRIx64 "-%" PRIx64, process->reader,
                                     mapping->range.start, mapping->range.end),
                     &file) ||
        (mapping->path == target->info.executable &&
         jw_file_open(&target->arena, jw_arena_format(&target->arena, "/proc/%d/exe", process->reader), &file)))
        return jw_target_keep_file(target, file);
    return NULL;
}

static jw_file *mapped_file(jw_target *target, const jw_mapping *mapping) {
    const char *rejected;
    jw_file *file = mapping->deleted ? open_through_kernel(target, mapping) : NULL;
    if (!file)
        file = jw_find_mapped_file(target, mapping, &rejected);
    if (!file)
        file = open_through_kernel(target, mapping);
    if (!file)
        jw_report_missing_file(target, mapping, rejected);
    return file;
}

static int own_tid(jw_target *target, const jw_task *task) {
    const jw_process *process = target->state;
    if (!process->in_pid_namespace)
        return task->tid;
    char status[16384];
    jw_proc_read(process->tasks_folder, status, sizeof status, "%d/status", task->tid);
    return *status ? jw_status_own_id(status) : -1;
}

static const char *task_name(jw_target *target, const jw_task *task) {
    const jw_process *process = target->state;
    char name[64];
    int length = jw_proc_read(process->tasks_folder, name, sizeof name, "%d/comm", task->tid);
    return length > 0 ? jw_text_from_utf8(&target->task_arena, name, (size_t)length) : NULL;
}

static void close_process(jw_target *target) {
    const jw_process *process = target->state;
    if (process->tasks_folder >= 0)
        close(process->tasks_folder);
}

static const jw_backend process_backend = {read_memory, read_memory, mapped_file,  jw_find_other_file,
                                           own_tid,     task_name,   close_process};

/* ---- Opening ---- */

/* Anyone of the same user may list the mappings, but reading memory takes the right to trace. */
static jw_error *check_memory(jw_target *target) {
    JW_EACH (mapping, &target->info.mappings) {
        if (mapping->path != target->info.executable || !mapping->readable)
            continue;
        uint8_t head[sizeof(Elf64_Ehdr)] = {0};
        Elf64_Ehdr header;
        if (copy_memory(target->state, mapping->range.start, head, sizeof head) < 0 && errno != EFAULT)
            return jw_fail_to_attach(target->info.pid, errno);
        if (jw_is_elf((jw_bytes){head, sizeof head}) && !jw_elf_header((jw_bytes){head, sizeof head}, &header))
            return jw_fail(JW_ERROR_FORMAT, "process %d is a 32-bit program, which jaywalk cannot read. Try gdb.",
                           target->info.pid);
        break;
    }
    return NULL;
}

static void find_files(jw_target *target) {
    const jw_process *process = target->state;
    jw_mapping program = {0};
    const char *link = jw_proc_link(&target->arena, "/proc/%d/exe", process->reader);
    if (link)
        jw_mapping_set_path(target, &program, link, strlen(link));
    target->info.executable = program.path;
    /* Within our own mount namespace the kernel gives paths from our root, even for a process in a chroot. */
    if (!*target->root && !jw_equals(jw_proc_link(&target->arena, "/proc/self/ns/mnt"),
                                     jw_proc_link(&target->arena, "/proc/%d/ns/mnt", process->reader)))
        target->root = jw_arena_format(&target->arena, "/proc/%d/root", process->reader);
}

static jw_error *load_process(jw_target *target, int pid) {
    jw_process *process = target->state;
    process->tasks_folder = -1;
    target->info.arch = jw_arch_of_machine(OWN_MACHINE);
    if (!target->info.arch)
        return jw_fail(JW_ERROR_ARGUMENT, "jaywalk reads live processes only on x86-64 and AArch64.");
    const char *status = jw_proc_read_all(&target->arena, NULL, "/proc/%d/status", pid);
    if (!status)
        return jw_fail_to_attach(pid, errno);
    /* A thread's id, as `top -H` shows it, stands for its process. */
    process->reader = target->info.pid = pid = jw_status_number(status, "Tgid");
    const char *ids = jw_status_field(status, "NSpid");
    process->in_pid_namespace = ids[strspn(ids, "0123456789")] == '\t';
    if (pid == getpid())
        return jw_fail(JW_ERROR_ARGUMENT, "process %d is this one, and cannot stop itself. Read it from another.", pid);
    process->tasks_folder = open(jw_arena_format(&target->arena, "/proc/%d/task", pid), O_RDONLY | O_CLOEXEC);
    if (process->tasks_folder < 0)
        return jw_fail_to_attach(pid, errno);
    JW_TRY(jw_process_read_mappings(target));
    find_files(target);
    jw_bytes *vector = &process->auxiliary_vector;
    vector->data = (uint8_t *)jw_proc_read_all(&target->arena, &vector->size, "/proc/%d/auxv", process->reader);
    jw_target_find_startup_strings(target, jw_auxiliary_value(*vector, AT_RANDOM));
    jw_target_infer_address_mask(target);
    return check_memory(target);
}

jw_error *jw_target_open_pid(int pid, const jw_options *options, jw_target **target) {
    jw_target *opened = jw_target_new(JW_TARGET_LIVE, &process_backend, sizeof(jw_process), options);
    return opened ? jw_target_finish_open(opened, load_process(opened, pid), target) : jw_fail_no_memory();
}

static jw_error *load_held_process(jw_target *target, int pid) {
    JW_TRY(load_process(target, pid));
    JW_TRY(jw_live_survey(target));
    JW_EACH (task, &target->info.tasks) {
        if (!jw_process_read_registers(target, task))
            task->problem = "the thread was not stopped";
        task->resting = false;
    }
    return NULL;
}

jw_error *jw_target_open_held(int pid, const jw_options *options, jw_target **target) {
    jw_target *opened = jw_target_new(JW_TARGET_CORE, &process_backend, sizeof(jw_process), options);
    return opened ? jw_target_finish_open(opened, load_held_process(opened, pid), target) : jw_fail_no_memory();
}
