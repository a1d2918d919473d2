#include "target/elf_head.h"

#include "base/text.h"
#include "target/target.h"

bool jw_is_elf(jw_bytes head) {
    return head.size >= SELFMAG && memcmp(head.data, ELFMAG, SELFMAG) == 0;
}

bool jw_elf_header(jw_bytes head, Elf64_Ehdr *header) {
    if (!jw_is_elf(head) || head.size < sizeof *header)
        return false;
    memcpy(header, head.data, sizeof *header);
    return header->e_ident[EI_CLASS] == ELFCLASS64 && header->e_ident[EI_DATA] == ELFDATA2LSB;
}

bool jw_elf_segment(jw_bytes head, size_t index, Elf64_Phdr *segment) {
    Elf64_Ehdr header;
    if (!jw_elf_header(head, &header) || index >= header.e_phnum)
        return false;
    jw_cursor table = jw_cursor_at(head, header.e_phoff);
    jw_cursor_take(&table, index * sizeof *segment);
    const uint8_t *entry = jw_cursor_take(&table, sizeof *segment);
    if (entry)
        memcpy(segment, entry, sizeof *segment);
    return entry;
}

bool jw_next_note(jw_cursor *notes, jw_note *note) {
    uint32_t owner_size = jw_cursor_u32(notes), size = jw_cursor_u32(notes);
    note->type = jw_cursor_u32(notes);
    const uint8_t *owner = jw_cursor_take(notes, jw_align_up(owner_size, 4));
    note->owner = owner && memchr(owner, '\0', owner_size) ? (const char *)owner : "";
    note->content = (jw_bytes){jw_cursor_take(notes, jw_align_up(size, 4)), size};
    return !notes->failed;
}

jw_bytes jw_notes_build_id(jw_cursor notes) {
    for (jw_note note; jw_next_note(&notes, &note);)
        if (note.type == NT_GNU_BUILD_ID && jw_equals(note.owner, ELF_NOTE_GNU))
            return note.content;
    return (jw_bytes){0};
}

jw_bytes jw_elf_build_id(jw_bytes head) {
    jw_bytes id = {0};
    Elf64_Phdr segment;
    for (size_t i = 0; !id.size && jw_elf_segment(head, i, &segment); i++)
        if (segment.p_type == PT_NOTE)
            id = jw_notes_build_id(jw_cursor_within(head, segment.p_offset, segment.p_filesz));
    return id;
}
