/* Included by vec3.h once for each precision. The order of operations is part of every result. */

typedef struct VEC {
    REAL x, y, z;
} VEC;

/* These three let a NaN in `a` through. */
NT_INLINE REAL NAME(min)(REAL a, REAL b)
{
    return b < a ? b : a;
}

NT_INLINE REAL NAME(max)(REAL a, REAL b)
{
    return b > a ? b : a;
}

NT_INLINE REAL NAME(clamp)(REAL a, REAL low, REAL high)
{
    return NAME(min)(NAME(max)(a, low), high);
}

NT_INLINE VEC NAME(load)(const REAL *xyz)
{
    return (VEC){xyz[0], xyz[1], xyz[2]};
}

NT_INLINE void NAME(store)(REAL *xyz, VEC a)
{
    xyz[0] = a.x, xyz[1] = a.y, xyz[2] = a.z;
}

NT_INLINE VEC NAME(add)(VEC a, VEC b)
{
    return (VEC){a.x + b.x, a.y + b.y, a.z + b.z};
}

NT_INLINE VEC NAME(sub)(VEC a, VEC b)
{
    return (VEC){a.x - b.x, a.y - b.y, a.z - b.z};
}

NT_INLINE VEC NAME(scale)(REAL factor, VEC a)
{
    return (VEC){factor * a.x, factor * a.y, factor * a.z};
}

NT_INLINE REAL NAME(dot)(VEC a, VEC b)
{
    return (a.x * b.x + a.y * b.y) + a.z * b.z;
}

NT_INLINE VEC NAME(cross)(VEC a, VEC b)
{
    return (VEC){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

NT_INLINE REAL NAME(length)(VEC a)
{
    return SQRT(NAME(dot)(a, a));
}

/* `a` without its part along the unit vector `n`. */
NT_INLINE VEC NAME(reject)(VEC a, VEC n)
{
    return NAME(sub)(a, NAME(scale)(NAME(dot)(n, a), n));
}

NT_INLINE bool NAME(equal)(VEC a, VEC b)
{
    return (a.x == b.x) & (a.y == b.y) & (a.z == b.z);
}

NT_INLINE VEC NAME(select)(bool first, VEC a, VEC b)
{
    return (VEC){first ? a.x : b.x, first ? a.y : b.y, first ? a.z : b.z};
}

#undef REAL
#undef VEC
#undef NAME
#undef SQRT
