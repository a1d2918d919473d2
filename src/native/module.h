/* What the files of this folder share: a module, whose parts are each loaded when first needed, and what is known of
 * each code address. Addresses are the target's. */
#pragma once

#include "base/map.h"
#include "native/cfi.h"
#include "native/native.h"
#include "native/source.h"
#include "native/symbols.h"

/* Where symbols come from, in the order they are tried. */
typedef enum {
    JW_SYMBOLS_STATIC, /* The file's .symtab, or else its debug file's. */
    JW_SYMBOLS_DYNAMIC,
    JW_SYMBOLS_MINI, /* MiniDebugInfo, which holds the functions that .dynsym lacks. */
    JW_SYMBOL_SOURCES
} jw_symbol_source;

typedef struct {
    jw_module about; /* First, so that the two convert. */
    jw_native *native;
    jw_mapping first_mapping;
    jw_image headers; /* Only the ELF header and segments. Not open if the module is no ELF, or those are lost. */
    uint64_t load_bias;

    const char *build_id;
    jw_image image, debug_file, supplement, mini_debug_info;
    jw_bytes memory_copy;
    jw_cfi_table eh_frame, debug_frame;
    jw_symbols symbols[JW_SYMBOL_SOURCES];
    jw_dwarf *dwarf;
    struct {
        bool build_id, image, debug_file, eh_frame, debug_frame, symbols[JW_SYMBOL_SOURCES], dwarf;
    } tried;
} jw_loaded_module;

/* How much of a runtime library's debug info is worth inflating for a frame. */
typedef enum { JW_EFFORT_USUAL, JW_EFFORT_CRASH, JW_EFFORTS } jw_effort;

/* A pc, and what has been worked out about it. */
typedef struct {
    jw_addr address; /* To look up: pc, or pc - 1. */
    jw_loaded_module *module;
    bool is_trampoline; /* The kernel's signal frame is at sp. */
    bool interrupts;    /* The CFI says that the caller's pc is exact. */
    bool is_root;
    const jw_cfi_row *row; /* If NULL, `problem` says why. */
    const char *problem;
    jw_addr function; /* Where the FDE starts, or 0. */
    struct {
        const jw_frame *items;
        size_t count;
    } frames[JW_EFFORTS];
} jw_site;

struct jw_native {
    jw_arena arena;
    jw_target *target;
    const jw_target_info *about;
    jw_options options;
    JW_VECTOR(jw_loaded_module *) modules; /* In order, and not overlapping. */
    bool cannot_download;
    /* Dropped when the modules change. */
    jw_arena site_arena;
    jw_map sites[2]; /* By pc, for return addresses and for exact ones. */
    jw_map variables;
};

/* ---- module_list.c ---- */

jw_loaded_module *jw_loaded_module_at(const jw_native *native, jw_addr address);

/* ---- module.c ---- */

void jw_module_close(jw_loaded_module *module);
const char *jw_module_build_id(jw_loaded_module *module);
/* The module's file, or else what the target's memory holds of it. It may be not open. */
jw_image *jw_module_image(jw_loaded_module *module);
bool jw_module_fde(jw_loaded_module *module, jw_addr address, jw_fde *fde);
jw_symbol jw_module_symbol_at(jw_loaded_module *module, jw_addr address);
/* NULL if there is none, or it costs more than `effort` allows. */
jw_dwarf *jw_module_dwarf(jw_loaded_module *module, jw_effort effort);

/* ---- debug_file.c. What these return may be not open. ---- */

jw_image *jw_module_debug_file(jw_loaded_module *module);
/* Each of these two opens its file anew, so is called once. */
jw_image *jw_module_open_supplement(jw_loaded_module *module, const jw_image *with_dwarf);
jw_image *jw_module_open_mini_debug_info(jw_loaded_module *module);

/* ---- debuginfod.c ---- */

/* NULL if no server has it. What keeps any from being asked is a warning. */
const jw_file *jw_download_debug_file(jw_native *native, const char *build_id);

/* ---- site.c ---- */

/* NULL only if memory has run out. */
jw_site *jw_site_at(jw_native *native, jw_addr pc, bool exact);
jw_call jw_call_before(jw_native *native, jw_addr pc);
/* The symbol of the function that holds the site. */
jw_symbol jw_site_symbol(const jw_site *site);

/* ---- signal_frame.c ---- */

bool jw_is_trampoline(jw_native *native, jw_addr pc, bool exact);
/* Moves from a trampoline to the frame that the signal interrupted. */
jw_step jw_step_over_signal(jw_native *native, jw_position *position);
