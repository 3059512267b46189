/* The filters. All but the exponential one work on four components of `width` bytes each. */
#include "meshopt/meshopt.h"

#include "math/vec3.h"

NT_INLINE int32_t sign_extended(uint32_t value, size_t bits)
{
    int32_t sign = 1 << (bits - 1);
    return ((int32_t)(value & (2u * sign - 1)) ^ sign) - sign;
}

NT_INLINE int32_t load_signed(const uint8_t *element, size_t width, size_t component)
{
    return sign_extended(nt_load_le(element + component * width, width), 8 * width);
}

/* Halves round away from zero. The clamp, which NaN fails too, only keeps the cast defined. */
NT_INLINE void store_rounded(uint8_t *element, size_t width, size_t component, float value)
{
    value = fabsf(value) < 0x1p24f ? value : 0;
    int32_t whole = (int32_t)(value + copysignf(0.5f, value));
    nt_store_le(element + component * width, width, (uint32_t)whole);
}

NT_INLINE void octahedral(uint8_t *element, size_t width)
{
    float x = (float)load_signed(element, width, 0), y = (float)load_signed(element, width, 1);
    float z = (float)load_signed(element, width, 2) - fabsf(x) - fabsf(y);
    float fold = z < 0 ? z : 0;
    nt_vec3 v = {x - copysignf(fold, x), y - copysignf(fold, y), z};
    float length = nt_length(v);
    v = nt_scale(length > 0 ? (width == 1 ? 127.0f : 32767.0f) / length : 0, v);
    store_rounded(element, width, 0, v.x);
    store_rounded(element, width, 1, v.y);
    store_rounded(element, width, 2, v.z);
}

/* The last component says what 1 is and, in its low two bits, where the largest one belongs. */
NT_INLINE void quaternion(uint8_t *element)
{
    int32_t last = load_signed(element, 2, 3);
    float scale = sqrtf(0.5f) / (float)(last | 3), q[4], rest = 1;
    for (size_t i = 1; i < 4; i++) {
        q[i] = (float)load_signed(element, 2, i - 1) * scale;
        rest -= q[i] * q[i];
    }
    q[0] = sqrtf(rest > 0 ? rest : 0);
    for (size_t i = 0; i < 4; i++)
        store_rounded(element, 2, ((size_t)last + i) % 4, q[i] * 32767);
}

NT_INLINE void exponential(uint8_t *word)
{
    uint32_t code = nt_load_le(word, 4);
    float value = ldexpf((float)sign_extended(code, 24), sign_extended(code >> 24, 8));
    nt_store_le(word, 4, nt_float_bits(value));
}

/* YCoCg. The top set bit of alpha says how many bits the components have. */
NT_INLINE void color(uint8_t *element, size_t width)
{
    int32_t y = (int32_t)nt_load_le(element, width), top = 1;
    int32_t co = load_signed(element, width, 1), cg = load_signed(element, width, 2);
    int32_t alpha = (int32_t)nt_load_le(element + 3 * width, width);
    while (top < alpha)
        top = 2 * top + 1;
    alpha &= top >> 1;
    int32_t rgba[4] = {y + co - cg, y + cg, y - co - cg, 2 * alpha + alpha % 2};
    float scale = (width == 1 ? 255.0f : 65535.0f) / (float)top;
    for (size_t i = 0; i < 4; i++)
        store_rounded(element, width, i, (float)rgba[i] * scale);
}

void nt_meshopt_unfilter(nt_meshopt_filter filter, size_t count, size_t stride, uint8_t *data)
{
    if (filter == NT_MESHOPT_NO_FILTER)
        return;
    NT_ASSERT(filter == NT_MESHOPT_EXPONENTIAL
                  ? stride % 4 == 0
                  : stride == 8 || (stride == 4 && filter != NT_MESHOPT_QUATERNION));
    size_t step = filter == NT_MESHOPT_EXPONENTIAL ? 4 : stride;
    for (uint8_t *at = data, *end = data + count * stride; at < end; at += step) {
        if (filter == NT_MESHOPT_EXPONENTIAL)
            exponential(at);
        else if (filter == NT_MESHOPT_QUATERNION)
            quaternion(at);
        else if (filter == NT_MESHOPT_OCTAHEDRAL)
            stride == 4 ? octahedral(at, 1) : octahedral(at, 2);
        else
            stride == 4 ? color(at, 1) : color(at, 2);
    }
}
