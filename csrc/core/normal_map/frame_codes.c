/* The quaternion follows Frey and Herzeg, "Spherical Skinning with Dual Quaternions and QTangents"
 * (2011). The angle is measured in the basis of Duff et al., "Building an Orthonormal Basis,
 * Revisited" (2017). In every layout, the last field has the bitangent's sign and is never zero. */
#include "normal_map/frame_codes.h"

#include <stdlib.h>

#include "normal_map/unit_mappings.h"
#include "runtime/atomic.h"
#include "runtime/parallel.h"

enum { GRAIN = 1 << 11, MAX_FIELDS = 8 };

/* The sine of the angle below which a tangent's lean from the normal is float32 rounding. */
static const double PARALLEL = 1e-6;

typedef struct frame {
    nt_dvec3 normal, tangent;
    int sign;
} frame;

typedef struct layout {
    int count, widths[MAX_FIELDS];
} layout;

typedef struct frame_job {
    nt_frame_kind kind;
    layout layout;
    size_t words;
    int top; /* the largest code of a component */
    nt_rows normals, tangents;
    const uint32_t *stored;
    uint32_t *codes;
    float *normals_out, *tangents_out;
    size_t first_bad;
} frame_job;

/* Halves round away from zero. */
static int quantise(double value, int top)
{
    double exact = nt_dclamp(value, -1, 1) * top;
    return (int)(exact + (exact < 0 ? -0.5 : 0.5));
}

static double restore(int code, int top)
{
    return nt_dclamp((double)code / top, -1, 1);
}

/* Zero becomes NaN. */
static nt_dvec3 unit(nt_dvec3 v)
{
    return nt_dscale(1 / nt_dlength(v), v);
}

static bool is_finite(const frame *f)
{
    return isfinite(nt_ddot(f->normal, f->normal) + nt_ddot(f->tangent, f->tangent));
}

static void to_xyz(nt_dvec3 v, int top, int *fields)
{
    fields[0] = quantise(v.x, top), fields[1] = quantise(v.y, top), fields[2] = quantise(v.z, top);
}

static nt_dvec3 from_xyz(const int *fields, int top)
{
    return (nt_dvec3){restore(fields[0], top), restore(fields[1], top), restore(fields[2], top)};
}

static void to_octahedral(nt_dvec3 v, int top_u, int top_v, int *fields)
{
    nt_dvec3 p = nt_to_octahedral(v);
    fields[0] = quantise(p.x, top_u), fields[1] = quantise(p.y, top_v);
}

static nt_dvec3 from_octahedral(int u, int v, int top_u, int top_v)
{
    return unit(nt_from_octahedral((nt_dvec3){restore(u, top_u), restore(v, top_v), 0}));
}

/* Each row of the table is the quaternion times four times one of its own components. The row with
 * the largest diagonal has lost the fewest digits. */
static void to_quaternion(frame f, int top, int *fields)
{
    nt_dvec3 t = f.tangent, n = f.normal, b = nt_dcross(n, t);
    const double rows[4][4] = {
        {1 + t.x - b.y - n.z, t.y + b.x, n.x + t.z, b.z - n.y},
        {t.y + b.x, 1 - t.x + b.y - n.z, b.z + n.y, n.x - t.z},
        {n.x + t.z, b.z + n.y, 1 - t.x - b.y + n.z, t.y - b.x},
        {b.z - n.y, n.x - t.z, t.y - b.x, 1 + t.x + b.y + n.z},
    };
    int best = 0;
    for (int k = 1; k < 4; k++)
        best = rows[k][k] > rows[best][best] ? k : best;
    const double *q = rows[best];
    double scale = (q[3] < 0 ? -f.sign : f.sign) / (2 * sqrt(q[best]));
    for (int k = 0; k < 4; k++)
        fields[k] = quantise(q[k] * scale, top);
    if (fields[3] == 0) /* a half turn, where w could not hold the sign */
        fields[3] = f.sign;
}

