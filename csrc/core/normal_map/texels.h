/* Stored texels to unit normals and back. */
#ifndef NT_TEXELS_H
#define NT_TEXELS_H

#include "math/block.h"
#include "runtime/isa.h"

typedef enum nt_texel_type {
    NT_TEXEL_U8,
    NT_TEXEL_I8,
    NT_TEXEL_U16,
    NT_TEXEL_I16,
    NT_TEXEL_F16,
    NT_TEXEL_F32,
    NT_TEXEL_F64,
} nt_texel_type;

/* DXT5nm is (1, y, 1, x). */
typedef enum nt_texel_layout { NT_LAYOUT_XY, NT_LAYOUT_XYZ, NT_LAYOUT_DXT5NM } nt_texel_layout;

typedef struct nt_texel_format {
    nt_texel_type type;
    nt_texel_layout layout;
    bool is_signed, green_down;
} nt_texel_format;

typedef struct nt_encode_options {
    bool dither;
    bool limit_tilt;
    float tilt_cosine, tilt_sine;
} nt_encode_options;

/* Writes normals[3 * count]. A row of `texels` has the format's type, and may go on past the
 * channels that the layout uses. */
void nt_decode_texels(nt_rows texels, nt_texel_format format, float *normals, size_t count);

/* Returns the first normal that the format cannot hold, or NT_NOWHERE: one with z < 0 where z is
 * not stored, or one that is not finite where the type is an integer. The normals are 3 wide, and
 * `texels` is [count * nt_layout_width * nt_texel_type_size]. */
size_t nt_encode_texels(nt_rows normals, nt_texel_format format, nt_encode_options options,
                        void *texels, size_t count);

typedef struct nt_decode_texels_job {
    nt_rows texels;
    nt_texel_format format;
    float *normals;
} nt_decode_texels_job;

typedef struct nt_encode_texels_job {
    nt_rows normals;
    nt_texel_format format;
    nt_encode_options options;
    char *texels;
    size_t first_refused;
} nt_encode_texels_job;

NT_DECLARE_KERNEL(nt_decode_texels);
NT_DECLARE_KERNEL(nt_encode_texels);

NT_INLINE size_t nt_texel_type_size(nt_texel_type type)
{
    return (size_t[]){1, 1, 2, 2, 2, 4, 8}[type];
}

NT_INLINE size_t nt_layout_width(nt_texel_layout layout)
{
    return (size_t[]){2, 3, 4}[layout];
}

/* A component c is stored as `centre + radius * c`. */
NT_INLINE float nt_texel_radius(nt_texel_format format)
{
    float largest = (float[]){UINT8_MAX, INT8_MAX, UINT16_MAX, INT16_MAX, 1, 1, 1}[format.type];
    return format.is_signed ? largest : largest / 2;
}

NT_INLINE float nt_texel_centre(nt_texel_format format)
{
    return format.is_signed ? 0 : nt_texel_radius(format);
}

#endif
