#include "hotspot/about.h"

#include "base/text.h"
#include "hotspot/helper_threads.h"
#include "snapshot/facts.h"

#include <inttypes.h>

enum { MAX_FLAGS = 10000, MAX_FLAG_NAME = 64, MAX_ARGUMENTS = 4096 };

static const struct {
    const char *flag, *collector;
} collectors[] = {
    {"UseSerialGC", "Serial"},     {"UseParallelGC", "Parallel"},     {"UseG1GC", "G1"},           {"UseZGC", "ZGC"},
    {"UseConcMarkSweepGC", "CMS"}, {"UseShenandoahGC", "Shenandoah"}, {"UseEpsilonGC", "Epsilon"},
};

/* Where each flag's value is, by name. That is fixed when the VM is linked. */
static void index_flags(jw_hotspot *vm) {
    const hs_layout *layout = &vm->layout;
    jw_addr flag = hs_static(vm, layout->info.flags);
    uint64_t count = hs_static(vm, layout->info.flag_count);
    for (uint64_t i = 0; i < JW_MIN(count, MAX_FLAGS); i++, flag += (uint64_t)layout->info.flag_size) {
        char name[MAX_FLAG_NAME];
        if (jw_target_string(vm->target, hs_get(vm, flag, layout->info.flag_name), name, sizeof name))
            jw_dictionary_put(&vm->arena, &vm->flags, name, strlen(name),
                              (void *)(uintptr_t)hs_get(vm, flag, layout->info.flag_value));
    }
}

static uint64_t flag_value(const jw_hotspot *vm, const char *name, size_t size, uint64_t if_absent) {
    jw_addr address = (uintptr_t)jw_dictionary_get(&vm->flags, name, strlen(name));
    return address ? jw_target_uint(vm->target, address, size) : if_absent;
}

static bool is_on(const jw_hotspot *vm, const char *name) {
    return flag_value(vm, name, sizeof(bool), false);
}

void jw_hs_read_flags(jw_hotspot *vm) {
    if (!vm->flags.by_hash.count)
        index_flags(vm);
    hs_flags *flags = &vm->now.flags;
    *flags = (hs_flags){
        .compressed_references = is_on(vm, "UseCompressedOops"),
        .compressed_classes = flag_value(vm, "UseCompressedClassPointers", sizeof(bool), true),
        .compact_headers = is_on(vm, "UseCompactObjectHeaders"),
        .zgc = is_on(vm, "UseZGC"),
        .shenandoah = is_on(vm, "UseShenandoahGC"),
        .jvmci_compiler = is_on(vm, "UseJVMCICompiler"),
    };
    flags->generational_zgc =
        flags->zgc && vm->layout.z.good_mask.size && flag_value(vm, "ZGenerational", sizeof(bool), true);
    for (size_t i = 0; i < JW_COUNT(collectors); i++)
        if (is_on(vm, collectors[i].flag))
            flags->collector = collectors[i].collector;
}

/* The banner reads "OpenJDK 64-Bit Server VM (25.472-b08) for linux-amd64 JRE (1.8.0_472-b08), built on ...". In 8
 * only the last part holds the JDK's version, and some vendors put their own before it. */
static void read_version(jw_hotspot *vm, jw_vm_info *info) {
    jw_snapshot *snapshot = vm->now.snapshot;
    const char *banner = hs_c_string(vm, hs_static(vm, vm->layout.info.banner));
    const char *name_end = banner ? strstr(banner, " (") : NULL, *old_style = banner ? strstr(banner, "(1.") : NULL;
    info->name = name_end ? jw_snapshot_text(snapshot, banner, (size_t)(name_end - banner)) : NULL;
    info->version = old_style ? jw_snapshot_text(snapshot, old_style + 1, strcspn(old_style + 1, ")"))
                              : hs_c_string(vm, hs_static(vm, vm->layout.info.release));
}

