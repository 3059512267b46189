/* A libFuzzer target for the two passes over OBJ text. Here the text has no zero after it, as
 * Python's bytes do, and a short one is cut into several chunks. */
#undef NDEBUG
#include <assert.h>

#include "runtime/arena.h"
#include "text/obj.h"

enum { MAX_CHUNKS = 7, MAX_FACE_SIZE = 50 };

typedef struct reading {
    nt_obj_arrays arrays;
    size_t counts[NT_OBJ_ITEMS];
    int64_t fault, fault_offset;
} reading;

static reading read_text(const uint8_t *text, size_t size, size_t chunk_count, nt_arena *arena)
{
    static const double origin[3] = {5e5, -4.6e6, 0};
    reading found = {
        .arrays = {.max_face_size = MAX_FACE_SIZE, .origin = size % 5 ? NULL : origin}};
    nt_obj_chunk chunks[MAX_CHUNKS];
    nt_obj_count(text, size, chunks, chunk_count);
    for (size_t i = 0; i < chunk_count; i++)
        for (int item = 0; item < NT_OBJ_ITEMS; item++)
            found.counts[item] += (size_t)chunks[i].count[item];

    nt_obj_arrays *out = &found.arrays;
    for (int field = 0; field < 3; field++) {
        out->values[field] = nt_allocate(arena, found.counts[field], field == NT_OBJ_UV ? 8 : 12);
        if (field == NT_OBJ_POSITION || found.counts[field])
            out->indices[field] = nt_allocate(arena, found.counts[NT_OBJ_CORNER], sizeof(uint32_t));
    }
    out->colors = nt_allocate(arena, found.counts[NT_OBJ_POSITION], 16);
    out->face_sizes = nt_allocate(arena, found.counts[NT_OBJ_FACE], sizeof *out->face_sizes);
    out->labels = nt_allocate(arena, found.counts[NT_OBJ_LABEL], sizeof *out->labels);
    nt_obj_parse(text, chunks, chunk_count, out);
    for (size_t i = 0; i < chunk_count && !found.fault; i++)
        found.fault = chunks[i].fault, found.fault_offset = chunks[i].fault_offset;
    return found;
}

static void assert_same_field(const reading *a, const reading *b, int field)
{
    size_t rows = a->counts[field], bytes = rows * (field == NT_OBJ_UV ? 8 : 12);
    assert(memcmp(a->arrays.values[field], b->arrays.values[field], bytes) == 0);
    for (size_t corner = 0; a->arrays.indices[field] && corner < a->counts[NT_OBJ_CORNER];
         corner++) {
        uint32_t index = a->arrays.indices[field][corner];
        assert(index == b->arrays.indices[field][corner]);
        assert(index < rows || (index == NT_OBJ_ABSENT && field != NT_OBJ_POSITION));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *text, size_t size)
{
    nt_arena arena = {0};
    reading whole = read_text(text, size, 1, &arena);
    reading cut = read_text(text, size, 2 + size % (MAX_CHUNKS - 1), &arena);
    assert(memcmp(whole.counts, cut.counts, sizeof cut.counts) == 0);
    assert(whole.fault == cut.fault && (!whole.fault || whole.fault_offset == cut.fault_offset));
    for (int field = 0; field < 3 && !whole.fault; field++)
        assert_same_field(&whole, &cut, field);
    nt_release(&arena);
    return 0;
}
