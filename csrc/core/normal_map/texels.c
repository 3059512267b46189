#include "normal_map/texels.h"

enum { GRAIN = 1 << 15 };

void nt_decode_texels(nt_rows texels, nt_texel_format format, float *normals, size_t count)
{
    nt_decode_texels_job job = {texels, format, normals};
    nt_parallel_for(NT_DISPATCH(nt_decode_texels), &job, count, GRAIN);
}

size_t nt_encode_texels(nt_rows normals, nt_texel_format format, nt_encode_options options,
                        void *texels, size_t count)
{
    nt_encode_texels_job job = {normals, format, options, texels, NT_NOWHERE};
    nt_parallel_for(NT_DISPATCH(nt_encode_texels), &job, count, GRAIN);
    return job.first_refused;
}
