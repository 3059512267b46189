/* Integer atomics, since MSVC has no usable <stdatomic.h>. All but nt_atomic_hand_over are relaxed:
 * the start and the end of a loop are the only ordering that the kernels rely on. */
#ifndef NT_ATOMIC_H
#define NT_ATOMIC_H

#include "runtime/base.h"

#if defined(_MSC_VER) && !defined(__clang__)

#define NT_ATOMIC_LOAD(type, place) (*(const volatile type *)(place))
#define NT_ATOMIC_STORE(type, place, value) (*(volatile type *)(place) = (value))

NT_INLINE uint32_t nt_atomic_hand_over(uint32_t *place, uint32_t expected, uint32_t value)
{
    return (uint32_t)_InterlockedCompareExchange((volatile long *)place, (long)value,
                                                 (long)expected);
}

NT_INLINE size_t nt_atomic_replace_size(size_t *place, size_t expected, size_t value)
{
    return (size_t)_InterlockedCompareExchangePointer((void *volatile *)place, (void *)value,
                                                      (void *)expected);
}

#else

#define NT_ATOMIC_LOAD(type, place) __atomic_load_n((const type *)(place), __ATOMIC_RELAXED)
#define NT_ATOMIC_STORE(type, place, value)                                                        \
    __atomic_store_n((type *)(place), value, __ATOMIC_RELAXED)

/* Stores `value` if the place holds `expected`, and returns what it held. A thread that finds the
 * value in this way also sees all that was written before it. */
NT_INLINE uint32_t nt_atomic_hand_over(uint32_t *place, uint32_t expected, uint32_t value)
{
    __atomic_compare_exchange_n(place, &expected, value, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);
    return expected;
}

/* The same, without the ordering. */
NT_INLINE size_t nt_atomic_replace_size(size_t *place, size_t expected, size_t value)
{
    __atomic_compare_exchange_n(place, &expected, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
    return expected;
}

#endif

/* Returns what the place held before. */
NT_INLINE size_t nt_atomic_add(size_t *place, size_t amount)
{
    size_t seen = NT_ATOMIC_LOAD(size_t, place), held;
    while ((held = nt_atomic_replace_size(place, seen, seen + amount)) != seen)
        seen = held;
    return seen;
}

/* Started from NT_NOWHERE, this finds the first bad element whichever thread meets it. */
NT_INLINE void nt_atomic_min(size_t *place, size_t value)
{
    size_t seen = NT_ATOMIC_LOAD(size_t, place), held;
    while (value < seen && (held = nt_atomic_replace_size(place, seen, value)) != seen)
        seen = held;
}

NT_INLINE void nt_atomic_max(size_t *place, size_t value)
{
    size_t seen = NT_ATOMIC_LOAD(size_t, place), held;
    while (value > seen && (held = nt_atomic_replace_size(place, seen, value)) != seen)
        seen = held;
}

NT_INLINE void nt_atomic_store(size_t *place, size_t value)
{
    NT_ATOMIC_STORE(size_t, place, value);
}

#endif
