#include "meshopt/meshopt.h"
#include "hashes.h"

/* Noise is no valid stream, but the decoders go through it before they can tell. */
static void meshopt(void)
{
    enum { COUNT = 3000, SIZE = 16 * COUNT };
    uint8_t *stream = random_bytes(SIZE), *out = NEW(uint8_t, SIZE);
    stream[0] = 0xa1;
    hash_number(nt_meshopt_attributes(stream, SIZE, COUNT, 8, out));
    stream[0] = 0xe1;
    hash_number(nt_meshopt_triangles(stream, SIZE, COUNT, 4, out + 8 * COUNT));
    stream[0] = 0xd1;
    hash_number(nt_meshopt_indices(stream, SIZE, COUNT, 4, out + 12 * COUNT));
    hash_bytes(out, SIZE);
    for (int variant = 0; variant < 10; variant++) {
        nt_meshopt_filter filter = variant % 5;
        size_t stride = variant < 5 || filter == NT_MESHOPT_QUATERNION ? 8 : 4;
        nt_meshopt_unfilter(filter, COUNT, stride, memcpy(out, stream, SIZE));
        hash_bytes(out, COUNT * stride);
    }
}

const subject meshopt_subjects[] = {
    {"meshopt", meshopt},
    {NULL, NULL},
};
