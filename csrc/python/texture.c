#include "binding.h"

PyMethodDef nt_texture_methods[] = {
    {NULL, NULL, 0, NULL},
};