static void from_quaternion(const int *fields, int top, frame *f)
{
    nt_dvec3 q = from_xyz(fields, top);
    double x = q.x, y = q.y, z = q.z, w = restore(fields[3], top);
    f->tangent = unit(
        (nt_dvec3){(w * w + x * x) - (y * y + z * z), 2 * (x * y + w * z), 2 * (x * z - w * y)});
    f->normal = unit(
        (nt_dvec3){2 * (x * z + w * y), 2 * (y * z - w * x), (w * w + z * z) - (x * x + y * y)});
}

/* The stored normal, with the tangent that the angle 0 stands for. That tangent jumps at the
 * equator, so the side is decided from the integers, on which every decoder agrees. */
static frame zero_angle_frame(const int *fields, int top)
{
    nt_dvec3 n = from_octahedral(fields[0], fields[1], top, top);
    double side = abs(fields[0]) + abs(fields[1]) > top ? -1 : 1;
    double k = n.x / (1 + side * n.z);
    return (frame){n, {1 - k * n.x, -k * n.y, -side * n.x}, 1};
}

/* A half turn is top - 1 steps. That is even, so right angles are exact. */
static void to_angle(frame f, int top, int *fields)
{
    to_octahedral(f.normal, top, top, fields);
    frame zero = zero_angle_frame(fields, top);
    double sine = nt_ddot(f.tangent, nt_dcross(zero.normal, zero.tangent));
    fields[2] = quantise(nt_atan2pi(sine, nt_ddot(f.tangent, zero.tangent)), top - 1);
    fields[3] = f.sign;
}

static void from_angle(const int *fields, int top, frame *f)
{
    frame zero = zero_angle_frame(fields, top);
    double angle = restore(fields[2], top - 1);
    f->normal = zero.normal;
    f->tangent = nt_dadd(nt_dscale(nt_cospi(angle), zero.tangent),
                         nt_dscale(nt_sinpi(angle), nt_dcross(zero.normal, zero.tangent)));
}

/* The tangent's v gives up a bit: it is moved to run from 1 to top, and then takes the sign. */
static void to_pair(frame f, int top, int *fields)
{
    to_octahedral(f.normal, top, top, fields);
    to_octahedral(f.tangent, top, top / 2, fields + 2);
    fields[3] = f.sign * (fields[3] + top / 2 + 1);
}

static void from_pair(const int *fields, int top, frame *f)
{
    f->normal = from_octahedral(fields[0], fields[1], top, top);
    f->tangent = from_octahedral(fields[2], abs(fields[3]) - (top / 2 + 1), top, top / 2);
}

static bool make_perpendicular(frame *f)
{
    nt_dvec3 across = nt_dreject(f->tangent, f->normal);
    f->tangent = unit(across);
    return nt_dlength(across) >= PARALLEL;
}

static bool to_fields(const frame_job *job, frame f, int *fields)
{
    bool is_rotation = job->kind == NT_FRAME_QUATERNION || job->kind == NT_FRAME_OCTAHEDRAL_ANGLE;
    if (!is_finite(&f) || f.sign == 0 || (is_rotation && !make_perpendicular(&f)))
        return false;
    switch (job->kind) {
    case NT_FRAME_QUATERNION:
        to_quaternion(f, job->top, fields);
        break;
    case NT_FRAME_OCTAHEDRAL_ANGLE:
        to_angle(f, job->top, fields);
        break;
    case NT_FRAME_OCTAHEDRAL_PAIR:
        to_pair(f, job->top, fields);
        break;
    case NT_FRAME_10_10_10_2:
        to_xyz(f.normal, job->top, fields);
        to_xyz(f.tangent, job->top, fields + 4);
        fields[7] = f.sign;
        break;
    }
    return true;
}

static frame from_fields(const frame_job *job, const int *fields)
{
    frame f = {.sign = fields[job->layout.count - 1] < 0 ? -1 : 1};
    switch (job->kind) {
    case NT_FRAME_QUATERNION:
        from_quaternion(fields, job->top, &f);
        break;
    case NT_FRAME_OCTAHEDRAL_ANGLE:
        from_angle(fields, job->top, &f);
        break;
    case NT_FRAME_OCTAHEDRAL_PAIR:
        from_pair(fields, job->top, &f);
        break;
    case NT_FRAME_10_10_10_2:
        f.normal = unit(from_xyz(fields, job->top));
        f.tangent = unit(from_xyz(fields + 4, job->top));
        break;
    }
    return f;
}

