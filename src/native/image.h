/* A 64-bit little-endian ELF file, read in place from untrusted bytes. Its addresses are those it was linked for. */
#pragma once

#include "target/target.h"

#include <libelf.h>

typedef struct {
    jw_arena *arena;
    const jw_file *file; /* NULL if the bytes came from elsewhere. */
    jw_bytes bytes;      /* No data if the image is not open. */
    Elf64_Ehdr header;
    JW_VECTOR(Elf64_Phdr) segments;
    JW_VECTOR(Elf64_Shdr) sections;
    jw_bytes section_names;
    JW_VECTOR(jw_range) used; /* The offsets that answers have rested on. */
    Elf *libelf;
} jw_image;

/* False, leaving the image not open, if `bytes` is no such file. Damaged tables come out empty. */
bool jw_image_open(jw_image *image, jw_arena *arena, jw_bytes bytes);
bool jw_image_open_file(jw_image *image, jw_arena *arena, const jw_file *file);
void jw_image_close(jw_image *image);

/* Notes that an answer rests on these bytes. Those from outside the file, as of an inflated section, are ignored. */
void jw_image_use(jw_image *image, const void *start, size_t size);

const Elf64_Phdr *jw_image_segment(const jw_image *image, uint32_t type);
/* From `address` to the end of what the file holds of its segment. Empty if there is none. */
jw_bytes jw_image_at(const jw_image *image, uint64_t address);

/* NULL also for a section that has no content in this file. */
const Elf64_Shdr *jw_image_section(const jw_image *image, const char *name);
const char *jw_image_section_name(const jw_image *image, const Elf64_Shdr *section);
/* As stored. Empty if `section` is NULL. */
jw_bytes jw_image_stored(const jw_image *image, const Elf64_Shdr *section);
/* 0 if it is not compressed. */
uint64_t jw_image_inflated_size(const jw_image *image, const Elf64_Shdr *section);
/* Inflated if need be, and all noted as used. */
jw_bytes jw_image_content(jw_image *image, const Elf64_Shdr *section);
/* Inflates libelf's copy of a section, unless that is done. */
bool jw_image_inflate(jw_image *image, size_t index);

/* libelf's view of the file, in a private mapping that may be changed. NULL if there is no file. */
Elf *jw_image_libelf(jw_image *image);

/* The build-id among ELF notes, in hex; or NULL. */
const char *jw_build_id_in_notes(jw_arena *arena, jw_bytes notes);
const char *jw_image_build_id(jw_image *image);
const char *jw_hex(jw_arena *arena, jw_bytes bytes);

/* The bytes that a cursor has left. */
static inline jw_bytes jw_cursor_rest(jw_cursor cursor) {
    return (jw_bytes){cursor.at, jw_cursor_left(&cursor)};
}

/* Copies a structure, which may be unaligned. */
static inline bool jw_cursor_copy(jw_cursor *cursor, void *into, size_t size) {
    const uint8_t *bytes = jw_cursor_take(cursor, size);
    if (bytes)
        memcpy(into, bytes, size);
    return bytes;
}
