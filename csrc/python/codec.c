#include "binding.h"

PyMethodDef nt_codec_methods[] = {
    {NULL, NULL, 0, NULL},
};
