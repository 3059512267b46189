#define _DEFAULT_SOURCE /* madvise */
#include "runtime/arena.h"

#include <stdlib.h>
#ifdef __linux__
#include <sys/mman.h>
#endif

/* AddressSanitizer must be told about the padding, or a small overrun lands in it unseen. */
#ifndef __has_feature
#define __has_feature(name) 0
#endif
#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(memory, bytes) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(memory, bytes) ((void)0)
#endif

enum { HUGE_PAGE = 2 << 20, LARGE_BLOCK = HUGE_PAGE / 2 };

typedef struct nt_arena_block {
    struct nt_arena_block *next;
    void *memory;
    size_t bytes;
} block;

/* Faulting in small pages costs more than the work done on them, so a large block gets whole huge
 * pages. The padding in front is never touched. */
static size_t alignment_for(size_t bytes)
{
    return bytes >= LARGE_BLOCK ? HUGE_PAGE : NT_CACHE_LINE;
}

static size_t padded(size_t bytes)
{
    return bytes >= LARGE_BLOCK ? (bytes + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE : bytes;
}

static void ask_for_huge_pages(void *memory, size_t bytes)
{
#ifdef MADV_HUGEPAGE
    if (bytes >= LARGE_BLOCK)
        madvise(memory, padded(bytes), MADV_HUGEPAGE);
#else
    (void)memory, (void)bytes;
#endif
}

void *nt_allocate(nt_arena *arena, size_t count, size_t size)
{
    if (++arena->allocations == arena->failing_allocation || count > SIZE_MAX / 2 / size)
        return NULL;
    size_t bytes = count * size, alignment = alignment_for(bytes);
    block *added = malloc(sizeof(block) + alignment + padded(bytes));
    if (added == NULL)
        return NULL;

    char *start = (char *)(added + 1);
    *added = (block){arena->blocks, start + (alignment - (uintptr_t)start % alignment), bytes};
    arena->blocks = added;
    arena->bytes += bytes;
    arena->peak_bytes = nt_max_size(arena->peak_bytes, arena->bytes);
    ASAN_POISON_MEMORY_REGION(start, alignment + padded(bytes));
    ASAN_UNPOISON_MEMORY_REGION(added->memory, bytes);
    ask_for_huge_pages(added->memory, bytes);
    return added->memory;
}

void nt_free(nt_arena *arena, const void *memory)
{
    for (block **link = &arena->blocks; *link != NULL; link = &(*link)->next) {
        block *found = *link;
        if (found->memory == memory) {
            *link = found->next;
            arena->bytes -= found->bytes;
            free(found);
            return;
        }
    }
}

void nt_release(nt_arena *arena)
{
    while (arena->blocks != NULL)
        nt_free(arena, arena->blocks->memory);
}
