/* Prints each float32 in [-1, 1] whose nt_acos is not the float64 arc cosine rounded to float32,
 * and then how many were tried. */
#include <stdio.h>

#include "math/acos.h"

int main(void)
{
    unsigned long tried = 0;
    for (uint32_t bits = 0; bits <= nt_float_bits(1); bits++)
        for (float sign = -1; sign <= 1; sign += 2, tried++) {
            float x = sign * nt_bits_float(bits);
            if (nt_acos(x) != (float)acos(x))
                printf("%a\n", x);
        }
    printf("%lu\n", tried);
    return 0;
}
