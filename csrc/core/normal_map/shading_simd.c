#include "normal_map/shading.h"

typedef struct block {
    nt_lanes vectors[3], normals[3], tangents[3], signs[1], bitangents[3];
    double frames[9][NT_BLOCK];
} block;

static void load_vectors(nt_lanes *restrict lanes, nt_rows rows, size_t first, size_t count)
{
    nt_load_block(lanes, 3, rows, first, count);
}

static void load_frames(block *in, const nt_shading_job *job, size_t first, size_t count)
{
    load_vectors(in->normals, job->normals, first, count);
    load_vectors(in->tangents, job->tangents, first, count);
    if (job->signs.data)
        nt_load_block(in->signs, 1, job->signs, first, count);
    if (job->bitangents.data)
        load_vectors(in->bitangents, job->bitangents, first, count);
}

static void interpolate_frames(block *in, nt_places places, size_t first, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        float frame[NT_FRAME_CHANNELS];
        nt_values_at(&places, first + i, NT_FRAME_CHANNELS, frame);
        nt_set_lane(in->tangents, i, nt_load(frame));
        nt_set_lane(in->bitangents, i, nt_load(frame + 3));
        nt_set_lane(in->normals, i, nt_load(frame + 6));
        in->signs[0][i] = frame[9];
    }
}

NT_INLINE void set_column(block *in, int column, size_t i, nt_dvec3 a)
{
    double (*rows)[NT_BLOCK] = in->frames + 3 * column;
    rows[0][i] = a.x, rows[1][i] = a.y, rows[2][i] = a.z;
}

NT_INLINE nt_tbn get_frame(const block *in, size_t i)
{
    return (nt_tbn){{in->frames[0][i], in->frames[1][i], in->frames[2][i]},
                    {in->frames[3][i], in->frames[4][i], in->frames[5][i]},
                    {in->frames[6][i], in->frames[7][i], in->frames[8][i]}};
}

NT_INLINE void build_frames_in(nt_basis basis, block *in)
{
    for (size_t i = 0; i < NT_BLOCK; i++) {
        nt_tbn given = {nt_widen(nt_get_lane(in->tangents, i)),
                        nt_widen(nt_get_lane(in->bitangents, i)),
                        nt_widen(nt_get_lane(in->normals, i))};
        nt_tbn frame = nt_shading_tbn(basis, given, in->signs[0][i]);
        set_column(in, 0, i, frame.t);
        set_column(in, 1, i, frame.b);
        set_column(in, 2, i, frame.n);
    }
}

static void build_frames(nt_basis basis, block *in)
{
    if (basis == NT_BASIS_MIKKTSPACE)
        build_frames_in(NT_BASIS_MIKKTSPACE, in);
    else if (basis == NT_BASIS_VERTEX)
        build_frames_in(NT_BASIS_VERTEX, in);
    else if (basis == NT_BASIS_NORMALIZED)
        build_frames_in(NT_BASIS_NORMALIZED, in);
    else if (basis == NT_BASIS_ORTHONORMAL)
        build_frames_in(NT_BASIS_ORTHONORMAL, in);
    else if (basis == NT_BASIS_DERIVATIVE)
        build_frames_in(NT_BASIS_DERIVATIVE, in);
    else
        build_frames_in(NT_BASIS_USD, in);
}

NT_INLINE nt_dvec3 times(const float *rows, nt_dvec3 a)
{
    return (nt_dvec3){nt_ddot(nt_widen(nt_load(rows)), a), nt_ddot(nt_widen(nt_load(rows + 3)), a),
                      nt_ddot(nt_widen(nt_load(rows + 6)), a)};
}

static void stretch_frames(block *in, const nt_shading_job *job, size_t first, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint32_t triangle = *(const uint32_t *)nt_row(job->places.triangles, first + i);
        if (triangle >= job->places.triangle_count)
            continue;
        const float *matrix = job->matrices + 9 * (size_t)triangle;
        nt_tbn frame = get_frame(in, i);
        set_column(in, 0, i, times(matrix, frame.t));
        set_column(in, 1, i, times(matrix, frame.b));
        set_column(in, 2, i, times(matrix, frame.n));
    }
}

void NT_KERNEL(nt_change_space)(void *context, nt_range range)
{
    const nt_shading_job *job = context;
    block in = {0};
    for (size_t first = range.begin; first < range.end; first += NT_BLOCK) {
        size_t count = nt_min_size(NT_BLOCK, range.end - first);
        load_vectors(in.vectors, job->vectors, first, count);
        if (job->places.values)
            interpolate_frames(&in, job->places, first, count);
        else
            load_frames(&in, job, first, count);
        build_frames(job->basis, &in);
        if (job->matrices)
            stretch_frames(&in, job, first, count);

        nt_lanes out[3];
        if (job->to_tangent)
            for (size_t i = 0; i < NT_BLOCK; i++)
                nt_set_lane(out, i,
                            nt_tbn_to_tangent(get_frame(&in, i), nt_get_lane(in.vectors, i)));
        else
            for (size_t i = 0; i < NT_BLOCK; i++)
                nt_set_lane(out, i, nt_tbn_to_world(get_frame(&in, i), nt_get_lane(in.vectors, i)));
        nt_store_block(job->out, 3, out, first, count);
    }
}
