/* The Java heap is full, or the system would give the JVM no more memory or threads. */
#include "explain/arguments.h"
#include "explain/inquiry.h"

#include <inttypes.h>

#define LARGE_FOR_A_COMPILER (64 * JW_MIB)
#define AMPLE (512 * JW_MIB)
#define SMALL_FIRST_HEAP (32 * JW_MIB)

static const char *const thread_failures[] = {"*reate*thread*", "*reate*Thread*", "*thread stack*", NULL};
static const char *const native_failures[] = {
    "*Native memory allocation*",
    "*insufficient memory*",
    "*Out of swap*",
    "*native memory exhausted*",
    "*Out of system resources*",
    "*reate*thread*",
    NULL,
};

/* The parts of Java's memory that have a limit of their own. The last is the heap. */
static const struct {
    const char *message, *name, *option;
} java_areas[] = {
    {"*Metaspace*", "space for classes (Metaspace)", "-XX:MaxMetaspaceSize="},
    {"*Compressed class space*", "compressed class space", "-XX:CompressedClassSpaceSize="},
    {"*PermGen*", "space for classes (PermGen)", "-XX:MaxPermSize="},
    {"*irect buffer memory*", "memory for direct buffers", "-XX:MaxDirectMemorySize="},
    {"*", "heap", "-Xmx"},
};

static void judge_java_memory(jw_inquiry *inquiry) {
    const char *message = inquiry->crash->message ? inquiry->crash->message : "";
    size_t area = 0;
    while (area + 1 < JW_COUNT(java_areas) && !jw_matches(message, JW_PATTERNS(java_areas[area].message)))
        area++;
    bool is_heap = area + 1 == JW_COUNT(java_areas);
    uint64_t limit = jw_option_size(inquiry, java_areas[area].option);
    if (!limit && is_heap)
        limit = jw_fact_number(inquiry, JW_FACT_MAX_HEAP);
    const jw_frame *user = jw_application_frame(inquiry->frames.items, inquiry->frames.count);
    jw_sign(&inquiry->signature, "java-out-of-memory");
    bool is_too_long = jw_contains(message, "exceeds VM limit");
    jw_sign(&inquiry->signature, is_too_long ? "array" : java_areas[area].option);
    if (user)
        jw_note(inquiry, "The allocation that failed was for %s, which need not be what holds the memory.",
                jw_frame_mention(inquiry->scratch, user));
    if (is_too_long) {
        jw_conclude(inquiry, JW_CAUSE_JAVA_OUT_OF_MEMORY,
                    "The Java program asked for an array longer than the JVM allows.");
        jw_advise(inquiry, "Fix the code that computes that length: no larger heap helps.");
        return;
    }
    jw_conclude(inquiry, JW_CAUSE_JAVA_OUT_OF_MEMORY, "The Java program ran out of %s%s.", java_areas[area].name,
                limit ? jw_phrase(inquiry, ", whose limit is %s", jw_size_phrase(inquiry, limit)) : "");
    if (limit)
        jw_work_around(inquiry, "%s%" PRIu64 "m", java_areas[area].option,
                       2 * (limit / JW_MIB + (limit % JW_MIB != 0)));
    jw_advise(inquiry, "If the program needs that much and the machine has room, raise the limit with %.*s.",
              (int)strcspn(java_areas[area].option, "="), java_areas[area].option);
    jw_advise(inquiry, "If its use only ever grows, it is a leak: open a heap dump (%s) to see what holds the memory.",
              inquiry->snapshot->vm.kind == JW_VM_OPENJ9 ? "the .phd file beside the javacore"
                                                         : "-XX:+HeapDumpOnOutOfMemoryError writes one");
}

static const char *fact_size(jw_inquiry *inquiry, const char *key) {
    return jw_snapshot_fact(inquiry->snapshot, key) ? jw_size_phrase(inquiry, jw_fact_number(inquiry, key)) : NULL;
}

static uint64_t unused_memory(const jw_inquiry *inquiry) {
    return JW_MAX(jw_fact_number(inquiry, JW_FACT_MEMORY_AVAILABLE), jw_fact_number(inquiry, JW_FACT_MEMORY_FREE));
}

