#include "binding.h"

PyMethodDef nt_patch_methods[] = {
    {NULL, NULL, 0, NULL},
};
