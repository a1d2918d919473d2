/* Loads the parts of one module, each when it is first needed. */
#include "native/module.h"

#include "base/text.h"

#include <errno.h>
#include <sys/mman.h>

enum { PAGE = 4096, MAX_NOTES = 1024 };
#define MAX_MEMORY_COPY JW_GIB

/* True the first time. */
static bool first_try(bool *tried) {
    bool first = !*tried;
    *tried = true;
    return first;
}

void jw_module_close(jw_loaded_module *module) {
    jw_dwarf_close(module->dwarf);
    jw_image_close(&module->image);
    jw_image_close(&module->debug_file);
    jw_image_close(&module->supplement);
    if (module->memory_copy.data)
        munmap((void *)module->memory_copy.data, module->memory_copy.size);
}

const char *jw_module_build_id(jw_loaded_module *module) {
    if (!first_try(&module->tried.build_id))
        return module->build_id;
    JW_EACH (segment, &module->headers.segments) {
        uint8_t notes[MAX_NOTES];
        size_t size = JW_MIN(segment->p_filesz, sizeof notes);
        if (segment->p_type == PT_NOTE && !module->build_id &&
            jw_target_read(module->native->target, module->load_bias + segment->p_vaddr, notes, size))
            module->build_id = jw_build_id_in_notes(&module->native->arena, (jw_bytes){notes, size});
    }
    return module->build_id;
}

const char *jw_native_build_id(__attribute__((unused)) jw_native *native, const jw_module *module) {
    return jw_module_build_id((jw_loaded_module *)module);
}

/* Pages that cannot be read, or hold only zeros, are left untouched and so cost no memory. */
static void copy_segment(jw_loaded_module *module, const Elf64_Phdr *segment, uint8_t *file) {
    static const uint8_t zeros[PAGE];
    uint8_t page[PAGE];
    for (uint64_t done = 0, size; done < segment->p_filesz; done += size) {
        jw_addr address = module->load_bias + segment->p_vaddr + done;
        size = JW_MIN(PAGE - address % PAGE, segment->p_filesz - done);
        if (jw_target_read(module->native->target, address, page, size) && memcmp(page, zeros, size) != 0)
            memcpy(file + segment->p_offset + done, page, size);
    }
}

/* Lays the loaded segments out as they were in the file. */
static void open_from_memory(jw_loaded_module *module) {
    uint64_t size = 0, total = 0;
    JW_EACH (segment, &module->headers.segments) {
        if (segment->p_type != PT_LOAD)
            continue;
        if (segment->p_offset > MAX_MEMORY_COPY || segment->p_filesz > MAX_MEMORY_COPY - total)
            return;
        total += segment->p_filesz;
        size = JW_MAX(size, segment->p_offset + segment->p_filesz);
    }
    uint8_t *file = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    module->native->arena.exhausted |= file == MAP_FAILED && size;
    if (file == MAP_FAILED)
        return;
    module->memory_copy = (jw_bytes){file, size};
    JW_EACH (segment, &module->headers.segments)
        if (segment->p_type == PT_LOAD)
            copy_segment(module, segment, file);
    jw_image_open(&module->image, &module->native->arena, module->memory_copy);
    module->image.sections.count = 0; /* They are not loaded. */
}

jw_image *jw_module_image(jw_loaded_module *module) {
    if (first_try(&module->tried.image) && module->headers.bytes.data) {
        jw_native *native = module->native;
        bool has_file = !jw_equals(module->about.path, "[vdso]");
        const jw_file *file = has_file ? jw_target_mapped_file(native->target, &module->first_mapping) : NULL;
        if (!jw_image_open_file(&module->image, &native->arena, file))
            open_from_memory(module);
    }
    return &module->image;
}

bool jw_module_fde(jw_loaded_module *module, jw_addr address, jw_fde *fde) {
    jw_image *image = jw_module_image(module);
    if (first_try(&module->tried.eh_frame))
        jw_cfi_open_eh_frame(&module->eh_frame, image);
    if (jw_cfi_find(&module->eh_frame, address - module->load_bias, fde))
        return true;
    if (first_try(&module->tried.debug_frame))
        jw_cfi_open_debug_frame(&module->debug_frame,
                                jw_image_section(image, ".debug_frame") ? image : jw_module_debug_file(module));
    return jw_cfi_find(&module->debug_frame, address - module->load_bias, fde);
}

