/* Rule 5 in full, for a fan in which each corner may sum a different set of triangles. */
#ifndef NT_MIKKTSPACE_PARTED_FAN_H
#define NT_MIKKTSPACE_PARTED_FAN_H

#include "mesh/mikktspace/state.h"

typedef struct nt_fan_member {
    nt_vec3 s, t, terms[ALL_CHANNELS];
    uint32_t corner, face;
    bool loose;
} nt_fan_member;

/* The caller sets each member's corner, in increasing order; the kernel's range is all of them. */
typedef struct nt_parted_fan {
    const nt_mikk *mikk;
    nt_fan_member *members; /* [range.end] */
    float sign;
    bool parted; /* out: whether any pair really was kept apart */
} nt_parted_fan;

NT_DECLARE_KERNEL(nt_average_parted_fan);

#endif
