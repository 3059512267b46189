/* A block passes through directions, coordinates and codes, all of them three lanes of float64. */
#include "normal_map/directions.h"
#include "normal_map/unit_codes.h"
#include "normal_map/unit_mappings.h"
#include "runtime/atomic.h"

typedef nt_directions triples;

/* Replaces each vector `v` of a block by `expression`. */
#define TRANSFORM(block, expression)                                                               \
    for (size_t lane = 0; lane < NT_BLOCK; lane++) {                                               \
        nt_dvec3 v = nt_get_direction(block, lane);                                                \
        nt_set_direction(block, lane, expression);                                                 \
    }

static void to_coordinates(const nt_code_job *job, triples *restrict block)
{
    double radius = job->radius;
    switch (job->format.kind) {
    case NT_CODE_XYZ:
    case NT_CODE_XY:
        break;
    case NT_CODE_OCTAHEDRAL:
        TRANSFORM(block, nt_to_octahedral(v))
        break;
    case NT_CODE_HEMI_OCTAHEDRAL:
        TRANSFORM(block, nt_to_hemi_octahedral(v))
        break;
    case NT_CODE_SPHERICAL:
        TRANSFORM(block, nt_to_spherical(v))
        break;
    case NT_CODE_STEREOGRAPHIC:
        TRANSFORM(block, nt_to_stereographic(v, radius))
        break;
    }
}

static void from_coordinates(const nt_code_job *job, triples *restrict block)
{
    double radius = job->radius;
    switch (job->format.kind) {
    case NT_CODE_XYZ:
        break;
    case NT_CODE_XY:
        TRANSFORM(block, nt_from_xy(v))
        break;
    case NT_CODE_OCTAHEDRAL:
        TRANSFORM(block, nt_from_octahedral(v))
        break;
    case NT_CODE_HEMI_OCTAHEDRAL:
        TRANSFORM(block, nt_from_hemi_octahedral(v))
        break;
    case NT_CODE_SPHERICAL:
        TRANSFORM(block, nt_from_spherical(v))
        break;
    case NT_CODE_STEREOGRAPHIC:
        TRANSFORM(block, nt_from_stereographic(v, radius))
        break;
    }
}

/* Codes to unit vectors, in place. The zero vector becomes NaN. */
static void decode_block(const nt_code_job *job, triples *restrict block)
{
    double top = job->top, gain = job->format.is_signed ? 1 : 2;
    double offset = job->format.is_signed ? 0 : top;
    for (int k = 0; k < job->components; k++)
        for (size_t lane = 0; lane < NT_BLOCK; lane++)
            block->at[k][lane] = nt_dmax((gain * block->at[k][lane] - offset) / top, -1);
    from_coordinates(job, block);
    TRANSFORM(block, nt_dscale(1 / nt_dlength(v), v))
}

/* Each coordinate's nearest code, halves going away from zero, and the code on its other side. */
static void bracket(const nt_code_job *job, const triples *restrict coordinates,
                    triples *restrict nearest, triples *restrict other)
{
    double offset = job->format.is_signed ? 0 : 1;
    double gain = job->format.is_signed ? job->top : job->top / 2;
    for (int k = 0; k < 3; k++)
        for (size_t lane = 0; lane < NT_BLOCK; lane++) {
            /* In this order the bounds also replace the NaN of a row that is being refused. */
            double exact = (nt_dmin(1, nt_dmax(-1, coordinates->at[k][lane])) + offset) * gain;
            double code = (int32_t)(exact + (exact < 0 ? -0.5 : 0.5));
            nearest->at[k][lane] = code;
            other->at[k][lane] = code + (exact > code ? 1.0 : exact < code ? -1.0 : 0.0);
        }
}

