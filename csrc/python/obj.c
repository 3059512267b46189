#include "binding.h"

#include "text/obj.h"

NT_FUNCTION(obj_count)
{
    const uint8_t *text;
    nt_obj_chunk *chunks;
    size_t size, chunk_count;
    nt_call call;
    if (!nt_unpack(arguments, "u8 size >i64 size", &text, &size, &chunks, &chunk_count))
        return NULL;
    nt_enter(&call);
    nt_obj_count(text, size, chunks, chunk_count);
    return nt_leave(&call, NT_OK);
}

NT_FUNCTION(obj_parse)
{
    const uint8_t *text;
    nt_obj_chunk *chunks;
    size_t chunk_count, max_face_size;
    nt_obj_arrays out;
    nt_call call;
    if (!nt_unpack(arguments,
                   "u8 >i64 size >f32 >f32 >f32 >u32? >u32? >u32? >u32 >i64 size f64? >f32", &text,
                   &chunks, &chunk_count, &out.values[0], &out.values[1], &out.values[2],
                   &out.indices[0], &out.indices[1], &out.indices[2], &out.face_sizes, &out.labels,
                   &max_face_size, &out.origin, &out.colors))
        return NULL;
    out.max_face_size = (uint32_t)max_face_size;
    nt_enter(&call);
    nt_obj_parse(text, chunks, chunk_count, &out);
    return nt_leave(&call, NT_OK);
}

PyMethodDef nt_obj_methods[] = {
    NT_METHOD(obj_count),
    NT_METHOD(obj_parse),
    {NULL, NULL, 0, NULL},
};
