/* The headers at the start of a 64-bit little-endian ELF file, and its notes. */
#pragma once

#include "base/cursor.h"

#include <elf.h>

/* False if `head` is too short, or no such file. */
bool jw_elf_header(jw_bytes head, Elf64_Ehdr *header);
/* False if there is no such program header within `head`. */
bool jw_elf_segment(jw_bytes head, size_t index, Elf64_Phdr *segment);
/* Empty if there is none within `head`. */
jw_bytes jw_elf_build_id(jw_bytes head);

typedef struct {
    uint32_t type;
    const char *owner;
    jw_bytes content;
} jw_note;

/* False at the end, or at a note that is not whole. */
bool jw_next_note(jw_cursor *notes, jw_note *note);
/* Empty if none of these notes is one. */
jw_bytes jw_notes_build_id(jw_cursor notes);
