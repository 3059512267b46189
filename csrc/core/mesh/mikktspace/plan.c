/* Makes a plan from what nt_mikktspace finds in the rest pose. */
#include "mesh/mikktspace/plan.h"

/* In `fans`, what the general routine did not overwrite. */
#define SIMPLE_FAN (NT_NONE - 1)

typedef struct planner {
    nt_plan *plan;
    nt_arena *home, *scratch;
    nt_mikk mikk;
    bool *irregular;          /* [mikk.vertices.count] */
    uint32_t *fan_of_source;  /* [sources] */
    uint32_t *firsts, *sizes; /* [corners]: the slots of the fan that each corner starts */
} planner;

/* A copy in the arena, of words or floats. */
static const void *keep(const void *words, size_t count, nt_arena *home)
{
    void *copy = nt_allocate(home, count, sizeof(uint32_t));
    return copy && count > 0 ? memcpy(copy, words, count * sizeof(uint32_t)) : copy;
}

#define KEEP(pointer, count, home)                                                                 \
    do {                                                                                           \
        if (((pointer) = keep((pointer), (count), (home))) == NULL)                                \
            return NT_NO_MEMORY;                                                                   \
    } while (0)

static nt_status keep_mesh(const nt_mesh *given, nt_mesh *kept, nt_arena *home)
{
    *kept = *given;
    kept->positions.values = kept->normals.values = NULL;
    KEEP(kept->positions.indices, given->corner_count, home);
    if (nt_is_indexed_like(&given->normals, &given->positions))
        kept->normals = kept->positions;
    else
        KEEP(kept->normals.indices, given->corner_count, home);
    if (given->uvs.indices == given->positions.indices)
        kept->uvs.indices = kept->positions.indices;
    else
        KEEP(kept->uvs.indices, given->corner_count, home);
    KEEP(kept->uvs.values, 2 * given->uvs.count, home);
    if (given->face_starts)
        KEEP(kept->face_starts, given->face_count + 1, home);
    return NT_OK;
}

/* Corners that share a position and a normal now go on sharing one, so hard edges stay hard. */
static nt_status group_normals(const planner *self, const nt_mesh *rest)
{
    nt_plan *plan = self->plan;
    nt_mesh shape = *rest;
    nt_vertices groups;
    shape.uvs.values = NULL;
    NT_TRY(nt_weld(&shape, &groups, self->scratch));
    NT_TRY(nt_list_corners(groups, rest->corner_count, &plan->smooth.lists, self->home));
    plan->smooth.count = groups.count;
    plan->smooth.rows = plan->mesh.positions;
    if (!nt_is_indexed_like(&rest->normals, &rest->positions)) {
        plan->smooth.rows = (nt_attribute){NULL, groups.of_corner, groups.count};
        KEEP(plan->smooth.rows.indices, rest->corner_count, self->home);
    }
    return NT_OK;
}

/* Afterwards `fans` has the starter of every corner but those of collapsed triangles. */
static nt_status find_fans(planner *self, const nt_mesh *rest)
{
    nt_mikk *mikk = &self->mikk;
    size_t corners = 3 * nt_first_triangle(rest, rest->face_count);
    nt_frames frames = {0};
    *mikk = (nt_mikk){.mesh = rest, .options = self->plan->options};
    NT_ALLOCATE(frames.tangents, 4 * rest->corner_count, self->scratch);
    NT_ALLOCATE(mikk->fans, corners, self->scratch);
    for (size_t corner = 0; corner < corners; corner++)
        mikk->fans[corner] = SIMPLE_FAN;
    NT_TRY(nt_weld(rest, &mikk->vertices, self->scratch));
    NT_TRY(nt_run_phases(mikk, &frames, self->scratch));

    for (uint32_t corner = 0; corner < corners; corner++)
        if (mikk->kinds[corner / 3] & KIND_COLLAPSED)
            mikk->fans[corner] = NT_NONE;
        else if (mikk->fans[corner] == SIMPLE_FAN)
            mikk->fans[corner] = mikk->first_corners[vertex_of(mikk, corner)];
    return NT_OK;
}

