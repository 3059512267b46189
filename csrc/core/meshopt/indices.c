/* Mode 1, where a byte of code builds each triangle from recent edges and vertices, and mode 2,
 * where each index is a delta from one of two earlier ones. */
#include "meshopt/meshopt.h"

enum { FIFO = 16, TABLE_BYTES = 16, PADDING_BYTES = 4, EXPLICIT = 15 };

/* Reading past the end gives zeros and sets `failed`, so that it is checked once. */
typedef struct stream {
    const uint8_t *at, *end;
    bool failed;
} stream;

typedef struct triangle_state {
    stream data;
    uint32_t next, last;
    uint32_t edges[FIFO][2], vertices[FIFO];
    size_t edge_count, vertex_count;
} triangle_state;

NT_INLINE unsigned read_byte(stream *in)
{
    NT_ASSERT(in->at <= in->end);
    in->failed |= in->at == in->end;
    return in->at == in->end ? 0 : *in->at++;
}

NT_INLINE uint32_t read_varint(stream *in)
{
    uint32_t value = 0;
    for (unsigned shift = 0; shift < 35; shift += 7) {
        uint32_t byte = read_byte(in);
        value |= (byte & 127) << shift;
        if (byte < 128)
            return value;
    }
    in->failed = true;
    return 0;
}

NT_INLINE uint32_t read_index(triangle_state *state)
{
    return state->last += nt_unzigzag(read_varint(&state->data));
}

NT_INLINE void push_edge(triangle_state *state, uint32_t a, uint32_t b)
{
    uint32_t *edge = state->edges[state->edge_count++ % FIFO];
    edge[0] = a, edge[1] = b;
}

NT_INLINE void push_vertex(triangle_state *state, uint32_t vertex)
{
    state->vertices[state->vertex_count++ % FIFO] = vertex;
}

/* The slot written `age` pushes ago, out of `count`. */
NT_INLINE size_t recent(triangle_state *state, size_t count, unsigned age)
{
    state->data.failed |= age >= count;
    return (count - 1 - age) % FIFO;
}

NT_INLINE uint32_t recent_vertex(triangle_state *state, unsigned age)
{
    return state->vertices[recent(state, state->vertex_count, age)];
}

/* Codes below 0xf0: a recent edge, and one more vertex. */
NT_INLINE void extend_edge(triangle_state *state, unsigned age, unsigned third, uint32_t corner[3])
{
    memcpy(corner, state->edges[recent(state, state->edge_count, age)], 2 * sizeof *corner);
    if (third > 0 && third < 13) {
        corner[2] = recent_vertex(state, third);
        return;
    }
    corner[2] = third == 0    ? state->next++
                : third == 13 ? --state->last
                : third == 14 ? ++state->last
                              : read_index(state);
    push_vertex(state, corner[2]);
}

/* Codes from 0xf0: three vertices, each the next new one, a recent one or an explicit one. */
NT_INLINE void start_afresh(triangle_state *state, unsigned code, const uint8_t *table,
                            uint32_t corner[3])
{
    unsigned pair = code < 14 ? table[code] : read_byte(&state->data);
    if (code >= 14 && pair == 0)
        state->next = 0;
    unsigned sources[3] = {code == EXPLICIT ? EXPLICIT : 0, pair >> 4, pair & 15};
    for (int i = 0; i < 3; i++)
        corner[i] = sources[i] == 0          ? state->next++
                    : sources[i] == EXPLICIT ? read_index(state)
                                             : recent_vertex(state, sources[i] - 1);
    for (int i = 0; i < 3; i++)
        if (sources[i] == 0 || sources[i] == EXPLICIT)
            push_vertex(state, corner[i]);
    push_edge(state, corner[1], corner[0]);
}

NT_INLINE void store_index(uint8_t *out, size_t place, size_t stride, uint32_t index)
{
    if (stride == 2)
        nt_store_le(out + 2 * place, 2, index);
    else
        nt_store_le(out + 4 * place, 4, index);
}

bool nt_meshopt_triangles(const uint8_t *in, size_t size, size_t count, size_t stride, uint8_t *out)
{
    NT_ASSERT(count % 3 == 0 && (stride == 2 || stride == 4));
    size_t triangles = count / 3;
    if (size < 1 + triangles + TABLE_BYTES || in[0] != 0xe1)
        return false;
    const uint8_t *codes = in + 1, *table = in + size - TABLE_BYTES;
    triangle_state state = {.data = {codes + triangles, table, false}};
    for (size_t t = 0; t < triangles; t++) {
        uint32_t corner[3];
        if (codes[t] < 0xf0)
            extend_edge(&state, codes[t] >> 4, codes[t] & 15, corner);
        else
            start_afresh(&state, codes[t] & 15, table, corner);
        push_edge(&state, corner[2], corner[1]);
        push_edge(&state, corner[0], corner[2]);
        for (size_t i = 0; i < 3; i++)
            store_index(out, 3 * t + i, stride, corner[i]);
    }
    return !state.data.failed && state.data.at == state.data.end;
}

bool nt_meshopt_indices(const uint8_t *in, size_t size, size_t count, size_t stride, uint8_t *out)
{
    NT_ASSERT(stride == 2 || stride == 4);
    if (size < 1 + count + PADDING_BYTES || in[0] != 0xd1)
        return false;
    stream data = {in + 1, in + size - PADDING_BYTES, false};
    uint32_t last[2] = {0, 0};
    for (size_t i = 0; i < count; i++) {
        uint32_t code = read_varint(&data);
        store_index(out, i, stride, last[code & 1] += nt_unzigzag(code >> 1));
    }
    return !data.failed && data.at == data.end;
}
