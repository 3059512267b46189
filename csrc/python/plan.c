/* Tangent plans, each held by a capsule. */
#include "binding.h"

#include "mesh/mikktspace/plan.h"

static const char NAME[] = "nexttan.plan";

typedef struct held_plan {
    nt_plan plan;
    nt_arena home;
} held_plan;

static void destroy(PyObject *capsule)
{
    held_plan *held = PyCapsule_GetPointer(capsule, NAME);
    nt_release(&held->home);
    PyMem_Free(held);
}

NT_FUNCTION(make_plan)
{
    nt_mesh mesh;
    bool by_area;
    const uint32_t *corners;
    size_t count;
    nt_call call;
    if (!nt_unpack(arguments, "mesh bool u32 size", &mesh, &by_area, &corners, &count))
        return NULL;
    held_plan *held = PyMem_Calloc(1, sizeof *held);
    PyObject *capsule = held ? PyCapsule_New(held, NAME, destroy) : PyErr_NoMemory();
    if (capsule == NULL) {
        PyMem_Free(held);
        return NULL;
    }
    nt_enter(&call);
    PyObject *done = nt_leave(&call, nt_make_plan(&mesh, by_area, corners, count, &held->plan,
                                                  &held->home, &call.scratch));
    if (done == NULL)
        Py_CLEAR(capsule);
    Py_XDECREF(done);
    return capsule;
}

NT_FUNCTION(pose_tangents)
{
    PyObject *capsule;
    nt_pose pose;
    nt_call call;
    if (!nt_unpack(arguments, "object f32 f32? >f32 >f32?", &capsule, &pose.positions,
                   &pose.normals, &pose.vertex_tangents, &pose.vertex_normals))
        return NULL;
    const held_plan *held = PyCapsule_GetPointer(capsule, NAME);
    if (held == NULL)
        return NULL;
    nt_enter(&call);
    return nt_leave(&call, nt_pose_tangents(&held->plan, &pose, &call.scratch));
}

PyMethodDef nt_plan_methods[] = {
    NT_METHOD(make_plan),
    NT_METHOD(pose_tangents),
    {NULL, NULL, 0, NULL},
};
