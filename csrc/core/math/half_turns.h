/* Trigonometry in float64 from + - * / and sqrt alone, so that it gives the same bits everywhere.
 * Angles are in half turns (1 is 180 degrees), which makes the axes exact. Each function is a
 * Taylor series cut off below float64's own rounding. */
#ifndef NT_HALF_TURNS_H
#define NT_HALF_TURNS_H

#include "math/vec3.h"

/* atan2(y, x) / pi. Both zeros count as positive, and (0, 0) gives 0. */
NT_INLINE double nt_atan2pi(double y, double x)
{
    bool steep = fabs(y) > fabs(x);
    double rise = steep ? fabs(x) : fabs(y), run = steep ? fabs(y) : fabs(x);
    double t = rise / (run == 0 ? 1 : run);

    /* Halving the angle twice brings t under 0.2. */
    t = t / (1 + sqrt(1 + t * t));
    t = t / (1 + sqrt(1 + t * t));
    double s = t * t;
    double sum = 1.0 / 15 - s * (1.0 / 17 - s * (1.0 / 19 - s * (1.0 / 21)));
    sum = 1.0 / 7 - s * (1.0 / 9 - s * (1.0 / 11 - s * (1.0 / 13 - s * sum)));
    sum = 1 - s * (1.0 / 3 - s * (1.0 / 5 - s * sum));

    double angle = rise == run && run != 0 ? 0.25 : t * sum * (4 / NT_PI);
    angle = steep ? 0.5 - angle : angle;
    angle = x < 0 ? 1 - angle : angle;
    return y < 0 ? -angle : angle;
}

/* sin(pi * angle), for an angle from -1 to 1. */
NT_INLINE double nt_sinpi(double angle)
{
    double x = NT_PI * nt_dmin(fabs(angle), 1 - fabs(angle)), s = x * x;
    double sum = 1 - s * (1.0 / 272) * (1 - s * (1.0 / 342) * (1 - s * (1.0 / 420)));
    sum = 1 - s * (1.0 / 110) * (1 - s * (1.0 / 156) * (1 - s * (1.0 / 210) * sum));
    sum = 1 - s * (1.0 / 20) * (1 - s * (1.0 / 42) * (1 - s * (1.0 / 72) * sum));
    double sine = x * (1 - s * (1.0 / 6) * sum);
    return angle < 0 ? -sine : sine;
}

/* cos(pi * angle), for an angle from -1 to 1. */
NT_INLINE double nt_cospi(double angle)
{
    return nt_sinpi(0.5 - fabs(angle));
}

#endif
