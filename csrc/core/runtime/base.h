/* What every file of the core needs: status codes, asserts, and what C11 cannot spell.
 *
 * Headers give a buffer's size as [n], in elements of its own type, or in bytes if it has none. The
 * caller owns every buffer. An nt_rows has `count` rows, of float32 unless it says otherwise. */
#ifndef NT_BASE_H
#define NT_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef enum nt_status { NT_OK, NT_NO_MEMORY } nt_status;

#define NT_TRY(call)                                                                               \
    do {                                                                                           \
        nt_status nt_tried = (call);                                                               \
        if (nt_tried != NT_OK)                                                                     \
            return nt_tried;                                                                       \
    } while (0)

/* Asserts state what a function expects and what a phase leaves true. Some walk a whole array, so
 * only -DNT_ASSERTS turns them on, whatever NDEBUG says. Without it they compile to nothing. */
#ifdef NT_ASSERTS
#undef NDEBUG
#include <assert.h>
#define NT_ASSERT(condition) assert(condition)
#define NT_ASSERT_EACH(i, n, condition)                                                            \
    for (size_t i = 0; i < (n); i++)                                                               \
    assert(condition)
#else
#define NT_ASSERT(condition) ((void)(false && (condition)))
#define NT_ASSERT_EACH(i, n, condition)                                                            \
    for (size_t i = 0; false && i < (n); i++)                                                      \
    (void)(condition)
#endif

/* The answer of a search that found nothing. Python sees it as None. */
#define NT_NOWHERE SIZE_MAX

/* A loop vectorises only when all that it calls is inlined, so NT_INLINE insists. One that
 * passes a variable to NT_KEEP_SCALAR does not vectorise. */
#if defined(_MSC_VER) && !defined(__clang__)
#include <intrin.h>
#define NT_INLINE static __forceinline
#define NT_THREAD_LOCAL __declspec(thread)
#define NT_KEEP_SCALAR(variable) ((void)0)
#ifdef _M_X64
#define NT_PREFETCH(address) _mm_prefetch((const char *)(address), _MM_HINT_T0)
#else
#define NT_PREFETCH(address) __prefetch(address)
#endif
#else
#define NT_INLINE static inline __attribute__((always_inline))
#define NT_THREAD_LOCAL _Thread_local
#define NT_KEEP_SCALAR(variable) __asm__("" : "+r"(variable))
#define NT_PREFETCH(address) __builtin_prefetch(address)
#endif

/* Goes before a short loop that gcc would unroll into scalars, and then fail to vectorise. */
#if defined(__GNUC__) && !defined(__clang__)
#define NT_KEEP_LOOP _Pragma("GCC unroll 1")
#else
#define NT_KEEP_LOOP
#endif

#define NT_CACHE_LINE 64

/* For blocks on the stack, so that no vector straddles two cache lines. */
#define NT_ALIGNED _Alignas(NT_CACHE_LINE)

NT_INLINE void nt_prefetch_all(const void *at, size_t bytes)
{
    for (size_t i = 0; i < bytes; i += NT_CACHE_LINE)
        NT_PREFETCH((const void *)((uintptr_t)at + i));
}

/* For a loop that walks through an array and is about to read `bytes` at `at`: asks for as many
 * from further on. Loops that also read elsewhere outrun the processor's own prefetching. The
 * address is worked out as an integer, since it may lie past the array's end. */
NT_INLINE void nt_read_ahead(const void *at, size_t bytes)
{
    enum { DISTANCE = 2048 };
    nt_prefetch_all((const void *)((uintptr_t)at + DISTANCE), bytes);
}

NT_INLINE size_t nt_min_size(size_t a, size_t b)
{
    return a < b ? a : b;
}

NT_INLINE size_t nt_max_size(size_t a, size_t b)
{
    return a > b ? a : b;
}

NT_INLINE uint32_t nt_float_bits(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

NT_INLINE float nt_bits_float(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* `bits` or 0, and `a` or `b`, as arithmetic. Compilers turn chains of ?: back into branches, which
 * stops a loop from vectorising. */
NT_INLINE uint32_t nt_bits_if(bool condition, uint32_t bits)
{
    return (0u - condition) & bits;
}

NT_INLINE float nt_pick(bool first, float a, float b)
{
    uint32_t mask = 0u - first;
    return nt_bits_float((nt_float_bits(a) & mask) | (nt_float_bits(b) & ~mask));
}

/* The same bytes everywhere need arithmetic as it is written. Before Visual Studio 2022, even
 * /fp:precise fuses a * b + c. */
#if defined(__FAST_MATH__) || defined(_M_FP_FAST)
#error "nexttan cannot be built with fast math; take it out of CFLAGS"
#elif defined(_MSC_VER) && !defined(__clang__)
#pragma fp_contract(off)
#endif

#endif
