/* Texture coordinates and bump mapping. */
#include "binding.h"

#include "surface/height.h"

NT_FUNCTION(differentiate_heights)
{
    nt_height_job job;
    double right, up;
    nt_call call;
    if (!nt_unpack(arguments, "any size size size double double bool bool bool >f32", &job.texels,
                   &job.texel_bytes, &job.height, &job.width, &right, &up, &job.tiles[0],
                   &job.tiles[1], &job.normals, &job.out))
        return NULL;
    nt_enter(&call);
    job.gain[0] = (float)right, job.gain[1] = (float)up;
    nt_differentiate_heights(&job);
    return nt_leave(&call, NT_OK);
}

PyMethodDef nt_mapping_methods[] = {
    NT_METHOD(differentiate_heights),
    {NULL, NULL, 0, NULL},
};