static void describe_machine(jw_inquiry *inquiry) {
    const char *total = fact_size(inquiry, JW_FACT_MEMORY_TOTAL), *swap = fact_size(inquiry, JW_FACT_SWAP_FREE);
    if (total && unused_memory(inquiry))
        jw_note(inquiry, "The machine had %s free of %s%s.", jw_size_phrase(inquiry, unused_memory(inquiry)), total,
                swap ? jw_phrase(inquiry, ", and %s of free swap", swap) : "");
    static const struct {
        const char *key, *opening;
    } sizes[] = {
        {JW_FACT_CONTAINER_LIMIT, "The container's limit was"},
        {JW_FACT_RESIDENT, "The process was using"},
        {JW_FACT_MAX_HEAP, "The Java heap may grow to"},
    };
    for (size_t i = 0; i < JW_COUNT(sizes); i++)
        if (jw_fact_number(inquiry, sizes[i].key))
            jw_note(inquiry, "%s %s.", sizes[i].opening, fact_size(inquiry, sizes[i].key));
}

/* One entry of "STACK 8192k/infinity , NPROC 4096/4096 , AS infinity", or NULL if it sets no limit. */
static const char *resource_limit(jw_inquiry *inquiry, const char *name) {
    const char *limits = jw_snapshot_fact(inquiry->snapshot, JW_FACT_RLIMITS);
    const char *entry = limits ? strstr(limits, jw_phrase(inquiry, " %s ", name)) : NULL;
    const char *value = entry ? entry + strlen(name) + 2 : "infinity";
    return jw_starts_with(value, "infinity") ? NULL : jw_phrase(inquiry, "%.*s", (int)strcspn(value, "/, "), value);
}

/* Names the limits, other than the machine's memory, that the facts show to be set or reached. */
static void advise_on_limits(jw_inquiry *inquiry, uint64_t wanted) {
    uint64_t maps = jw_fact_number(inquiry, JW_FACT_MAP_COUNT),
             most_maps = jw_fact_number(inquiry, JW_FACT_MAX_MAP_COUNT);
    most_maps = most_maps ? most_maps : 65530; /* Linux's default. */
    if (maps >= most_maps - most_maps / 100)
        jw_advise(inquiry,
                  "The process has %" PRIu64 " memory mappings, and Linux allows it about %" PRIu64
                  ": raise vm.max_map_count, or find what maps so many files or starts so many threads.",
                  maps, most_maps);
    const char *address_space = resource_limit(inquiry, "AS"), *data = resource_limit(inquiry, "DATA");
    if (address_space || data)
        jw_advise(inquiry, "The process runs under ulimit -%c %s: raise or remove that limit.",
                  address_space ? 'v' : 'd', address_space ? address_space : data);
    if (jw_matches(inquiry->snapshot->arch, JW_PATTERNS("x86", "i?86", "arm", "aarch32")))
        jw_advise(inquiry, "A 32-bit JVM has 2 to 4 GiB of addresses for everything: use a 64-bit one.");
    uint64_t limit = jw_fact_number(inquiry, JW_FACT_COMMIT_LIMIT),
             committed = jw_fact_number(inquiry, JW_FACT_COMMITTED);

    /* Linux keeps about 3% of the limit in reserve. Far above the limit, it is plainly not enforced. */
    bool at_limit = limit && committed <= limit + limit / 50 && committed + wanted >= limit - limit / 25;
    if (at_limit && unused_memory(inquiry) > wanted)
        jw_advise(inquiry,
                  "Memory was free, but the system had promised %s of the %s that it may: if "
                  "vm.overcommit_memory is 2, raise vm.overcommit_ratio or add swap.",
                  jw_size_phrase(inquiry, committed), jw_size_phrase(inquiry, limit));
}

static void judge_threads(jw_inquiry *inquiry) {
    const char *processes = resource_limit(inquiry, "NPROC");
    jw_conclude(inquiry, JW_CAUSE_NATIVE_OUT_OF_MEMORY,
                "The system would not let the JVM start another thread: a limit "
                "on threads or on memory is reached.");
    if (inquiry->snapshot->threads.count > 1)
        jw_note(inquiry, "The JVM had %zu threads.", inquiry->snapshot->threads.count);
    jw_advise(inquiry,
              "Check the limits on threads, which count all of the user's or the container's processes: ulimit "
              "-u%s, the container's pids limit, systemd's TasksMax.",
              processes ? jw_phrase(inquiry, " (%s here)", processes) : "");
    jw_advise(inquiry, "Look for a program, this one or another, that starts threads and never ends them.");
}

