/* The rules that concern a whole face: quads' signs, collapsed triangles, and which triangle speaks
 * for each corner of a polygon. */
#include "mesh/mikktspace/state.h"

enum { GRAIN = 8192 };

typedef struct write_job {
    nt_mikk *mikk;
    const nt_frames *out;
} write_job;

static void flip_sign(nt_mikk *mikk, size_t triangle)
{
    mikk->kinds[triangle] ^= KIND_POSITIVE;
    for (uint32_t k = 0; k < 3; k++) {
        float *tag = &record_of(mikk, TANGENT, (uint32_t)(3 * triangle) + k)->tag;
        *tag = nt_bits_float(nt_float_bits(*tag) ^ (TAG_POSITIVE | TAG_NEGATIVE));
    }
}

static bool have_one_sign(const uint8_t *kinds, size_t begin, size_t end)
{
    uint8_t differences = 0;
    for (size_t triangle = begin; triangle < end; triangle++)
        differences |= kinds[triangle] ^ kinds[begin];
    return !(differences & KIND_POSITIVE);
}

/* Rule 2: halves that disagree take the sign of the one with more area in UV. */
static void unify_signs(void *context, nt_range range)
{
    nt_mikk *mikk = context;
    if (have_one_sign(mikk->kinds, nt_first_triangle(mikk->mesh, range.begin),
                      nt_first_triangle(mikk->mesh, range.end)))
        return;
    for (size_t face = range.begin; face < range.end; face++) {
        if (nt_face_size(mikk->mesh, face) != 4)
            continue;
        size_t half = nt_first_triangle(mikk->mesh, face);
        uint8_t first = mikk->kinds[half], second = mikk->kinds[half + 1];
        if (!((first ^ second) & KIND_POSITIVE) || (first | second) & KIND_COLLAPSED)
            continue;
        bool first_wins =
            second & KIND_LOOSE || fabsf(basis_of_triangle(mikk, half).uv_area) >=
                                       fabsf(basis_of_triangle(mikk, half + 1).uv_area);
        flip_sign(mikk, half + first_wins);
    }
}

void nt_unify_quad_signs(nt_mikk *mikk)
{
    nt_parallel_for(unify_signs, mikk, mikk->mesh->face_count, 4 * GRAIN);
}

/* Rule 7: a collapsed triangle borrows from the first real corner of each of its vertices. */
static void fill_collapsed(void *context, nt_range range)
{
    nt_mikk *mikk = context;
    for (size_t triangle = range.begin; triangle < range.end; triangle++) {
        if (!(mikk->kinds[triangle] & KIND_COLLAPSED))
            continue;
        for (uint32_t corner = (uint32_t)(3 * triangle); corner < 3 * triangle + 3; corner++) {
            uint32_t first = mikk->first_corners[vertex_of(mikk, corner)];
            if (first != NT_NONE) {
                copy_frame(mikk, corner, first);
            } else {
                set_default_frame(mikk, corner);
                nt_vec3 normal = nt_normal(mikk->mesh, source_of(mikk, corner));
                nt_atomic_max(&mikk->found.unusable, !nt_is_usable((nt_vec3){1, 0, 0}, normal));
            }
        }
    }
}

void nt_fill_collapsed_triangles(nt_mikk *mikk)
{
    nt_parallel_for(fill_collapsed, mikk, mikk->cut.triangle_count, 4 * GRAIN);
}

NT_INLINE void write_frame(const write_job *job, size_t source, size_t corner)
{
    record *const *records = job->mikk->records;
    memmove(job->out->tangents + 4 * source, record_of(job->mikk, TANGENT, (uint32_t)corner),
            sizeof(record));
    if (job->out->bitangents) {
        nt_store(job->out->bitangents + 3 * source, records[BITANGENT][corner].value);
        memcpy(job->out->magnitudes + 2 * source, &records[MAGNITUDES][corner], 2 * sizeof(float));
    }
}

NT_INLINE void write_triangle(const write_job *job, size_t triangle)
{
    for (size_t corner = 3 * triangle; corner < 3 * triangle + 3; corner++)
        write_frame(job, source_of(job->mikk, corner), corner);
}

/* Rule 7: every corner of the quad takes the frame that its real half has at the same position. */
static void write_half_collapsed_quad(const write_job *job, size_t face, size_t real_half)
{
    nt_mikk *mikk = job->mikk;
    size_t first = nt_face_start(mikk->mesh, face);
    for (size_t source = first; source < first + 4; source++)
        for (size_t corner = 3 * real_half; corner < 3 * real_half + 3; corner++)
            if (nt_equal(nt_position(mikk->mesh, source),
                         nt_position(mikk->mesh, source_of(mikk, corner)))) {
                write_frame(job, source, corner);
                nt_vec3 tangent = record_of(mikk, TANGENT, (uint32_t)corner)->value;
                nt_atomic_max(&mikk->found.unusable,
                              !nt_is_usable(tangent, nt_normal(mikk->mesh, source)));
            }
}

/* Higher is better: a sound piece by its angle, above any other. */
static float merit(const nt_mikk *mikk, uint32_t corner)
{
    if (mikk->kinds[corner / 3] & (KIND_LOOSE | KIND_COLLAPSED))
        return -2;
    const nt_mesh *mesh = mikk->mesh;
    uint32_t source = source_of(mikk, corner);
    float cosine = corner_cosine(
        nt_position(mesh, source_of(mikk, previous_corner(corner))), nt_position(mesh, source),
        nt_position(mesh, source_of(mikk, next_corner(corner))), nt_normal(mesh, source));
    return cosine == cosine ? -cosine : -1;
}

/* A source's own record is that of its first corner, so it is read before it is replaced. */
static void write_polygon(const write_job *job, size_t face)
{
    const nt_mikk *mikk = job->mikk;
    size_t first = nt_face_start(mikk->mesh, face);
    size_t end = 3 * nt_first_triangle(mikk->mesh, face + 1);
    float best[NT_MAX_FACE_SIZE];
    for (uint32_t corner = (uint32_t)(3 * nt_first_triangle(mikk->mesh, face)); corner < end;
         corner++) {
        size_t source = source_of(mikk, corner);
        float found = merit(mikk, corner);
        if (!(nt_mark_of(&mikk->cut, corner) & NT_REPEAT) || found > best[source - first]) {
            best[source - first] = found;
            write_frame(job, source, corner);
        }
    }
}

static void write_faces(void *context, nt_range range)
{
    const write_job *job = context;
    const nt_mesh *mesh = job->mikk->mesh;
    for (size_t face = range.begin; face < range.end; face++) {
        size_t size = nt_face_size(mesh, face), triangle = nt_first_triangle(mesh, face);
        const uint8_t *kinds = &job->mikk->kinds[triangle];
        if (size > 4) {
            write_polygon(job, face);
        } else if (size == 4 && (kinds[0] ^ kinds[1]) & KIND_COLLAPSED) {
            write_half_collapsed_quad(job, face, triangle + (kinds[0] & KIND_COLLAPSED ? 1 : 0));
        } else if (job->out->bitangents) { /* the tangents are in place */
            write_triangle(job, triangle);
            if (size == 4)
                write_triangle(job, triangle + 1);
        }
    }
}

void nt_write_face_frames(nt_mikk *mikk, const nt_frames *out)
{
    write_job job = {mikk, out};
    nt_parallel_for(write_faces, &job, mikk->mesh->face_count, GRAIN);
}
