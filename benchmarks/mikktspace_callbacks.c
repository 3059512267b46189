/* Feeds indexed triangles to a library that has MikkTSpace's callback interface. Callbacks written
 * in Python would be timed instead of the library. */
#include <stdint.h>
#include <string.h>

typedef struct arrays {
    const float *positions, *normals, *uvs;
    const uint32_t *indices;
    int triangle_count;
    float *out;
} arrays;

typedef struct context {
    void (**callbacks)(void);
    const arrays *mesh;
} context;

static int count_faces(const context *self)
{
    return self->mesh->triangle_count;
}

static int count_corners(const context *self, int face)
{
    (void)self, (void)face;
    return 3;
}

#define GETTER(attribute, width)                                                                   \
    static void get_##attribute(const context *self, float *out, int face, int corner)             \
    {                                                                                              \
        size_t vertex = self->mesh->indices[3 * face + corner];                                    \
        memcpy(out, self->mesh->attribute + width * vertex, width * sizeof *out);                  \
    }
GETTER(positions, 3)
GETTER(normals, 3)
GETTER(uvs, 2)

static void set_tangent(const context *self, const float *tangent, float sign, int face, int corner)
{
    float *out = self->mesh->out + 4 * (size_t)(3 * face + corner);
    memcpy(out, tangent, 3 * sizeof *out);
    out[3] = sign;
}

int run(int (*generate)(const context *), const float *positions, const float *normals,
        const float *uvs, const uint32_t *indices, int triangle_count, float *out)
{
    typedef void (*callback)(void);
    callback callbacks[7] = {(callback)count_faces,   (callback)count_corners,
                             (callback)get_positions, (callback)get_normals,
                             (callback)get_uvs,       (callback)set_tangent};
    arrays mesh = {positions, normals, uvs, indices, triangle_count, out};
    return generate(&(context){callbacks, &mesh});
}
