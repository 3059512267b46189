/* A normal, a tangent and the bitangent's sign, packed into one or two 32-bit words.
 * People store these codes, so docs/frame-encodings.md is a contract: no result here may change. */
#ifndef NT_FRAME_CODES_H
#define NT_FRAME_CODES_H

#include "math/block.h"

typedef enum nt_frame_kind {
    NT_FRAME_QUATERNION,
    NT_FRAME_OCTAHEDRAL_ANGLE,
    NT_FRAME_OCTAHEDRAL_PAIR,
    NT_FRAME_10_10_10_2,
} nt_frame_kind;

/* `bits` is for each component: 4 to 16, or 10 for NT_FRAME_10_10_10_2. A row of `codes` is one
 * word if the fields fit in it, and else two. */
typedef struct nt_frame_format {
    nt_frame_kind kind;
    int bits;
} nt_frame_format;

/* Normals are 3 wide and tangents 4. Returns the first frame with a vector or a sign that is zero
 * or not finite, or with parallel vectors where a rotation is stored; or NT_NOWHERE. */
size_t nt_encode_frames(nt_rows normals, nt_rows tangents, size_t count, nt_frame_format format,
                        uint32_t *codes);

/* Fills normals[3 * count] and tangents[4 * count]. Returns the first code that stands for no
 * frame or has a bit set past its last field, or NT_NOWHERE. */
size_t nt_decode_frames(const uint32_t *codes, size_t count, nt_frame_format format, float *normals,
                        float *tangents);

#endif
