/* A fixed number of the target's pages, replaced oldest first. A zeroed cache is empty. */
#pragma once

#include "base/common.h"

enum { JW_PAGE = 4096, JW_CACHE_PAGES = 2048, JW_CACHE_HINT_BITS = 15, JW_NO_PAGE = 1 };

/* A hint is believed only if its frame is in use and holds that page, so emptying the cache clears nothing. Frames
 * are used in order, so a small job touches little of this memory. */
typedef struct {
    size_t used, next;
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

/* Evicts the oldest page. Fill the frame, then call jw_page_cache_commit, or do not. */
static inline uint8_t *jw_page_cache_reserve(jw_page_cache *cache) {
    cache->pages[cache->next] = JW_NO_PAGE;
    return cache->frames[cache->next];
}

static inline void jw_page_cache_commit(jw_page_cache *cache, jw_addr page) {
    cache->pages[cache->next] = page;
    *jw_page_cache_hint(cache, page) = (uint16_t)cache->next;
    cache->used = JW_MAX(cache->used, cache->next + 1);
    cache->next = (cache->next + 1) % JW_CACHE_PAGES;
}

static inline void jw_page_cache_forget(jw_page_cache *cache, jw_addr page) {
    if (jw_page_cache_find(cache, page))
        cache->pages[*jw_page_cache_hint(cache, page)] = JW_NO_PAGE;
}

static inline void jw_page_cache_drop(jw_page_cache *cache) {
    cache->used = cache->next = 0;
}
