/* Two quads joined by a hinge, with mirrored UVs: their tangents at rest, and as the hinge folds.
 */
#include <stdio.h>
#include <stdlib.h>

#include "nexttan.h"

static void require(nexttan_status status)
{
    if (status != NEXTTAN_OK) {
        fprintf(stderr, "%s\n", nexttan_status_text(status));
        exit(EXIT_FAILURE);
    }
}

static void print_tangent(const char *label, const float *tangent)
{
    /* Adding 0 prints -0 as 0. */
    printf("%s: %.2f %.2f %.2f, sign %+.0f\n", label, tangent[0] + 0.0, tangent[1] + 0.0,
           tangent[2] + 0.0, tangent[3]);
}

int main(void)
{
    float positions[6][3] = {{0, 0, 0}, {1, 0, 0}, {2, 0, 0}, {0, 1, 0}, {1, 1, 0}, {2, 1, 0}};
    const float uvs[6][2] = {{0, 0}, {1, 0}, {0, 0}, {0, 1}, {1, 1}, {0, 1}};
    const uint32_t indices[8] = {0, 1, 4, 3, 1, 2, 5, 4}, face_sizes[2] = {4, 4};
    const nexttan_mesh mesh = {
        .positions = {.values = positions[0], .count = 6, .indices = indices},
        .uvs = {.values = uvs[0], .count = 6, .indices = indices},
        .corner_count = 8,
        .face_sizes = face_sizes,
        .face_count = 2,
    };

    float corner_tangents[8][4];
    require(nexttan_tangents(&mesh, NULL, corner_tangents[0]));
    print_tangent("left quad", corner_tangents[0]);
    print_tangent("right quad", corner_tangents[4]);

    /* An engine uploads these buffers once. */
    nexttan_plan *plan;
    require(nexttan_plan_create(&mesh, NULL, &plan));
    nexttan_buffers gpu = nexttan_plan_buffers(plan);
    printf("%zu vertices, %zu triangles\n", gpu.vertex_count, gpu.triangle_count);

    /* Each frame then needs only new positions. Here the right quad is raised. */
    float *tangents = malloc(4 * gpu.vertex_count * sizeof *tangents);
    positions[2][2] = positions[5][2] = 0.75f;
    require(nexttan_plan_tangents(plan, positions[0], NULL, tangents, NULL));
    print_tangent("raised edge", tangents + 4 * 2);

    free(tangents);
    nexttan_plan_destroy(plan);
    return EXIT_SUCCESS;
}
