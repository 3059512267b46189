/* After Clinger, "How to Read Floating Point Numbers Accurately" (1990): estimate in a wider type,
 * and use long integers only when the estimate is too close to halfway between two floats. */
#include "text/decimal.h"

#include <math.h>

/* digits * 10^exponent, and a little more if `cut`. */
typedef struct decimal {
    uint64_t digits;
    int64_t exponent;
    bool cut;
} decimal;

/* With up to 19 digits, any exponent beyond these gives zero or infinity. */
enum { LEAST_EXPONENT = -65, GREATEST_EXPONENT = 39 };

/* Either side of the comparison in `settle` is below 2^64 * 10^65 * 2^175 < 2^512. */
enum { LIMBS = 16 };

typedef struct long_integer {
    uint32_t limbs[LIMBS]; /* least significant first */
} long_integer;

/* value * 2^twos * 10^tens; a negative power counts as none. */
static long_integer scaled(uint64_t value, int64_t twos, int64_t tens)
{
    long_integer n = {{(uint32_t)value, (uint32_t)(value >> 32)}};
    for (; twos > 0 || tens > 0; twos--, tens--) {
        uint64_t factor = (twos > 0 ? 2 : 1) * (tens > 0 ? 10 : 1), carry = 0;
        for (int i = 0; i < LIMBS; i++, carry >>= 32) {
            carry += n.limbs[i] * factor;
            n.limbs[i] = (uint32_t)carry;
        }
    }
    return n;
}

/* The nearer of two neighbouring floats, by an exact comparison with the point between them. */
static float settle(decimal number, float below, float above)
{
    double halfway = ((double)below + (isinf(above) ? 0x1p128 : above)) / 2;
    int twos;
    uint64_t halfway_digits = (uint64_t)(frexp(halfway, &twos) * 0x1p25);
    twos -= 25;

    long_integer left = scaled(number.digits, -twos, number.exponent);
    long_integer right = scaled(halfway_digits, twos, -number.exponent);
    for (int i = LIMBS; i-- > 0;)
        if (left.limbs[i] != right.limbs[i])
            return left.limbs[i] < right.limbs[i] ? below : above;
    return number.cut || (nt_float_bits(below) & 1) ? above : below;
}

/* At most four roundings, so within 2^-51 of the number. */
NT_INLINE double estimate(decimal number)
{
    static const double exact_powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                          1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                          1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    double value = (double)number.digits;
    int64_t exponent = number.exponent;
    for (; exponent > 22; exponent -= 22)
        value *= 1e22;
    for (; exponent < -22; exponent += 22)
        value /= 1e22;
    return exponent < 0 ? value / exact_powers[-exponent] : value * exact_powers[exponent];
}

NT_INLINE float nearest_float(decimal number)
{
    if (number.digits == 0 || number.exponent < LEAST_EXPONENT)
        return 0;
    if (number.exponent > GREATEST_EXPONENT)
        return INFINITY;
    double value = estimate(number);
    float below = (float)(value * (1 - 0x1p-49)), above = (float)(value * (1 + 0x1p-49));
    return below == above ? below : settle(number, below, above);
}

NT_INLINE const uint8_t *read_digits(const uint8_t *at, const uint8_t *end, decimal *number)
{
    for (; at < end && nt_is_digit(*at); at++) {
        if (number->digits < UINT64_C(1000000000000000000)) {
            number->digits = number->digits * 10 + (uint64_t)(*at - '0');
        } else {
            number->exponent++;
            number->cut |= *at != '0';
        }
    }
    return at;
}

NT_INLINE const uint8_t *read_sign(const uint8_t *at, const uint8_t *end, bool *negative)
{
    *negative = at < end && *at == '-';
    return at + (at < end && (*at == '-' || *at == '+'));
}

NT_INLINE const uint8_t *read_exponent(const uint8_t *at, const uint8_t *end, decimal *number)
{
    bool negative;
    int64_t exponent = 0;
    const uint8_t *first = read_sign(at, end, &negative);
    for (at = first; at < end && nt_is_digit(*at); at++)
        if (exponent < INT64_MAX / 100)
            exponent = exponent * 10 + (*at - '0');
    number->exponent += negative ? -exponent : exponent;
    return at > first ? at : NULL;
}

NT_INLINE const uint8_t *read_decimal(const uint8_t *at, const uint8_t *end, decimal *number,
                                      bool *negative)
{
    const uint8_t *whole = read_sign(at, end, negative);
    at = read_digits(whole, end, number);
    bool has_digits = at > whole;
    if (at < end && *at == '.') {
        const uint8_t *fraction = at + 1;
        at = read_digits(fraction, end, number);
        number->exponent -= at - fraction;
        has_digits |= at > fraction;
    }
    if (!has_digits)
        return NULL;
    return at < end && (*at == 'e' || *at == 'E') ? read_exponent(at + 1, end, number) : at;
}

const uint8_t *nt_parse_float(const uint8_t *at, const uint8_t *end, float *value)
{
    decimal number = {0};
    bool negative;
    at = read_decimal(at, end, &number, &negative);
    *value = nt_bits_float(nt_float_bits(nearest_float(number)) | (uint32_t)negative << 31);
    return at;
}

const uint8_t *nt_parse_offset(const uint8_t *at, const uint8_t *end, double origin, float *value)
{
    decimal number = {0};
    bool negative;
    at = read_decimal(at, end, &number, &negative);
    bool in_range = number.exponent >= LEAST_EXPONENT && number.exponent <= GREATEST_EXPONENT;
    double size = in_range ? estimate(number) : nearest_float(number);
    *value = (float)((negative ? -size : size) - origin);
    return at;
}
