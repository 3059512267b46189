#include "binding.h"

PyMethodDef nt_plan_methods[] = {
    {NULL, NULL, 0, NULL},
};
