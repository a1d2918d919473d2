/* A bounded number of the target's pages, replaced in turn. A zeroed cache is empty. */
#pragma once

#include "base/common.h"

enum { JW_PAGE = 4096, JW_CACHE_FEWEST_PAGES = 128, JW_CACHE_PAGES = 4096, JW_CACHE_HINT_BITS = 16, JW_NO_PAGE = 1 };

/* A hint is believed only if its frame is in use and holds that page, so emptying the cache clears nothing. */
typedef struct {
    size_t used, victim;
    uint16_t hints[1 << JW_CACHE_HINT_BITS];
    jw_addr pages[JW_CACHE_PAGES];
    uint8_t frames[JW_CACHE_PAGES][JW_PAGE];
} jw_page_cache;

static inline uint16_t *jw_page_cache_hint(jw_page_cache *cache, jw_addr page) {
    return &cache->hints[page / JW_PAGE * UINT64_C(0x9e3779b97f4a7c15) >> (64 - JW_CACHE_HINT_BITS)];
}

static inline uint8_t *jw_page_cache_find(jw_page_cache *cache, jw_addr page) {
    size_t frame = *jw_page_cache_hint(cache, page);
    return frame < cache->used && cache->pages[frame] == page ? cache->frames[frame] : NULL;
}

/* Empties a frame for this page. Fill it, then call jw_page_cache_commit, or do not.
 *
 * The first touch of a frame costs more than a read, and most pages (stacks) are wanted only once. So the cache grows
 * only for a page that has been here before, as its old hint shows. */
static inline size_t jw_page_cache_reserve(jw_page_cache *cache, jw_addr page) {
    bool grow = cache->used < (*jw_page_cache_hint(cache, page) ? JW_CACHE_PAGES : JW_CACHE_FEWEST_PAGES);
    size_t frame = grow ? cache->used : cache->victim;
    cache->pages[frame] = JW_NO_PAGE;
    return frame;
}

static inline void jw_page_cache_commit(jw_page_cache *cache, jw_addr page, size_t frame) {
    cache->pages[frame] = page;
    *jw_page_cache_hint(cache, page) = (uint16_t)frame;
    if (frame == cache->used)
        cache->used++;
    else
        cache->victim = (frame + 1) % cache->used;
}

static inline void jw_page_cache_forget(jw_page_cache *cache, jw_addr page) {
    if (jw_page_cache_find(cache, page))
        cache->pages[*jw_page_cache_hint(cache, page)] = JW_NO_PAGE;
}

static inline void jw_page_cache_drop(jw_page_cache *cache) {
    cache->used = cache->victim = 0;
}
