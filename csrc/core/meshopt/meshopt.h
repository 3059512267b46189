/* Decodes the bitstreams of KHR_meshopt_compression, as Appendices A and B of that specification
 * define them. EXT_meshopt_compression is the same without version 1 and the colour filter.
 *
 * Each decoder reads in[size], fills out[count * stride], and gives false for a stream
 * that is invalid. The caller has checked that the mode or filter allows `stride` and `count`. */
#ifndef NT_MESHOPT_H
#define NT_MESHOPT_H

#include "runtime/base.h"

typedef enum nt_meshopt_mode {
    NT_MESHOPT_ATTRIBUTES,
    NT_MESHOPT_TRIANGLES,
    NT_MESHOPT_INDICES
} nt_meshopt_mode;

typedef enum nt_meshopt_filter {
    NT_MESHOPT_NO_FILTER,
    NT_MESHOPT_OCTAHEDRAL,
    NT_MESHOPT_QUATERNION,
    NT_MESHOPT_EXPONENTIAL,
    NT_MESHOPT_COLOR
} nt_meshopt_filter;

bool nt_meshopt_attributes(const uint8_t *in, size_t size, size_t count, size_t stride,
                           uint8_t *out);
bool nt_meshopt_triangles(const uint8_t *in, size_t size, size_t count, size_t stride,
                          uint8_t *out);
bool nt_meshopt_indices(const uint8_t *in, size_t size, size_t count, size_t stride, uint8_t *out);

/* Undoes a filter in data[count * stride]. Values that no encoder may write give some defined
 * result. */
void nt_meshopt_unfilter(nt_meshopt_filter filter, size_t count, size_t stride, uint8_t *data);

/* Integers of 1, 2 or 4 bytes, which glTF stores little-endian. */
NT_INLINE uint32_t nt_load_le(const uint8_t *from, size_t width)
{
    uint32_t value = 0;
    for (size_t i = 0; i < width; i++)
        value |= (uint32_t)from[i] << 8 * i;
    return value;
}

NT_INLINE void nt_store_le(uint8_t *to, size_t width, uint32_t value)
{
    for (size_t i = 0; i < width; i++)
        to[i] = (uint8_t)(value >> 8 * i);
}

NT_INLINE uint32_t nt_unzigzag(uint32_t code)
{
    return (code >> 1) ^ (0u - (code & 1));
}

#endif