/* A vertex is irregular if a rule beyond one sum decides any of its corners, or if a corner of
 * another vertex may depend on it: it touches a loose triangle, or a face with a collapsed one. */
static nt_status find_irregular_vertices(planner *self)
{
    const nt_mikk *mikk = &self->mikk;
    const nt_mesh *mesh = mikk->mesh;
    NT_ALLOCATE(self->irregular, mikk->vertices.count, self->scratch);
    NT_ALLOCATE(self->fan_of_source, mesh->corner_count, self->scratch);
    memset(self->irregular, 0, mikk->vertices.count * sizeof *self->irregular);
    for (size_t corner = 0; corner < 3 * mikk->cut.triangle_count; corner++)
        self->fan_of_source[source_of(mikk, corner)] = mikk->fans[corner];

    for (size_t face = 0; face < mesh->face_count; face++) {
        size_t begin = 3 * nt_first_triangle(mesh, face);
        size_t end = 3 * nt_first_triangle(mesh, face + 1);
        bool collapsed = false;
        for (size_t corner = begin; corner < end; corner += 3)
            collapsed |= (mikk->kinds[corner / 3] & KIND_COLLAPSED) != 0;
        for (size_t corner = begin; corner < end; corner++) {
            uint32_t fan = mikk->fans[corner];
            if (collapsed || mikk->kinds[corner / 3] & KIND_LOOSE || fan == NT_NONE ||
                fan != self->fan_of_source[source_of(mikk, corner)])
                self->irregular[vertex_of(mikk, corner)] = true;
        }
    }
    return NT_OK;
}

static uint32_t stretch_of(size_t corner)
{
    return (uint32_t)(corner / 3 / NT_PLAN_STRETCH);
}

/* The first slots are one for each stretch, where the terms of irregular vertices go unread. */
static nt_status assign_slots(planner *self)
{
    const nt_mikk *mikk = &self->mikk;
    size_t corners = 3 * mikk->cut.triangle_count;
    uint32_t *slots, total = stretch_of(corners) + 1;
    NT_ALLOCATE(slots, corners, self->home);
    NT_ALLOCATE(self->firsts, corners, self->scratch);
    NT_ALLOCATE(self->sizes, corners, self->scratch);

    for (uint32_t corner = 0; corner < corners; corner++) { /* each one's place within its fan */
        uint32_t fan = mikk->fans[corner];
        if (self->irregular[vertex_of(mikk, corner)]) {
            mikk->fans[corner] = NT_NONE;
            continue;
        }
        NT_ASSERT(fan <= corner);
        self->sizes[corner] = 1;
        slots[corner] = stretch_of(corner) == stretch_of(fan) ? 0 : self->sizes[fan]++;
    }
    for (uint32_t corner = 0; corner < corners; corner++) {
        uint32_t fan = mikk->fans[corner];
        if (fan == corner) {
            self->firsts[fan] = total;
            total += self->sizes[fan];
        }
        slots[corner] = fan == NT_NONE ? stretch_of(corner) : self->firsts[fan] + slots[corner];
    }
    self->plan->slots = slots;
    self->plan->slot_count = total;
    return NT_OK;
}

static bool is_irregular(const planner *self, size_t source)
{
    return self->irregular[self->mikk.vertices.of_corner[source]];
}

static nt_status describe_vertices(const planner *self, const uint32_t *sources)
{
    nt_plan *plan = self->plan;
    NT_ALLOCATE(plan->vertices, plan->vertex_count, self->home);
    for (size_t i = 0; i < plan->vertex_count; i++) {
        uint32_t source = sources[i];
        plan->vertices[i] = (nt_plan_vertex){0, 0, source, 1};
        if (source != NT_NONE && is_irregular(self, source)) {
            plan->irregular.count++;
        } else if (source != NT_NONE) {
            uint32_t fan = self->fan_of_source[source];
            plan->vertices[i] = (nt_plan_vertex){self->firsts[fan], self->sizes[fan], source,
                                                 self->mikk.records[TANGENT][source].tag};
        }
    }
    return NT_OK;
}

