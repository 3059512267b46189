#include "binding.h"

PyMethodDef nt_mapping_methods[] = {
    {NULL, NULL, 0, NULL},
};
