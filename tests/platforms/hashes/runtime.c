#include "hashes.h"
#include "runtime/scan.h"

static void scans(void)
{
    size_t count = 5 * ROWS;
    float *values = NEW(float, count);
    values[count - 1] = values[count / 2] = nt_bits_float(0x7f800000), values[count / 3] = 1;
    hash_number(nt_find_nonfinite(values, count));
    hash_number(nt_find_at_least((const uint32_t *)values, count, 1));
}

const subject runtime_subjects[] = {
    {"scans", scans},
    {NULL, NULL},
};
