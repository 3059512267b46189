/* A libFuzzer target for the meshopt decoders: a mode, a filter, a stride, a count, a stream. */
#include <stdlib.h>

#include "meshopt/meshopt.h"

static nt_meshopt_filter allowed_filter(nt_meshopt_filter filter, size_t stride)
{
    bool allowed[] = {true, stride <= 8, stride == 8, true, stride <= 8};
    return allowed[filter] ? filter : NT_MESHOPT_NO_FILTER;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    enum { HEADER = 5 };
    if (size < HEADER)
        return 0;
    nt_meshopt_mode mode = data[0] % 3;
    size_t stride = mode == NT_MESHOPT_ATTRIBUTES ? 4 + 4 * (data[2] % 64) : 2 + 2 * (data[2] % 2);
    size_t count = nt_load_le(data + 3, 2) % 2048;
    const uint8_t *stream = data + HEADER;
    size -= HEADER;
    if (mode == NT_MESHOPT_TRIANGLES)
        count -= count % 3;

    uint8_t *out = malloc(count * stride);
    if (mode == NT_MESHOPT_TRIANGLES)
        nt_meshopt_triangles(stream, size, count, stride, out);
    else if (mode == NT_MESHOPT_INDICES)
        nt_meshopt_indices(stream, size, count, stride, out);
    else if (nt_meshopt_attributes(stream, size, count, stride, out))
        nt_meshopt_unfilter(allowed_filter(data[1] % 5, stride), count, stride, out);
    free(out);
    return 0;
}
