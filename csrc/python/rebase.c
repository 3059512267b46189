#include "binding.h"

PyMethodDef nt_rebase_methods[] = {
    {NULL, NULL, 0, NULL},
};
