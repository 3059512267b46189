/* Decimal text to float, whatever the locale. */
#ifndef NT_DECIMAL_H
#define NT_DECIMAL_H

#include "runtime/base.h"

/* Reads [+-]digits[.digits][e[+-]digits] from [at, end) and gives the place after it, or NULL if
 * there is no number. The value is the nearest float, ties to even, or infinite if out of range.
 * Digits past the 19th significant one only break a tie. */
const uint8_t *nt_parse_float(const uint8_t *at, const uint8_t *end, float *value);

/* The same, but the value is the number less `origin`, subtracted in double precision. */
const uint8_t *nt_parse_offset(const uint8_t *at, const uint8_t *end, double origin, float *value);

NT_INLINE bool nt_is_digit(uint8_t c)
{
    return (uint8_t)(c - '0') < 10;
}

#endif