static jw_symbols *symbols_from(jw_loaded_module *module, jw_symbol_source source) {
    jw_symbols *symbols = &module->symbols[source];
    if (!first_try(&module->tried.symbols[source]))
        return symbols;
    jw_image *image = jw_module_image(module);
    if (source == JW_SYMBOLS_STATIC)
        jw_symbols_open_static(symbols, jw_image_section(image, ".symtab") ? image : jw_module_debug_file(module));
    else if (source == JW_SYMBOLS_DYNAMIC)
        jw_symbols_open_dynamic(symbols, image, module->load_bias);
    else
        jw_symbols_open_static(symbols, jw_module_open_mini_debug_info(module));
    return symbols;
}

jw_symbol jw_module_symbol_at(jw_loaded_module *module, jw_addr address) {
    uint64_t bias = module->load_bias;
    jw_range span = {module->about.range.start - bias, module->about.range.end - bias};
    jw_symbol symbol = {0};
    for (jw_symbol_source source = 0; !symbol.name && source < JW_SYMBOL_SOURCES; source++)
        symbol = jw_symbols_at(symbols_from(module, source), span, address - bias);
    symbol.address += symbol.name ? bias : 0;
    return symbol;
}

static jw_addr address_named(const jw_module *about, jw_symbol_source source, const char *name) {
    jw_loaded_module *module = (jw_loaded_module *)about;
    jw_symbol symbol = module ? jw_symbols_named(symbols_from(module, source), name) : (jw_symbol){0};
    return symbol.name ? symbol.address + module->load_bias : 0;
}

jw_addr jw_native_exported(__attribute__((unused)) jw_native *native, const jw_module *module, const char *symbol) {
    return address_named(module, JW_SYMBOLS_DYNAMIC, symbol);
}

jw_addr jw_native_symbol(jw_native *native, const jw_module *module, const char *symbol) {
    jw_addr address = jw_native_exported(native, module, symbol);
    if (!address)
        address = address_named(module, JW_SYMBOLS_STATIC, symbol);
    return address ? address : address_named(module, JW_SYMBOLS_MINI, symbol);
}

/* The libraries that are in every stack. Their lines seldom matter, and inflating Debian's debug info for libc alone
 * takes longer than walking 1,000 threads. */
static bool is_runtime_library(const char *name) {
    static const char *const prefixes[] = {"libjvm.so",  "libjava.so", "libjli.so",   "libnio.so",
                                           "libnet.so",  "ld-",        "libc.so.",    "libc-2.",
                                           "libpthread", "libm.so.",   "libgcc_s.so", "libstdc++.so."};
    return jw_starts_with_any(name, prefixes, JW_COUNT(prefixes));
}

static uint64_t inflation_budget(const jw_loaded_module *module, jw_effort effort) {
    const jw_options *options = &module->native->options;
    if (options->all_debug_info || options->debuginfod || !is_runtime_library(module->about.name))
        return 4 * JW_GIB;
    return effort == JW_EFFORT_CRASH ? 32 * JW_MIB : 0;
}

jw_dwarf *jw_module_dwarf(jw_loaded_module *module, jw_effort effort) {
    jw_image *image = jw_module_image(module);
    if (!jw_has_dwarf(image))
        image = jw_module_debug_file(module);
    /* Checked even once it is open, so that what a frame shows does not depend on which came before it. */
    if (!jw_has_dwarf(image) || jw_dwarf_cost(image) > inflation_budget(module, effort))
        return NULL;
    if (first_try(&module->tried.dwarf)) {
        jw_image *supplement = jw_module_open_supplement(module, image);
        errno = 0;
        module->dwarf = jw_dwarf_open(image, supplement);
        module->native->arena.exhausted |= errno == ENOMEM;
    }
    return module->dwarf;
}
