#include "binding.h"

PyMethodDef nt_baking_methods[] = {
    {NULL, NULL, 0, NULL},
};
