#include "binding.h"

PyMethodDef nt_normal_map_methods[] = {
    {NULL, NULL, 0, NULL},
};
