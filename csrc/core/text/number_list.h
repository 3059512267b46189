/* Numbers with commas between them, as in the arrays of an ASCII FBX file. Blanks and line breaks
 * may stand around each, and ';' starts a comment. */
#ifndef NT_NUMBER_LIST_H
#define NT_NUMBER_LIST_H

#include "runtime/base.h"

/* Each fills out[count] from text[size] and gives NT_NOWHERE. If the text is anything but that many
 * numbers, it gives the offset of the fault, which is `size` if there are too few. */

/* What C libraries print for a value that is not finite, such as "nan" or "-1.#IND", becomes NaN.
 * With origin[3], the numbers are points, and that is subtracted before they are rounded. */
size_t nt_parse_float_list(const uint8_t *text, size_t size, const double *origin, float *out,
                           size_t count);

size_t nt_parse_integer_list(const uint8_t *text, size_t size, int32_t *out, size_t count);

#endif
