#include "native/image.h"

#include "base/text.h"
#include "target/elf_head.h"

#include <errno.h>

enum { MAX_BUILD_ID = 64 };
#define MAX_INFLATED_SECTION JW_GIB

/* A copy of a table of headers, or NULL if the file does not hold it all. */
static void *copy_table(jw_image *image, uint64_t offset, size_t count, size_t entry_size) {
    jw_cursor cursor = jw_cursor_within(image->bytes, offset, count * entry_size);
    void *table = cursor.failed || !count ? NULL : jw_arena_alloc(image->arena, count, entry_size);
    if (table) {
        jw_image_use(image, cursor.at, count * entry_size);
        jw_cursor_copy(&cursor, table, count * entry_size);
    }
    return table;
}

bool jw_image_open(jw_image *image, jw_arena *arena, jw_bytes bytes) {
    *image = (jw_image){.arena = arena};
    const Elf64_Ehdr *header = &image->header;
    if (!jw_elf_header(bytes, &image->header))
        return false;
    image->bytes = bytes;
    jw_image_use(image, bytes.data, sizeof *header);
    image->segments.items = copy_table(image, header->e_phoff, header->e_phnum, sizeof(Elf64_Phdr));
    image->segments.count = image->segments.items ? header->e_phnum : 0;
    image->sections.items = copy_table(image, header->e_shoff, header->e_shnum, sizeof(Elf64_Shdr));
    image->sections.count = image->sections.items ? header->e_shnum : 0;
    if (header->e_shstrndx < image->sections.count)
        image->section_names = jw_image_content(image, &image->sections.items[header->e_shstrndx]);
    return true;
}

bool jw_image_open_file(jw_image *image, jw_arena *arena, const jw_file *file) {
    if (!file || !jw_image_open(image, arena, file->bytes))
        return false;
    image->file = file;
    return true;
}

void jw_image_close(jw_image *image) {
    elf_end(image->libelf);
    *image = (jw_image){0};
}

void jw_image_use(jw_image *image, const void *start, size_t size) {
    uint64_t offset = (uintptr_t)start - (uintptr_t)image->bytes.data;
    if (offset < image->bytes.size && size)
        JW_PUSH(image->arena, &image->used, (jw_range){offset, offset + JW_MIN(size, image->bytes.size - offset)});
}

const Elf64_Phdr *jw_image_segment(const jw_image *image, uint32_t type) {
    JW_EACH (segment, &image->segments)
        if (segment->p_type == type)
            return segment;
    return NULL;
}

jw_bytes jw_image_at(const jw_image *image, uint64_t address) {
    JW_EACH (segment, &image->segments) {
        uint64_t offset = address - segment->p_vaddr;
        if (segment->p_type == PT_LOAD && offset < segment->p_filesz)
            return jw_cursor_rest(
                jw_cursor_within(image->bytes, segment->p_offset + offset, segment->p_filesz - offset));
    }
    return (jw_bytes){0};
}

const char *jw_image_section_name(const jw_image *image, const Elf64_Shdr *section) {
    jw_cursor cursor = jw_cursor_at(image->section_names, section->sh_name);
    return jw_cursor_string(&cursor);
}

const Elf64_Shdr *jw_image_section(const jw_image *image, const char *name) {
    JW_EACH (section, &image->sections)
        if (section->sh_type != SHT_NOBITS && jw_equals(jw_image_section_name(image, section), name))
            return section;
    return NULL;
}

jw_bytes jw_image_stored(const jw_image *image, const Elf64_Shdr *section) {
    if (!section || section->sh_type == SHT_NOBITS)
        return (jw_bytes){0};
    return jw_cursor_rest(jw_cursor_within(image->bytes, section->sh_offset, section->sh_size));
}

uint64_t jw_image_inflated_size(const jw_image *image, const Elf64_Shdr *section) {
    Elf64_Chdr header = {0};
    jw_cursor cursor = jw_cursor_at(jw_image_stored(image, section), 0);
    if (section && section->sh_flags & SHF_COMPRESSED)
        jw_cursor_copy(&cursor, &header, sizeof header);
    return header.ch_size;
}

Elf *jw_image_libelf(jw_image *image) {
    if (!image->libelf && image->file && elf_version(EV_CURRENT) != EV_NONE)
        image->libelf = elf_begin(image->file->fd, ELF_C_READ_MMAP_PRIVATE, NULL);
    return image->libelf;
}

bool jw_image_inflate(jw_image *image, size_t index) {
    Elf_Scn *section = elf_getscn(jw_image_libelf(image), index);
    const Elf64_Shdr *header = elf64_getshdr(section);
    errno = 0;
    if (header && (!(header->sh_flags & SHF_COMPRESSED) || elf_compress(section, 0, 0) >= 0))
        return true;
    image->arena->exhausted |= errno == ENOMEM;
    return false;
}

jw_bytes jw_image_content(jw_image *image, const Elf64_Shdr *section) {
    jw_bytes stored = jw_image_stored(image, section);
    jw_image_use(image, stored.data, stored.size);
    uint64_t inflated_size = jw_image_inflated_size(image, section);
    if (!inflated_size)
        return stored;
    size_t index = (size_t)(section - image->sections.items);
    if (inflated_size > MAX_INFLATED_SECTION || !jw_image_inflate(image, index))
        return (jw_bytes){0};
    const Elf_Data *data = elf_getdata(elf_getscn(jw_image_libelf(image), index), NULL);
    return data && data->d_buf ? (jw_bytes){data->d_buf, data->d_size} : (jw_bytes){0};
}

const char *jw_hex(jw_arena *arena, jw_bytes bytes) {
    char *text = JW_NEW_ARRAY(arena, char, 2 * bytes.size + 1);
    for (size_t i = 0; text && i < 2 * bytes.size; i++)
        text[i] = "0123456789abcdef"[bytes.data[i / 2] >> (i % 2 ? 0 : 4) & 15];
    return text;
}

const char *jw_build_id_in_notes(jw_arena *arena, jw_bytes notes) {
    jw_bytes id = jw_notes_build_id(jw_cursor_at(notes, 0));
    return id.size > 1 && id.size <= MAX_BUILD_ID ? jw_hex(arena, id) : NULL;
}

const char *jw_image_build_id(jw_image *image) {
    JW_EACH (section, &image->sections) {
        jw_bytes notes = jw_image_stored(image, section->sh_type == SHT_NOTE ? section : NULL);
        const char *id = jw_build_id_in_notes(image->arena, notes);
        if (id) {
            jw_image_use(image, notes.data, notes.size);
            return id;
        }
    }
    return NULL;
}