static void judge_native_memory(jw_inquiry *inquiry, uint64_t wanted) {
    const char *method = inquiry->thread->compiling.method;
    bool starting = jw_is_starting(inquiry);
    jw_conclude(inquiry, JW_CAUSE_NATIVE_OUT_OF_MEMORY, "The system refused the JVM %s%s.",
                wanted ? jw_phrase(inquiry, "%s of memory", jw_size_phrase(inquiry, wanted)) : "more memory",
                starting ? " while it was starting" : "; it is the machine or a limit that ran out, not the Java heap");
    bool is_heap_large = wanted > SMALL_FIRST_HEAP || jw_option_size(inquiry, "-Xms") >= AMPLE;
    if (starting && is_heap_large && inquiry->snapshot->vm.kind != JW_VM_OPENJ9) {
        if (!jw_has_option(inquiry, "-Xmn") && !jw_has_option(inquiry, "-XX:NewSize="))
            jw_work_around(inquiry, "-Xms%" PRIu64 "m", SMALL_FIRST_HEAP / JW_MIB);
        jw_advise(inquiry, "Start with a smaller heap (-Xms, and -Xmn if it is set), and keep -Xmx within what the "
                           "machine can give, or the JVM will fail when the heap grows.");
    } else if (method && wanted >= LARGE_FOR_A_COMPILER) {
        jw_work_around(inquiry, "%s",
                       jw_exclude_argument(inquiry->scratch, inquiry->snapshot->vm.kind, method,
                                           inquiry->thread->compiling.descriptor));
        jw_advise(inquiry,
                  "That is far more than compiling one method should take: the workaround leaves it uncompiled.");
    } else if (unused_memory(inquiry) / 2 > wanted + AMPLE && !jw_fact_number(inquiry, JW_FACT_CONTAINER_LIMIT)) {
        jw_advise(inquiry,
                  "The machine had memory to spare, so look for a limit on this process: ulimit -v, a container's, "
                  "strict overcommit or a small page file, vm.max_map_count.");
    } else {
        jw_advise(inquiry, "Give the machine or container more memory or swap, or lower -Xmx to leave room beside the "
                           "heap. A larger -Xmx makes this worse.");
    }
    if (!starting)
        jw_advise(inquiry, "If the process grows far beyond its heap, find what leaks with %s.",
                  inquiry->snapshot->vm.kind == JW_VM_OPENJ9
                      ? "the NATIVEMEMINFO section of a javacore"
                      : "-XX:NativeMemoryTracking=summary and jcmd PID VM.native_memory");
}

static void judge_system(jw_inquiry *inquiry) {
    const char *message = inquiry->crash->message;
    uint64_t wanted = jw_fact_number(inquiry, JW_FACT_FAILED_ALLOCATION);
    bool wants_thread = jw_matches(message, thread_failures) && !jw_contains(message, "swap space");
    advise_on_limits(inquiry, wanted);
    if (wants_thread)
        judge_threads(inquiry);
    else
        judge_native_memory(inquiry, wanted);
    describe_machine(inquiry);
    /* Which allocation was the one too many is chance. */
    jw_sign(&inquiry->signature, "native-out-of-memory");
    jw_sign(&inquiry->signature, wants_thread ? "thread" : jw_is_starting(inquiry) ? "start" : "memory");
}

bool jw_rule_out_of_memory(jw_inquiry *inquiry) {
    const jw_crash *crash = inquiry->crash;
    bool was_thrown = jw_contains(crash->error, "OutOfMemoryError") || jw_contains(crash->message, "OutOfMemory") ||
                      jw_find_frame(inquiry, JW_PATTERNS("report_java_out_of_memory"));
    if (jw_equals(crash->error, "Out of Memory Error") || jw_matches(crash->message, native_failures))
        judge_system(inquiry);
    else if (was_thrown)
        judge_java_memory(inquiry);
    else
        return false;
    return true;
}