/* The faces that touch an irregular vertex. Each of their corners gets its new number in
 * places[sources]. */
static nt_status keep_irregular_faces(const planner *self, uint32_t *places)
{
    nt_plan *plan = self->plan;
    const nt_mesh *mesh = &plan->mesh;
    uint32_t *starts, *sources, faces = 0, corners = 0;
    NT_ALLOCATE(starts, mesh->face_count + 1, self->scratch);
    NT_ALLOCATE(sources, mesh->corner_count, self->scratch);
    starts[0] = 0;
    for (size_t face = 0; face < mesh->face_count; face++) {
        size_t begin = nt_face_start(mesh, face), end = nt_face_start(mesh, face + 1);
        bool needed = false;
        for (size_t source = begin; source < end; source++)
            needed |= is_irregular(self, source);
        if (!needed)
            continue;
        for (size_t source = begin; source < end; source++)
            sources[places[source] = corners++] = (uint32_t)source;
        starts[++faces] = corners;
    }

    plan->irregular.face_count = faces;
    plan->irregular.corner_count = corners;
    plan->irregular.sources = sources;
    KEEP(plan->irregular.sources, corners, self->home);
    if (mesh->face_starts) {
        plan->irregular.face_starts = starts;
        KEEP(plan->irregular.face_starts, faces + 1, self->home);
    }
    return NT_OK;
}

static nt_status list_irregular_vertices(const planner *self)
{
    nt_plan *plan = self->plan;
    uint32_t *places;
    NT_ALLOCATE(places, plan->mesh.corner_count, self->scratch);
    NT_TRY(keep_irregular_faces(self, places));
    NT_ALLOCATE(plan->irregular.vertices, plan->irregular.count, self->home);
    NT_ALLOCATE(plan->irregular.corners, plan->irregular.count, self->home);
    for (uint32_t i = 0, found = 0; i < plan->vertex_count; i++)
        if (plan->vertices[i].corner != NT_NONE && plan->vertices[i].slot_count == 0) {
            plan->irregular.vertices[found] = i;
            plan->irregular.corners[found++] = places[plan->vertices[i].corner];
        }
    return NT_OK;
}

nt_status nt_make_plan(const nt_mesh *given, bool by_area, const uint32_t *corners,
                       size_t vertex_count, nt_plan *plan, nt_arena *home, nt_arena *scratch)
{
    nt_assert_mesh(given);
    NT_ASSERT_EACH(i, vertex_count, corners[i] < given->corner_count || corners[i] == NT_NONE);
    *plan = (nt_plan){.options = {-1, true, by_area}, .vertex_count = vertex_count};
    planner self = {.plan = plan, .home = home, .scratch = scratch};
    nt_mesh rest = *given;
    NT_TRY(keep_mesh(given, &plan->mesh, home));
    NT_TRY(nt_cut_faces(given, NT_QUADS_MIKKTSPACE, &plan->cut, home));
    if (given->normals.values) /* first, since a zero normal makes hard edges */
        NT_TRY(nt_mend_normals(&rest, scratch));
    NT_TRY(group_normals(&self, &rest));
    if (given->normals.values == NULL)
        NT_TRY(nt_smooth_normals(&rest, &plan->smooth, scratch));

    NT_TRY(find_fans(&self, &rest));
    NT_TRY(find_irregular_vertices(&self));
    NT_TRY(assign_slots(&self));
    NT_ASSERT_EACH(c, 3 * plan->cut.triangle_count, plan->slots[c] < plan->slot_count);
    NT_TRY(describe_vertices(&self, corners));
    return list_irregular_vertices(&self);
}
