#include "binding.h"

PyMethodDef nt_transform_methods[] = {
    {NULL, NULL, 0, NULL},
};