/* Tries each corner of the cell that `codes` and `other` span. A tie keeps the earlier corner. */
static void choose_closest(const nt_code_job *job, const triples *restrict directions,
                           const triples *restrict other, triples *restrict codes)
{
    const triples nearest = *codes;
    double least[NT_BLOCK];
    for (size_t lane = 0; lane < NT_BLOCK; lane++)
        least[lane] = INFINITY;

    for (int corner = 0; corner < 1 << job->components; corner++) {
        triples tried;
        for (int k = 0; k < 3; k++)
            memcpy(tried.at[k], (corner >> k & 1 ? other : &nearest)->at[k], sizeof tried.at[k]);
        triples decoded = tried;
        decode_block(job, &decoded);

        for (size_t lane = 0; lane < NT_BLOCK; lane++) {
            nt_dvec3 chord =
                nt_dsub(nt_get_direction(&decoded, lane), nt_get_direction(directions, lane));
            double error = nt_ddot(chord, chord);
            nt_dvec3 best = nt_dselect(error < least[lane], nt_get_direction(&tried, lane),
                                       nt_get_direction(codes, lane));
            nt_set_direction(codes, lane, best);
            least[lane] = nt_dmin(least[lane], error);
        }
    }
}

/* The first row whose z is below `lowest_z`, or that holds a NaN. */
static size_t find_outside(const triples *block, double lowest_z, size_t first, size_t count)
{
    for (size_t lane = 0; lane < count; lane++) {
        nt_dvec3 n = nt_get_direction(block, lane);
        if (!(n.z >= lowest_z - NT_DOMAIN_SLACK) || isnan(n.x + n.y))
            return first + lane;
    }
    return NT_NOWHERE;
}

static void store_codes(const nt_code_job *job, const triples *codes, size_t first, size_t count)
{
    size_t width = (size_t)job->components;
    uint8_t *bytes = job->out;
    uint16_t *words = job->out;
    for (size_t k = 0; k < width; k++)
        if (job->format.bits > 8)
            for (size_t lane = 0; lane < count; lane++)
                words[(first + lane) * width + k] = (uint16_t)(int32_t)codes->at[k][lane];
        else
            for (size_t lane = 0; lane < count; lane++)
                bytes[(first + lane) * width + k] = (uint8_t)(int32_t)codes->at[k][lane];
}

static void load_codes(const nt_code_job *job, triples *codes, size_t first, size_t count)
{
    bool wide = job->format.bits > 8;
    int sign = !job->format.is_signed ? 0 : wide ? 0x8000 : 0x80;
    memset(codes, 0, sizeof *codes);
    for (int k = 0; k < job->components; k++)
        for (size_t lane = 0; lane < count; lane++) {
            const void *row = nt_row(job->in, first + lane);
            int stored = wide ? ((const uint16_t *)row)[k] : ((const uint8_t *)row)[k];
            codes->at[k][lane] = (stored ^ sign) - sign;
        }
}

void NT_KERNEL(nt_encode_unit_rows)(void *context, nt_range range)
{
    nt_code_job *job = context;
    for (size_t first = range.begin; first < range.end; first += NT_BLOCK) {
        size_t count = nt_min_size(NT_BLOCK, range.end - first);
        triples directions, codes, other;
        nt_atomic_min(&job->first_bad,
                      nt_load_directions(&directions, job->in, false, first, count));
        nt_atomic_min(&job->first_bad, find_outside(&directions, job->lowest_z, first, count));

        triples coordinates = directions;
        to_coordinates(job, &coordinates);
        bracket(job, &coordinates, &codes, &other);
        if (job->format.precise)
            choose_closest(job, &directions, &other, &codes);
        store_codes(job, &codes, first, count);
    }
}

void NT_KERNEL(nt_decode_unit_rows)(void *context, nt_range range)
{
    nt_code_job *job = context;
    for (size_t first = range.begin; first < range.end; first += NT_BLOCK) {
        size_t count = nt_min_size(NT_BLOCK, range.end - first);
        triples block;
        load_codes(job, &block, first, count);
        decode_block(job, &block);
        if (job->format.kind == NT_CODE_XYZ)
            nt_atomic_min(&job->first_bad, find_outside(&block, -1, first, count));

        nt_lanes narrow[3];
        for (size_t lane = 0; lane < NT_BLOCK; lane++)
            nt_set_lane(narrow, lane, nt_narrow(nt_get_direction(&block, lane)));
        nt_store_block(job->out, 3, narrow, first, count);
    }
}
