#include "normal_map/unit_codes.h"

#include "math/half_turns.h"

enum { GRAIN = 1 << 13 };

static nt_code_job plan(nt_code_format format, nt_rows in, void *out)
{
    double tilt = format.max_tilt / 180;
    return (nt_code_job){
        .format = format,
        .components = format.kind == NT_CODE_XYZ ? 3 : 2,
        .top = (1 << (format.bits - format.is_signed)) - 1,
        .lowest_z = nt_cospi(tilt),
        .radius =
            format.kind == NT_CODE_STEREOGRAPHIC ? nt_sinpi(tilt / 2) / nt_cospi(tilt / 2) : 1,
        .in = in,
        .out = out,
        .first_bad = NT_NOWHERE,
    };
}

size_t nt_encode_units(nt_rows directions, size_t count, nt_code_format format, void *codes)
{
    nt_code_job job = plan(format, directions, codes);
    nt_parallel_for(NT_DISPATCH(nt_encode_unit_rows), &job, count, GRAIN);
    return job.first_bad;
}

size_t nt_decode_units(const void *codes, size_t count, nt_code_format format, float *directions)
{
    nt_code_job job = plan(format, (nt_rows){codes, 0}, directions);
    job.in.step = job.components * (format.bits > 8 ? 2 : 1);
    nt_parallel_for(NT_DISPATCH(nt_decode_unit_rows), &job, count, GRAIN);
    return job.first_bad;
}