static const char *read_arguments(jw_hotspot *vm) {
    JW_VECTOR(char) joined = {0};
    jw_addr array = hs_static(vm, vm->layout.info.arguments);
    uint64_t count = hs_static(vm, vm->layout.info.argument_count);
    for (int64_t i = 0; i < (int64_t)JW_MIN(count, MAX_ARGUMENTS); i++) {
        const char *argument = hs_c_string(vm, hs_word(vm, array, i));
        if (argument && joined.count)
            JW_PUSH(&vm->now.arena, &joined, ' ');
        while (argument && *argument)
            JW_PUSH(&vm->now.arena, &joined, *argument++);
    }
    return joined.count ? jw_snapshot_text(vm->now.snapshot, joined.items, joined.count) : NULL;
}

/* libjvm.so is in HOME/lib/server, or in 8 in HOME/lib/amd64/server. */
static const char *find_home(jw_hotspot *vm, const jw_module *libjvm) {
    const char *lib = NULL;
    for (const char *at = libjvm->path; at && (at = strstr(at, "/lib/")); at++)
        lib = at;
    return lib ? jw_snapshot_text(vm->now.snapshot, libjvm->path, (size_t)(lib - libjvm->path)) : NULL;
}

/* "vtable for VM_GenCollectFull" and "VM_GenCollectFull::doit" both give "GenCollectFull". */
static const char *operation_in(jw_hotspot *vm, const char *symbol) {
    const char *class = symbol ? strstr(symbol, "VM_") : NULL;
    return class ? jw_snapshot_text(vm->now.snapshot, class + 3, strcspn(class + 3, ":")) : NULL;
}

/* The tables say nothing of this, so it takes symbols. They are searched only if the VM thread is at work. */
static void read_safepoint(jw_hotspot *vm, const jw_module *libjvm, jw_vm_info *info) {
    static const jw_safepoint states[] = {JW_SAFEPOINT_NONE, JW_SAFEPOINT_PENDING, JW_SAFEPOINT_REACHED};
    const jw_thread *vm_thread = NULL;
    JW_EACH (thread, &vm->now.snapshot->threads)
        if ((*thread)->role == JW_ROLE_VM && jw_hs_runs(*thread, "VMThread::run"))
            vm_thread = *thread;
    if (!vm_thread)
        return;
    bool begins = jw_hs_runs(vm_thread, "SafepointSynchronize::"), works = jw_hs_runs(vm_thread, "VM_Operation::");
    info->safepoint = JW_SAFEPOINT_NONE;
    if (!begins && !works)
        return;
    jw_addr state = jw_native_symbol(vm->native, libjvm, "_ZN20SafepointSynchronize6_stateE");
    uint64_t value = jw_target_uint(vm->target, state, sizeof(int32_t));
    info->safepoint = state && value < JW_COUNT(states) ? states[value] : JW_SAFEPOINT_UNKNOWN;
    jw_addr operation = hs_word(vm, jw_native_symbol(vm->native, libjvm, "_ZN8VMThread17_cur_vm_operationE"), 0);
    info->operation = operation ? operation_in(vm, jw_native_variable_at(vm->native, hs_word(vm, operation, 0))) : NULL;
}

void jw_hs_describe_vm(jw_hotspot *vm) {
    jw_snapshot *snapshot = vm->now.snapshot;
    jw_vm_info *info = &snapshot->vm;
    read_version(vm, info);
    info->arguments = read_arguments(vm);
    info->command = hs_c_string(vm, hs_static(vm, vm->layout.info.command));
    info->collector = vm->now.flags.collector;
    uint64_t max_heap = flag_value(vm, "MaxHeapSize", JW_WORD, 0);
    if (max_heap)
        JW_PUSH(&snapshot->arena, &snapshot->facts,
                (jw_fact){JW_FACT_MAX_HEAP, jw_arena_format(&snapshot->arena, "%" PRIu64, max_heap)});
    const jw_module *libjvm = jw_native_module_at(vm->native, vm->libjvm);
    if (!libjvm)
        return;
    info->java_home = find_home(vm, libjvm);
    read_safepoint(vm, libjvm, info);
}
