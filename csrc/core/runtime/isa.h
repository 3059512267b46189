/* One source, several instruction sets.
 *
 * A file named *_simd.c is compiled once for each set, with NT_ISA naming it. It defines its tasks
 * as `void NT_KERNEL(name)(void *job, nt_range range)` and keeps all else static. A header says
 * `NT_DECLARE_KERNEL(name);`, and an ordinary file passes `NT_DISPATCH(name)` to nt_parallel_for.
 */
#ifndef NT_ISA_H
#define NT_ISA_H

#include "runtime/parallel.h"

typedef enum nt_isa { NT_BASELINE, NT_AVX2, NT_AVX512 } nt_isa;

/* The widest set that this build, this processor and its operating system all support. */
nt_isa nt_widest_isa(void);

nt_isa nt_current_isa(void);
void nt_set_isa(nt_isa isa);

#ifndef NT_ISA
#define NT_ISA baseline
#endif
#define NT_JOIN_(name, isa) name##_##isa
#define NT_JOIN(name, isa) NT_JOIN_(name, isa)
#define NT_KERNEL(name) NT_JOIN(name, NT_ISA)

#ifdef NT_X86_DISPATCH
#define NT_DECLARE_KERNEL(name) nt_task name##_baseline, name##_avx2, name##_avx512
#define NT_DISPATCH(name)                                                                          \
    (((nt_task *const[]){name##_baseline, name##_avx2, name##_avx512})[nt_current_isa()])
#else
#define NT_DECLARE_KERNEL(name) nt_task name##_baseline
#define NT_DISPATCH(name) name##_baseline
#endif

#endif
