/* Source lines and inlined calls, from DWARF through libdw. Addresses are those that the image was linked for. */
#pragma once

#include "native/image.h"

typedef struct jw_dwarf jw_dwarf;

enum { JW_MAX_INLINED = 64 };

/* What is unknown is NULL or 0. The strings are raw, and live as long as the jw_dwarf. */
typedef struct {
    const char *function; /* Mangled, if the language mangles. */
    const char *path;
    int line;
} jw_source_place;

bool jw_has_dwarf(const jw_image *image);
/* The bytes that opening it would inflate. */
uint64_t jw_dwarf_cost(const jw_image *image);

/* `supplement` is the file into which dwz moved what several files share; it need not be open. NULL on failure. */
jw_dwarf *jw_dwarf_open(jw_image *image, jw_image *supplement);
void jw_dwarf_close(jw_dwarf *dwarf);

/* Innermost first; the last is the function that was not inlined. 0 if nothing is known. */
size_t jw_dwarf_places(jw_dwarf *dwarf, uint64_t address, jw_source_place places[JW_MAX_INLINED]);
