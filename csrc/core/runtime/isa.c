#include "runtime/isa.h"

#include "runtime/atomic.h"

static size_t current = NT_BASELINE;

#if !defined(NT_X86_DISPATCH)

nt_isa nt_widest_isa(void)
{
    return NT_BASELINE;
}

#elif defined(_MSC_VER)

static bool has_all(unsigned long long bits, unsigned long long wanted)
{
    return (bits & wanted) == wanted;
}

/* Bit numbers from Intel's Software Developer's Manual, CPUID and XGETBV. */
nt_isa nt_widest_isa(void)
{
    int basic[4], extended[4];
    __cpuid(basic, 1);
    if (!has_all((unsigned)basic[2], 1u << 27 | 1u << 28)) /* OSXSAVE, AVX */
        return NT_BASELINE;
    __cpuidex(extended, 7, 0);
    unsigned long long saved = _xgetbv(0);
    if (has_all(saved, 0xe6) && has_all((unsigned)extended[1], 0xd0030000)) /* F, DQ, CD, BW, VL */
        return NT_AVX512;
    return has_all(saved, 0x6) && has_all((unsigned)extended[1], 1u << 5) ? NT_AVX2 : NT_BASELINE;
}

#else

nt_isa nt_widest_isa(void)
{
    __builtin_cpu_init();
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
        __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq"))
        return NT_AVX512;
    return __builtin_cpu_supports("avx2") ? NT_AVX2 : NT_BASELINE;
}

#endif

nt_isa nt_current_isa(void)
{
    return (nt_isa)NT_ATOMIC_LOAD(size_t, &current);
}

void nt_set_isa(nt_isa isa)
{
    nt_atomic_store(&current, nt_min_size(isa, nt_widest_isa()));
}
