/* What all kinds of target share: their life, their mappings and tasks, and the cached read. */
#include "target/backend.h"

#include "base/text.h"
#include "target/files.h"

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* A read this long gains nothing from the cache, and would only empty it. */
enum { UNCACHED_SIZE = 2 * JW_PAGE, RUN_PAGES = 8 };

static void check_folder(jw_target *target, const char *option, const char *path) {
    struct stat status;
    if (path && *path && (stat(path, &status) != 0 || !S_ISDIR(status.st_mode)))
        jw_target_warn(target, "%s %s is no folder, so nothing is found there.", option, path);
}

jw_target *jw_target_new(jw_target_kind kind, const jw_backend *backend, size_t state_size, const jw_options *options) {
    /* Not calloc, which may clear the whole cache by hand. */
    jw_target *target = mmap(NULL, sizeof *target, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (target == MAP_FAILED)
        return NULL;
    target->state = jw_arena_alloc(&target->arena, 1, state_size);
    if (!target->state) {
        munmap(target, sizeof *target);
        return NULL;
    }
    target->info = (jw_target_info){.kind = kind, .code_address_mask = UINT64_MAX};
    target->backend = backend;
    if (options)
        target->options = *options;
    target->root = target->options.sysroot ? target->options.sysroot : "";
    check_folder(target, "--sysroot", target->options.sysroot);
    for (const char *const *folder = target->options.lib_paths; folder && *folder; folder++)
        check_folder(target, "--lib-path", *folder);
    return target;
}

jw_error *jw_target_check(const jw_target *target) {
    JW_TRY(jw_arena_check(&target->arena));
    return jw_arena_check(&target->task_arena);
}

jw_error *jw_target_finish_open(jw_target *opened, jw_error *error, jw_target **target) {
    if (!error)
        error = jw_target_check(opened);
    if (error)
        jw_target_close(opened);
    else
        *target = opened;
    return error;
}

void jw_target_close(jw_target *target) {
    if (!target)
        return;
    if (target->backend->close)
        target->backend->close(target);
    JW_EACH (file, &target->open_files)
        jw_file_close(*file);
    jw_arena_free(&target->task_arena);
    jw_arena_free(&target->arena);
    munmap(target, sizeof *target);
}

jw_target_info *jw_target_about(jw_target *target) {
    return &target->info;
}

void jw_target_warn(jw_target *target, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *text = jw_arena_vformat(&target->arena, format, arguments);
    va_end(arguments);
    JW_PUSH(&target->arena, &target->info.warnings, jw_text_from_utf8(&target->arena, text, strlen(text)));
}

/* ---- Mappings ---- */

const void *jw_find_range(const void *items, size_t count, size_t item_size, jw_addr address) {
    for (size_t low = 0, high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        const jw_range *range = (const void *)((const char *)items + middle * item_size);
        if (address < range->start)
            high = middle;
        else if (address >= range->end)
            low = middle + 1;
        else
            return range;
    }
    return NULL;
}

const jw_mapping *jw_target_mapping_at(jw_target *target, jw_addr address) {
    return JW_FIND_RANGE(&target->info.mappings, address);
}

void jw_mapping_set_path(jw_target *target, jw_mapping *mapping, const char *path, size_t length) {
    static const char suffix[] = " (deleted)";
    const size_t suffix_length = sizeof suffix - 1;
    if (length > suffix_length && memcmp(path + length - suffix_length, suffix, suffix_length) == 0) {
        mapping->deleted = true;
        length -= suffix_length;
    }
    mapping->path = jw_dictionary_get(&target->paths, path, length);
    if (!mapping->path) {
        mapping->path = jw_arena_copy_bytes(&target->arena, path, length);
        jw_dictionary_put(&target->arena, &target->paths, path, length, mapping->path);
    }
}

static int by_start(const void *left, const void *right) {
    const jw_mapping *a = left, *b = right;
    return JW_COMPARE(a->range.start, b->range.start);
}

void jw_target_order_mappings(jw_target *target) {
    __typeof__(target->info.mappings) *mappings = &target->info.mappings;
    JW_SORT(mappings, by_start);
    size_t kept = 0;
    JW_EACH (mapping, mappings)
        if (mapping->range.start < mapping->range.end &&
            (!kept || mapping->range.start >= mappings->items[kept - 1].range.end))
            mappings->items[kept++] = *mapping;
    mappings->count = kept;
}

void jw_target_infer_address_mask(jw_target *target) {
    /* The first stack is at the top of the address space, and a signature lies above that. */
    if (target->info.arch->link_register != JW_NO_REGISTER && target->info.mappings.count)
        target->info.code_address_mask =
            UINT64_MAX >> __builtin_clzll((JW_LAST(&target->info.mappings).range.end - 1) | 1);
}

uint64_t jw_auxiliary_value(jw_bytes vector, uint64_t type) {
    for (jw_cursor cursor = jw_cursor_at(vector, 0); !cursor.failed;) {
        uint64_t found = jw_cursor_u64(&cursor), value = jw_cursor_u64(&cursor);
        if (found == type)
            return value;
    }
    return 0;
}

void jw_target_find_startup_strings(jw_target *target, jw_addr random_bytes) {
    const jw_mapping *stack = jw_target_mapping_at(target, random_bytes);
    if (stack)
        target->info.startup_strings = (jw_range){random_bytes, stack->range.end};
}

/* ---- Tasks ---- */

void jw_target_add_task(jw_target *target, jw_task task) {
    JW_PUSH(&target->task_arena, &target->info.tasks, task);
}

int jw_target_own_tid(jw_target *target, jw_task *task) {
    if (!task->own_tid)
        task->own_tid = target->backend->own_tid ? target->backend->own_tid(target, task) : task->tid;
    return task->own_tid;
}

jw_task *jw_target_task_by_own_tid(jw_target *target, int tid) {
    if (!target->tasks_by_own_tid.count)
        JW_EACH (task, &target->info.tasks) {
            int own = jw_target_own_tid(target, task);
            if (own > 0)
                jw_map_put(&target->task_arena, &target->tasks_by_own_tid, (uint64_t)own, task);
        }
    return jw_map_get(&target->tasks_by_own_tid, (uint64_t)tid);
}

const char *jw_target_task_name(jw_target *target, jw_task *task) {
    if (!task->name && target->backend->task_name)
        task->name = target->backend->task_name(target, task);
    return task->name;
}

/* ---- Memory ---- */

static const uint8_t *fetch_pages(jw_target *target, jw_addr page, size_t count) {
    jw_page_cache *cache = &target->cache;
    size_t first = jw_page_cache_reserve(cache, page, count);
    /* A page that nobody has asked for is no reason to look for a file. */
    if (!(count > 1 ? target->backend->read_held : target->backend->read)(target, page, cache->frames[first],
                                                                          count * JW_PAGE))
        return NULL;
    jw_page_cache_commit(cache, page, first, count);
    return cache->frames[first];
}

/* The VM allocates its threads' records one after another, and they are read in that order. */
static const uint8_t *whole_page(jw_target *target, jw_addr page) {
    const uint8_t *bytes = jw_page_cache_find(&target->cache, page);
    if (!bytes && page < UINT64_MAX - RUN_PAGES * JW_PAGE && jw_page_cache_find(&target->cache, page - JW_PAGE) &&
        jw_page_cache_find(&target->cache, page - 2 * JW_PAGE))
        bytes = fetch_pages(target, page, RUN_PAGES);
    return bytes ? bytes : fetch_pages(target, page, 1);
}

static bool read_unobserved(jw_target *target, jw_addr address, uint8_t *buffer, size_t size) {
    if (size > UINT64_MAX - JW_PAGE || address > UINT64_MAX - JW_PAGE - size)
        return false;
    while (size && size < UNCACHED_SIZE) {
        size_t offset = address % JW_PAGE, part = JW_MIN(size, JW_PAGE - offset);
        const uint8_t *page = whole_page(target, address - offset);
        if (!page)
            break; /* A bundle, or a core that was cut short, may still hold a part of the page. */
        memcpy(buffer, page + offset, part);
        address += part;
        buffer += part;
        size -= part;
    }
    return !size || target->backend->read(target, address, buffer, size);
}

static void show_observer(jw_target *target, jw_addr address, const void *bytes, size_t size) {
    if (target->observer.saw)
        target->observer.saw(target->observer.context, address, bytes, size);
}

void jw_target_observe(jw_target *target, jw_read_observer observer) {
    target->observer = observer;
}

bool jw_target_is_observed(const jw_target *target) {
    return target->observer.saw;
}

void jw_target_read_ahead(jw_target *target, jw_range range) {
    jw_page_cache *cache = &target->cache;
    size_t size = range.start < range.end ? JW_MIN(range.end - range.start, sizeof cache->window) : 0;
    cache->window_start = range.start;
    cache->window_size = 0;
    if (size && target->backend->read(target, range.start, cache->window, size))
        cache->window_size = size;
}

bool jw_target_read(jw_target *target, jw_addr address, void *buffer, size_t size) {
    const uint8_t *cached = jw_page_cache_bytes(&target->cache, address, size);
    if (cached && size == JW_WORD) {
        memcpy(buffer, cached, JW_WORD);
    } else if (cached && size == 2 * JW_WORD) {
        memcpy(buffer, cached, 2 * JW_WORD);
    } else if (cached) {
        memmove(buffer, cached, size); /* For memcpy, GCC would write `rep movs`, which is slow to start. */
    } else if (!read_unobserved(target, address, buffer, size)) {
        memset(buffer, 0, size);
        return false;
    }
    show_observer(target, address, buffer, size);
    return true;
}

uint64_t jw_target_uint(jw_target *target, jw_addr address, size_t size) {
    uint64_t value = 0;
    const uint8_t *cached = jw_page_cache_bytes(&target->cache, address, sizeof value);
    /* The hottest path of all: one load and a mask. */
    if (cached && !target->observer.saw) {
        memcpy(&value, cached, sizeof value);
        return size < sizeof value ? value & ((UINT64_C(1) << size * 8) - 1) : value;
    }
    jw_target_read(target, address, &value, JW_MIN(size, sizeof value));
    return value;
}

bool jw_target_string(jw_target *target, jw_addr address, char *buffer, size_t size) {
    if (!size)
        return false;
    size_t length = 0;
    for (bool has_ended = false; !has_ended && length < size - 1;) {
        /* What follows the string may be unreadable, and is nothing for an observer to see. */
        size_t part = JW_MIN(size - 1 - length, JW_PAGE - (address + length) % JW_PAGE);
        const uint8_t *cached = jw_page_cache_bytes(&target->cache, address + length, part);
        if (cached) {
            const char *end = memccpy(buffer + length, cached, '\0', part);
            part = end ? (size_t)(end - buffer) - length : part;
        } else if (!read_unobserved(target, address + length, (uint8_t *)buffer + length, part = 1)) {
            buffer[0] = '\0';
            return false;
        }
        has_ended = !buffer[length + part - 1];
        length += part - has_ended;
    }
    buffer[length] = '\0';
    show_observer(target, address, buffer, length < size - 1 ? length + 1 : length);
    return true;
}
