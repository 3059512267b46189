/* What the sampler and the resampler both know about a texture. */
#ifndef NT_TEXTURE_H
#define NT_TEXTURE_H

#include "runtime/base.h"

typedef enum nt_storage { NT_STORED_F32, NT_STORED_U8, NT_STORED_U16 } nt_storage;

typedef enum nt_wrap {
    NT_WRAP_REPEAT,
    NT_WRAP_MIRROR,
    NT_WRAP_EDGE,
    NT_WRAP_BORDER,
    NT_WRAP_GL_CLAMP,
} nt_wrap;

/* The index of any texel that the border colour stands in for. */
enum { NT_ON_BORDER = -1 };

/* Packed, with channels fastest. The axes that a texture lacks have size 1. */
typedef struct nt_texture {
    const void *texels; /* depth * height * width * channels values */
    nt_storage storage;
    int size[3]; /* width, height, depth */
    size_t channels;
} nt_texture;

typedef struct nt_wrapping {
    nt_wrap mode[3];
    const float *border; /* one value for each channel of the result */
} nt_wrapping;

/* Stored values are taken as they are: 255 reads as 255.0. */
NT_INLINE float nt_stored_value(const void *texels, nt_storage storage, size_t at)
{
    return storage == NT_STORED_F32  ? ((const float *)texels)[at]
           : storage == NT_STORED_U8 ? (float)((const uint8_t *)texels)[at]
                                     : (float)((const uint16_t *)texels)[at];
}

NT_INLINE const void *nt_stored_at(const void *texels, nt_storage storage, size_t at)
{
    size_t bytes = storage == NT_STORED_F32 ? 4 : storage == NT_STORED_U8 ? 1 : 2;
    return (const char *)texels + at * bytes;
}

#endif
