/* mikktspace.h: reads every corner through the callbacks, runs the core, and hands the frames back.
 * The callbacks run in the host's own floating-point mode. */
#include "entry.h"
#include "mikktspace.h"

typedef struct exchange {
    const SMikkTSpaceContext *context;
    SMikkTSpaceInterface callbacks;
    int face_count;
    uint8_t *sizes; /* [face_count]: 3, 4, or 0 for a face that is skipped */
    nt_mesh mesh;
    nt_frames frames;
} exchange;

static nt_status read_sizes(exchange *self, nt_arena *scratch)
{
    NT_ALLOCATE(self->sizes, (size_t)self->face_count, scratch);
    for (int face = 0; face < self->face_count; face++) {
        int size = self->callbacks.m_getNumVerticesOfFace(self->context, face);
        self->sizes[face] = size == 3 || size == 4 ? (uint8_t)size : 0;
        self->mesh.face_count += self->sizes[face] > 0;
        if ((self->mesh.corner_count += self->sizes[face]) > NT_MAX_CORNERS)
            return NT_NO_MEMORY;
    }
    size_t triangles = self->mesh.corner_count - 2 * self->mesh.face_count;
    if (triangles > NT_MAX_CORNERS / 3)
        return NT_NO_MEMORY;
    if (triangles == self->mesh.face_count)
        return NT_OK;

    uint32_t *starts;
    NT_ALLOCATE(starts, self->mesh.face_count + 1, scratch);
    self->mesh.face_starts = starts;
    starts[0] = 0;
    for (int face = 0; face < self->face_count; face++)
        if (self->sizes[face] > 0) {
            starts[1] = starts[0] + self->sizes[face];
            starts++;
        }
    return NT_OK;
}

static nt_status read_corners(exchange *self, nt_arena *scratch)
{
    size_t count = self->mesh.corner_count, row = 0;
    float *positions, *normals, *uvs;
    NT_ALLOCATE(positions, 3 * count, scratch);
    NT_ALLOCATE(normals, 3 * count, scratch);
    NT_ALLOCATE(uvs, 2 * count + 1, scratch); /* spare, for a getter that writes a third float */
    const uint32_t *indices = nt_count_up(count, scratch);
    if (indices == NULL)
        return NT_NO_MEMORY;

    for (int face = 0; face < self->face_count; face++)
        for (int corner = 0; corner < self->sizes[face]; corner++, row++) {
            self->callbacks.m_getPosition(self->context, positions + 3 * row, face, corner);
            self->callbacks.m_getNormal(self->context, normals + 3 * row, face, corner);
            self->callbacks.m_getTexCoord(self->context, uvs + 2 * row, face, corner);
        }
    self->mesh.positions = (nt_attribute){positions, indices, count};
    self->mesh.normals = (nt_attribute){normals, indices, count};
    self->mesh.uvs = (nt_attribute){uvs, indices, count};
    return NT_OK;
}

static nt_status compute_frames(exchange *self, float split_degrees, nt_arena *scratch)
{
    size_t count = self->mesh.corner_count;
    NT_ALLOCATE(self->frames.tangents, 4 * count, scratch);
    if (self->callbacks.m_setTSpace) {
        NT_ALLOCATE(self->frames.bitangents, 3 * count, scratch);
        NT_ALLOCATE(self->frames.magnitudes, 2 * count, scratch);
    }
    nt_work work;
    nt_begin_call(&work);
    nt_mikk_options options = {(float)cos(split_degrees * (float)NT_PI / 180), false, false};
    nt_status status = nt_mikktspace(&self->mesh, options, &self->frames, scratch);
    nt_end_work(&work);
    return status;
}

static void write_frames(const exchange *self)
{
    const nt_frames *frames = &self->frames;
    size_t row = 0;
    for (int face = 0; face < self->face_count; face++)
        for (int corner = 0; corner < self->sizes[face]; corner++, row++) {
            const float *tangent = frames->tangents + 4 * row;
            if (self->callbacks.m_setTSpace)
                self->callbacks.m_setTSpace(self->context, tangent, frames->bitangents + 3 * row,
                                            frames->magnitudes[2 * row],
                                            frames->magnitudes[2 * row + 1], tangent[3] > 0, face,
                                            corner);
            if (self->callbacks.m_setTSpaceBasic)
                self->callbacks.m_setTSpaceBasic(self->context, tangent, tangent[3], face, corner);
        }
}

static bool has_getters(const SMikkTSpaceInterface *callbacks)
{
    return callbacks && callbacks->m_getNumFaces && callbacks->m_getNumVerticesOfFace &&
           callbacks->m_getPosition && callbacks->m_getNormal && callbacks->m_getTexCoord;
}

tbool genTangSpace(const SMikkTSpaceContext *context, float split_degrees)
{
    if (context == NULL || !has_getters(context->m_pInterface))
        return false;
    exchange self = {.context = context, .callbacks = *context->m_pInterface};
    self.face_count = self.callbacks.m_getNumFaces(context);
    nt_arena scratch = {0};
    bool done = self.face_count > 0 && read_sizes(&self, &scratch) == NT_OK &&
                self.mesh.face_count > 0 && read_corners(&self, &scratch) == NT_OK &&
                compute_frames(&self, split_degrees, &scratch) == NT_OK;
    if (done)
        write_frames(&self);
    nt_release(&scratch);
    return done;
}

tbool genTangSpaceDefault(const SMikkTSpaceContext *context)
{
    return genTangSpace(context, 180);
}
