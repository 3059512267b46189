#include "binding.h"

PyMethodDef nt_fit_methods[] = {
    {NULL, NULL, 0, NULL},
};
