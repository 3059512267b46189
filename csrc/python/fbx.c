#include "binding.h"

PyMethodDef nt_fbx_methods[] = {
    {NULL, NULL, 0, NULL},
};
