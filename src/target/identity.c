/* Tells whether a file is the one that a target mapped, from the pages of it that the target holds. */
#include "base/file.h"
#include "target/elf_head.h"
#include "target/files.h"

/* Pages compared in each mapping, spread evenly over it. */
enum { SAMPLES = 32 };

typedef struct {
    size_t same, different;
} tally;

static bool same_bytes(jw_bytes a, jw_bytes b) {
    return a.size == b.size && (!a.size || memcmp(a.data, b.data, a.size) == 0);
}

static bool same_file(const jw_mapping *a, const jw_mapping *b) {
    return a->path == b->path && a->inode == b->inode && a->deleted == b->deleted;
}

/* A separate debug file has the library's build-id, but not its content. */
static bool same_segments(jw_bytes mapped, jw_bytes file) {
    Elf64_Phdr a, b;
    for (size_t i = 0; jw_elf_segment(mapped, i, &a); i++)
        if (a.p_type == PT_LOAD &&
            (!jw_elf_segment(file, i, &b) || a.p_offset != b.p_offset || a.p_filesz != b.p_filesz))
            return false;
    return true;
}

/* Counts words, leaving out those that are zero on both sides: they prove nothing. */
static void compare_samples(jw_target *target, const jw_mapping *mapping, const jw_file *file, tally *words) {
    uint64_t size = mapping->range.end - mapping->range.start, step = jw_align_up(size / SAMPLES + 1, JW_PAGE);
    for (uint64_t i = 0; i < SAMPLES && i * step < size; i++) {
        uint64_t held[JW_PAGE / JW_WORD], stored[JW_PAGE / JW_WORD];
        if (!target->backend->read_held(target, mapping->range.start + i * step, held, JW_PAGE) ||
            !jw_read_at(file->fd, mapping->offset + i * step, stored, JW_PAGE))
            continue;
        for (size_t word = 0; word < JW_COUNT(held); word++) {
            words->same += held[word] && held[word] == stored[word];
            words->different += held[word] != stored[word];
        }
    }
}

/* A library's first page is never written to, and a core holds it for this very purpose. */
static bool library_agrees(jw_bytes head, const jw_file *file) {
    jw_bytes build_id = jw_elf_build_id(head);
    if (build_id.size)
        return same_bytes(build_id, jw_elf_build_id(file->bytes)) && same_segments(head, file->bytes);
    return memcmp(head.data, file->bytes.data, JW_MIN(head.size, file->bytes.size)) == 0;
}

/* Of a data file such as the CDS archive, a core holds only the mappings that the process wrote to. Relocation
 * changes every pointer in them, but in the right file much else is the same, and in a wrong one next to nothing. */
static bool data_agrees(jw_target *target, const jw_mapping *mapping, const jw_file *file) {
    tally words = {0};
    JW_EACH (part, &target->info.mappings) {
        if (!same_file(part, mapping))
            continue;
        if (part->readable && part->offset >= file->bytes.size)
            return false;
        compare_samples(target, part, file, &words);
    }
    return words.same * 4 >= words.different;
}

static const jw_mapping *first_part(jw_target *target, const jw_mapping *mapping) {
    if (mapping->offset == 0)
        return mapping;
    JW_EACH (part, &target->info.mappings)
        if (same_file(part, mapping) && part->offset == 0)
            return part;
    return NULL;
}

jw_addr jw_read_library_head(jw_target *target, const jw_mapping *mapping, uint8_t page[JW_PAGE]) {
    const jw_mapping *first = first_part(target, mapping);
    bool held = first && target->backend->read_held(target, first->range.start, page, JW_PAGE);
    return held && jw_is_elf((jw_bytes){page, JW_PAGE}) ? first->range.start : 0;
}

bool jw_file_agrees(jw_target *target, const jw_mapping *mapping, const jw_file *file) {
    uint8_t page[JW_PAGE];
    if (jw_read_library_head(target, mapping, page))
        return library_agrees((jw_bytes){page, sizeof page}, file);
    /* With a library's first page gone, its relocated data is no evidence either way. */
    return jw_is_elf(file->bytes) || data_agrees(target, mapping, file);
}
