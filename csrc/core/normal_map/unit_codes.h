/* Unit vectors as two or three small integers. The mappings and the "precise" rounding follow
 * Cigolle et al., "A Survey of Efficient Representations for Independent Unit Vectors" (2014).
 * People store these codes, so docs/encodings.md is a contract: no result here may change. */
#ifndef NT_UNIT_CODES_H
#define NT_UNIT_CODES_H

#include "math/block.h"
#include "runtime/isa.h"

typedef enum nt_code_kind {
    NT_CODE_XYZ,
    NT_CODE_XY,
    NT_CODE_OCTAHEDRAL,
    NT_CODE_HEMI_OCTAHEDRAL,
    NT_CODE_SPHERICAL,
    NT_CODE_STEREOGRAPHIC,
} nt_code_kind;

/* `codes` has `count` rows, of three components for NT_CODE_XYZ and else two. A component takes one
 * byte up to 8 bits, and two above. Directions are 3 wide, or [3 * count]. */
typedef struct nt_code_format {
    nt_code_kind kind;
    int bits;
    bool is_signed, precise;
    double max_tilt; /* the domain: degrees from +Z */
} nt_code_format;

/* Returns the first direction that is zero, not finite or outside the domain, or NT_NOWHERE. */
size_t nt_encode_units(nt_rows directions, size_t count, nt_code_format format, void *codes);

/* Returns the first row of codes that stands for no direction, or NT_NOWHERE. */
size_t nt_decode_units(const void *codes, size_t count, nt_code_format format, float *directions);

typedef struct nt_code_job {
    nt_code_format format;
    int components;
    double top;      /* the largest code */
    double lowest_z; /* cos(max_tilt) */
    double radius;   /* tan(max_tilt / 2), the rim of the stereographic disc */
    nt_rows in;
    void *out;
    size_t first_bad;
} nt_code_job;

NT_DECLARE_KERNEL(nt_encode_unit_rows);
NT_DECLARE_KERNEL(nt_decode_unit_rows);

#endif
