/* Scratch memory. The outermost caller owns the arena and releases it whatever the status, so a
 * kernel that fails just returns. Only the calling thread allocates, never a worker. */
#ifndef NT_ARENA_H
#define NT_ARENA_H

#include "runtime/base.h"

/* Zeroed, it is ready for use. */
typedef struct nt_arena {
    struct nt_arena_block *blocks;
    size_t bytes, peak_bytes;
    size_t allocations;
    size_t failing_allocation; /* for tests: which one to refuse, counted from 1 */
} nt_arena;

/* Uninitialised and aligned to a cache line, or NULL. */
void *nt_allocate(nt_arena *arena, size_t count, size_t size);

/* Gives one allocation back early, to lower the peak. NULL, and memory from elsewhere, are ignored.
 */
void nt_free(nt_arena *arena, const void *memory);

void nt_release(nt_arena *arena);

/* Points `pointer` at `count` elements of its own type, or returns from the calling function. */
#define NT_ALLOCATE(pointer, count, arena)                                                         \
    do {                                                                                           \
        if (((pointer) = nt_allocate((arena), (count), sizeof *(pointer))) == NULL)                \
            return NT_NO_MEMORY;                                                                   \
    } while (0)

#endif