static uint64_t pack(const layout *l, const int *fields)
{
    uint64_t code = 0;
    for (int k = l->count - 1; k >= 0; k--)
        code = code << l->widths[k] | ((uint32_t)fields[k] & ((1u << l->widths[k]) - 1));
    return code;
}

/* Returns whether the fields account for every bit that is set. */
static bool unpack(const layout *l, uint64_t code, int *fields)
{
    for (int k = 0; k < l->count; k++) {
        int sign_bit = 1 << (l->widths[k] - 1);
        fields[k] = ((int)(code & (uint64_t)(2 * sign_bit - 1)) ^ sign_bit) - sign_bit;
        code >>= l->widths[k];
    }
    return code == 0;
}

static void encode_rows(void *context, nt_range range)
{
    frame_job *job = context;
    for (size_t row = range.begin; row < range.end; row++) {
        const float *normal = nt_row(job->normals, row), *tangent = nt_row(job->tangents, row);
        int sign = isfinite(tangent[3]) ? (tangent[3] > 0) - (tangent[3] < 0) : 0;
        frame f = {unit(nt_widen(nt_load(normal))), unit(nt_widen(nt_load(tangent))), sign};
        int fields[MAX_FIELDS] = {0};
        if (!to_fields(job, f, fields)) {
            nt_atomic_min(&job->first_bad, row);
            return;
        }
        uint64_t code = pack(&job->layout, fields);
        for (size_t word = 0; word < job->words; word++)
            job->codes[row * job->words + word] = (uint32_t)(code >> 32 * word);
    }
}

static void decode_rows(void *context, nt_range range)
{
    const nt_dvec3 zero = {0, 0, 0}; /* adding it turns -0 into 0 */
    frame_job *job = context;
    for (size_t row = range.begin; row < range.end; row++) {
        uint64_t code = 0;
        for (size_t word = 0; word < job->words; word++)
            code |= (uint64_t)job->stored[row * job->words + word] << 32 * word;
        int fields[MAX_FIELDS] = {0};
        bool fits = unpack(&job->layout, code, fields);
        frame f = from_fields(job, fields);
        if (!fits || !is_finite(&f)) {
            nt_atomic_min(&job->first_bad, row);
            return;
        }
        nt_store(job->normals_out + 3 * row, nt_narrow(nt_dadd(f.normal, zero)));
        nt_store(job->tangents_out + 4 * row, nt_narrow(nt_dadd(f.tangent, zero)));
        job->tangents_out[4 * row + 3] = (float)f.sign;
    }
}

static frame_job plan(nt_frame_format format)
{
    int b = format.bits, total = 0;
    layout l = {4, {b, b, b, format.kind == NT_FRAME_OCTAHEDRAL_ANGLE ? 2 : b}};
    if (format.kind == NT_FRAME_10_10_10_2)
        l = (layout){8, {10, 10, 10, 2, 10, 10, 10, 2}};
    for (int k = 0; k < l.count; k++)
        total += l.widths[k];
    return (frame_job){
        .kind = format.kind,
        .layout = l,
        .words = total > 32 ? 2 : 1,
        .top = (1 << (b - 1)) - 1,
        .first_bad = NT_NOWHERE,
    };
}

size_t nt_encode_frames(nt_rows normals, nt_rows tangents, size_t count, nt_frame_format format,
                        uint32_t *codes)
{
    frame_job job = plan(format);
    job.normals = normals, job.tangents = tangents, job.codes = codes;
    nt_parallel_for(encode_rows, &job, count, GRAIN);
    return job.first_bad;
}

size_t nt_decode_frames(const uint32_t *codes, size_t count, nt_frame_format format, float *normals,
                        float *tangents)
{
    frame_job job = plan(format);
    job.stored = codes, job.normals_out = normals, job.tangents_out = tangents;
    nt_parallel_for(decode_rows, &job, count, GRAIN);
    return job.first_bad;
}
