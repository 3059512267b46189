#include "binding.h"

PyMethodDef nt_check_methods[] = {
    {NULL, NULL, 0, NULL},
};
