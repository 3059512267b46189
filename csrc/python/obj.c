#include "binding.h"

PyMethodDef nt_obj_methods[] = {
    {NULL, NULL, 0, NULL},
};
