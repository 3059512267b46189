/* Mode 0. Elements come in blocks. A block holds one plane of deltas for each byte of the element,
 * and a plane is cut into groups of 16 deltas that share a bit width. */
#include "meshopt/meshopt.h"

enum { GROUP = 16, MAX_BLOCK = 256, MAX_BLOCK_BYTES = 8192, CHANNEL = 4 };

/* How a plane is stored. Version 1 chooses among the first four; version 0 has only the last. */
enum { NARROW_GROUPS, WIDE_GROUPS, ALL_ZERO, LITERAL, VERSION_0_GROUPS };

enum { BYTE_DELTAS, SHORT_DELTAS, XOR_DELTAS };

static const uint8_t group_bits[][4] = {
    [NARROW_GROUPS] = {0, 1, 2, 4},
    [WIDE_GROUPS] = {1, 2, 4, 8},
    [VERSION_0_GROUPS] = {0, 2, 4, 8},
};

typedef struct stream {
    const uint8_t *at, *end;
} stream;

typedef uint8_t plane[MAX_BLOCK];

/* The next `size` bytes, or NULL if there are fewer. */
NT_INLINE const uint8_t *take(stream *in, size_t size)
{
    NT_ASSERT(in->at <= in->end);
    if ((size_t)(in->end - in->at) < size)
        return NULL;
    in->at += size;
    return in->at - size;
}

NT_INLINE bool copy_bytes(stream *in, size_t count, uint8_t *deltas)
{
    const uint8_t *bytes = take(in, count);
    if (bytes != NULL)
        memcpy(deltas, bytes, count);
    return bytes != NULL;
}

/* A delta with all its bits set stands for a whole byte after the group. Looking at that byte
 * whether or not it is needed avoids a branch, and is safe because the tail follows `end`. */
NT_INLINE bool unpack_group(stream *in, unsigned bits, uint8_t *deltas)
{
    const uint8_t *packed = take(in, GROUP * bits / 8);
    if (packed == NULL)
        return false;
    unsigned sentinel = (1u << bits) - 1;
    size_t escaped = 0;
    for (unsigned i = 0; i < GROUP; i++) {
        unsigned shift = bits == 1 ? i % 8 : 8 - bits - i * bits % 8;
        unsigned delta = (packed[i * bits / 8] >> shift) & sentinel;
        uint8_t whole = in->at[escaped];
        deltas[i] = delta == sentinel ? whole : (uint8_t)delta;
        escaped += delta == sentinel;
    }
    return take(in, escaped) != NULL;
}

static bool read_group(stream *in, unsigned bits, uint8_t *deltas)
{
    switch (bits) {
    case 0:
        memset(deltas, 0, GROUP);
        return true;
    case 1:
        return unpack_group(in, 1, deltas);
    case 2:
        return unpack_group(in, 2, deltas);
    case 4:
        return unpack_group(in, 4, deltas);
    default:
        return copy_bytes(in, GROUP, deltas);
    }
}

NT_INLINE unsigned two_bits(const uint8_t *header, size_t index)
{
    return (header[index / 4] >> index % 4 * 2) & 3;
}

static bool read_plane(stream *in, unsigned storage, size_t count, plane deltas)
{
    NT_ASSERT(count <= MAX_BLOCK);
    if (storage == LITERAL)
        return copy_bytes(in, count, deltas);
    if (storage == ALL_ZERO) {
        memset(deltas, 0, count);
        return true;
    }
    size_t groups = (count + GROUP - 1) / GROUP;
    const uint8_t *header = take(in, (groups + 3) / 4);
    for (size_t g = 0; header != NULL && g < groups; g++)
        if (!read_group(in, group_bits[storage][two_bits(header, g)], deltas + g * GROUP))
            return false;
    return header != NULL;
}

NT_INLINE uint32_t delta_at(plane *planes, size_t width, size_t element)
{
    uint32_t delta = 0;
    for (size_t byte = 0; byte < width; byte++)
        delta |= (uint32_t)planes[byte][element] << 8 * byte;
    return delta;
}

NT_INLINE void add_deltas(plane *planes, size_t width, const uint8_t *previous, size_t count,
                          size_t stride, uint8_t *out)
{
    for (size_t byte = 0; byte < CHANNEL; byte += width) {
        uint32_t value = nt_load_le(previous + byte, width);
        for (size_t i = 0; i < count; i++) {
            value += nt_unzigzag(delta_at(planes + byte, width, i));
            nt_store_le(out + i * stride + byte, width, value);
        }
    }
}

/* Four bytes of each element, from their planes and from the element before the block. */
static bool apply_channel(plane *planes, unsigned mode, const uint8_t *previous, size_t count,
                          size_t stride, uint8_t *out)
{
    if (mode == BYTE_DELTAS) {
        add_deltas(planes, 1, previous, count, stride, out);
    } else if (mode == SHORT_DELTAS) {
        add_deltas(planes, 2, previous, count, stride, out);
    } else if (mode % 16 == XOR_DELTAS) {
        uint32_t value = nt_load_le(previous, CHANNEL), turn = mode / 16;
        for (size_t i = 0; i < count; i++) {
            uint32_t delta = delta_at(planes, CHANNEL, i);
            value ^= delta >> turn | delta << (32 - turn) % 32;
            nt_store_le(out + i * stride, CHANNEL, value);
        }
    } else {
        return false;
    }
    return true;
}

/* `modes` has a byte for each channel, and is NULL in version 0. */
static bool read_block(stream *in, const uint8_t *modes, const uint8_t *previous, size_t count,
                       size_t stride, uint8_t *out)
{
    const uint8_t *control = take(in, modes ? stride / CHANNEL : 0);
    for (size_t first = 0; control != NULL && first < stride; first += CHANNEL) {
        plane planes[CHANNEL];
        for (size_t byte = 0; byte < CHANNEL; byte++) {
            unsigned storage = modes ? two_bits(control, first + byte) : VERSION_0_GROUPS;
            if (!read_plane(in, storage, count, planes[byte]))
                return false;
        }
        unsigned mode = modes ? modes[first / CHANNEL] : BYTE_DELTAS;
        if (!apply_channel(planes, mode, previous + first, count, stride, out + first))
            return false;
    }
    return control != NULL;
}

bool nt_meshopt_attributes(const uint8_t *in, size_t size, size_t count, size_t stride,
                           uint8_t *out)
{
    NT_ASSERT(stride > 0 && stride <= 256 && stride % CHANNEL == 0);
    if (size == 0 || (in[0] != 0xa0 && in[0] != 0xa1))
        return false;
    bool has_modes = in[0] == 0xa1;
    size_t tail = stride + (has_modes ? stride / CHANNEL : 0);
    size_t padded_tail = nt_max_size(tail, has_modes ? 24 : 32);
    if (size < 1 + padded_tail)
        return false;

    stream blocks = {in + 1, in + size - padded_tail};
    NT_ASSERT(padded_tail >= GROUP); /* unpack_group looks that far past the blocks */
    const uint8_t *baseline = in + size - tail, *modes = has_modes ? baseline + stride : NULL;
    size_t block = nt_min_size(MAX_BLOCK_BYTES / stride / GROUP * GROUP, MAX_BLOCK);
    for (size_t first = 0; first < count; first += block) {
        uint8_t *rows = out + first * stride;
        const uint8_t *previous = first ? rows - stride : baseline;
        if (!read_block(&blocks, modes, previous, nt_min_size(block, count - first), stride, rows))
            return false;
    }
    return blocks.at == blocks.end;
}
