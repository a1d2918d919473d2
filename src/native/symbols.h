/* One ELF symbol table, searched in place by address or by name. Addresses are those the image was linked for. */
#pragma once

#include "native/image.h"

/* A zeroed table is empty. */
typedef struct {
    jw_image *image;
    jw_bytes entries, names, gnu_hash;
    /* Built at the first search by address: symbols chained by the slice of the module in which they start. One pass
     * builds it, where sorting libjvm's 60,000 symbols would take longer than a whole walk. */
    uint32_t *first_in_slice, *next;
    size_t slice_count;
    unsigned slice_shift;
    uint64_t largest_size;
} jw_symbols;

typedef struct {
    const char *name; /* As in the table. NULL if there is no such symbol. */
    uint64_t address, size;
} jw_symbol;

void jw_symbols_open_static(jw_symbols *symbols, jw_image *image);
/* `load_bias` is what the dynamic linker may have added to the dynamic section, in an image copied from memory. */
void jw_symbols_open_dynamic(jw_symbols *symbols, jw_image *image, uint64_t load_bias);

jw_symbol jw_symbols_named(jw_symbols *symbols, const char *name);
/* The innermost symbol that covers `address`, by its most public alias. One without a size covers only its own
 * address. `span` is the whole module. */
jw_symbol jw_symbols_at(jw_symbols *symbols, jw_range span, uint64_t address);
