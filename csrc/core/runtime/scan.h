/* Searches behind the argument checks. Each gives the first bad one of values[count], or
 * NT_NOWHERE. */
#ifndef NT_SCAN_H
#define NT_SCAN_H

#include "runtime/isa.h"

size_t nt_find_nonfinite(const float *values, size_t count);
size_t nt_find_at_least(const uint32_t *values, size_t count, uint32_t limit);

/* Both are one search: for a word whose bits under `mask` reach `limit`. */
typedef struct nt_scan_job {
    const char *words;
    uint32_t mask, limit;
    size_t first;
} nt_scan_job;

NT_DECLARE_KERNEL(nt_scan);

#endif
