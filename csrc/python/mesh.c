#include "binding.h"

PyMethodDef nt_mesh_methods[] = {
    {NULL, NULL, 0, NULL},
};
