/* Finds the debug info that is kept apart from a module, where gdb looks for it, and checks that it belongs. */
#include "native/module.h"

#include "base/text.h"

#include <archive.h>

#define DEBUG_ROOT "/usr/lib/debug"
#define MAX_MINI_DEBUG_INFO (64 * JW_MIB)

/* What a file must have: the build-id, or where there is none, the checksum. */
typedef struct {
    const char *build_id;
    uint32_t checksum;
} identity;

static uint32_t crc32_of(jw_bytes bytes) {
    uint32_t table[256], crc = UINT32_MAX;
    for (uint32_t byte = 0; byte < JW_COUNT(table); byte++) {
        table[byte] = byte;
        for (int bit = 0; bit < 8; bit++)
            table[byte] = table[byte] >> 1 ^ (table[byte] & 1 ? 0xedb88320 : 0);
    }
    for (size_t i = 0; i < bytes.size; i++)
        crc = table[(crc ^ bytes.data[i]) & 0xff] ^ crc >> 8;
    return ~crc;
}

JW_PRINTF(4, 5)
static bool try_path(jw_loaded_module *module, jw_image *image, identity wanted, const char *format, ...) {
    jw_native *native = module->native;
    va_list arguments;
    va_start(arguments, format);
    const jw_file *file = jw_target_other_file(native->target, jw_arena_vformat(&native->arena, format, arguments));
    va_end(arguments);
    if (file && file != module->image.file && jw_image_open_file(image, &native->arena, file) &&
        (wanted.build_id ? jw_equals(jw_image_build_id(image), wanted.build_id)
                         : crc32_of(file->bytes) == wanted.checksum))
        return true;
    jw_image_close(image);
    return false;
}

static bool try_build_id(jw_loaded_module *module, jw_image *image, identity wanted) {
    const char *id = wanted.build_id;
    return id && try_path(module, image, wanted, DEBUG_ROOT "/.build-id/%.2s/%s.debug", id, id + 2);
}

/* The length of a path's folder, with its slash. */
static int folder_length(const char *path) {
    return (int)(jw_base_name(path) - path);
}

static bool try_debug_link(jw_loaded_module *module, identity wanted) {
    jw_image *image = jw_module_image(module), *found = &module->debug_file;
    jw_bytes link = jw_image_content(image, jw_image_section(image, ".gnu_debuglink"));
    jw_cursor cursor = jw_cursor_at(link, 0);
    const char *name = jw_cursor_string(&cursor), *path = module->first_mapping.path;
    cursor = jw_cursor_at(link, jw_align_up(strlen(name) + 1, sizeof wanted.checksum));
    wanted.checksum = jw_cursor_u32(&cursor);
    int folder = folder_length(path);
    return !cursor.failed && (try_path(module, found, wanted, "%.*s%s", folder, path, name) ||
                              try_path(module, found, wanted, "%.*s.debug/%s", folder, path, name) ||
                              try_path(module, found, wanted, DEBUG_ROOT "%.*s%s", folder, path, name));
}

jw_image *jw_module_debug_file(jw_loaded_module *module) {
    if (!module->tried.debug_file) {
        module->tried.debug_file = true;
        identity wanted = {.build_id = jw_module_build_id(module)};
        if (!try_build_id(module, &module->debug_file, wanted))
            try_debug_link(module, wanted);
    }
    return &module->debug_file;
}

jw_image *jw_module_open_supplement(jw_loaded_module *module, const jw_image *with_dwarf) {
    jw_image *found = &module->supplement;
    jw_cursor cursor = jw_cursor_at(jw_image_stored(with_dwarf, jw_image_section(with_dwarf, ".gnu_debugaltlink")), 0);
    const char *name = jw_cursor_string(&cursor), *path = module->first_mapping.path;
    if (!jw_cursor_left(&cursor))
        return found;
    identity wanted = {.build_id = jw_hex(&module->native->arena, jw_cursor_rest(cursor))};
    /* A relative name starts from the debug file's true place, which is beside the module or its like under the debug
     * root. Distributions keep all supplements in one folder. */
    if (wanted.build_id && !try_build_id(module, found, wanted) &&
        !try_path(module, found, wanted, "%.*s%s", *name == '/' ? 0 : folder_length(path), path, name))
        try_path(module, found, wanted, DEBUG_ROOT "/.dwz/%s", jw_base_name(name));
    return found;
}

static jw_bytes read_all(struct archive *archive, jw_arena *arena) {
    JW_VECTOR(uint8_t) content = {0};
    while (content.count < MAX_MINI_DEBUG_INFO &&
           (content.count < content.capacity || jw_vector_grow(arena, &content.items, &content.capacity, 1))) {
        la_ssize_t size = archive_read_data(archive, content.items + content.count, content.capacity - content.count);
        if (size <= 0)
            break;
        content.count += (size_t)size;
    }
    return (jw_bytes){content.items, content.count};
}

jw_image *jw_module_open_mini_debug_info(jw_loaded_module *module) {
    jw_image *image = jw_module_image(module);
    jw_bytes packed = jw_image_content(image, jw_image_section(image, ".gnu_debugdata"));
    struct archive *archive = packed.size ? archive_read_new() : NULL;
    struct archive_entry *entry;
    if (archive && archive_read_support_filter_xz(archive) == ARCHIVE_OK &&
        archive_read_support_format_raw(archive) == ARCHIVE_OK &&
        archive_read_open_memory(archive, packed.data, packed.size) == ARCHIVE_OK &&
        archive_read_next_header(archive, &entry) == ARCHIVE_OK)
        jw_image_open(&module->mini_debug_info, image->arena, read_all(archive, image->arena));
    archive_read_free(archive);
    return &module->mini_debug_info;
}
