#include "mesh/ring.h"

static size_t table_size(size_t count)
{
    return count + count / 2 + 8;
}

nt_status nt_allocate_ring(nt_ring *ring, size_t capacity, nt_arena *scratch)
{
    uint32_t *words;
    NT_ALLOCATE(words, 5 * capacity + table_size(capacity), scratch);
    *ring = (nt_ring){words,
                      words + capacity,
                      words + 2 * capacity,
                      words + 3 * capacity,
                      words + 4 * capacity,
                      words + 5 * capacity};
    return NT_OK;
}

/* The slot for the corners that arrive from `vertex`. It holds the first still unpaired, or when
 * all are paired the last, which keeps the slot taken. */
NT_INLINE uint32_t *find_slot(const nt_ring *ring, size_t size, uint32_t vertex)
{
    size_t slot = (size_t)((uint64_t)(vertex * 0x9e3779b1u) * size >> 32);
    while (ring->table[slot] != NT_NONE && ring->previous[ring->table[slot]] != vertex)
        slot = slot + 1 < size ? slot + 1 : 0;
    return &ring->table[slot];
}

void nt_link_ring(const nt_ring *ring, size_t count)
{
    size_t size = table_size(count);
    memset(ring->table, 0xff, size * sizeof *ring->table);
    for (size_t j = count; j-- > 0;) {
        uint32_t *slot = find_slot(ring, size, ring->previous[j]);
        ring->queue[j] = *slot;
        ring->before[j] = ring->after[j] = NT_NONE;
        *slot = (uint32_t)j;
    }

    for (size_t i = 0; i < count; i++) {
        uint32_t *slot = find_slot(ring, size, ring->next[i]), j = *slot;
        if (j == NT_NONE || ring->before[j] != NT_NONE || ring->next[i] == NT_NONE)
            continue;
        ring->after[i] = j;
        ring->before[j] = (uint32_t)i;
        if (ring->queue[j] != NT_NONE)
            *slot = ring->queue[j];
    }
    NT_ASSERT_EACH(i, count, ring->after[i] == NT_NONE || ring->before[ring->after[i]] == i);
}
