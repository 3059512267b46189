#include "binding.h"

PyMethodDef nt_bake_methods[] = {
    {NULL, NULL, 0, NULL},
};
