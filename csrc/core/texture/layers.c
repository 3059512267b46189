#include "texture/layers.h"

enum { GRAIN = 256 * NT_BLOCK };

void nt_combine_layers(nt_layers_job *job, size_t count)
{
    nt_parallel_for(NT_DISPATCH(nt_combine_layer_range), job, count, GRAIN);
}
