/* Multitexturing: the operations of OpenGL's texture combiners, without their clamping. */
#ifndef NT_LAYERS_H
#define NT_LAYERS_H

#include "math/block.h"
#include "runtime/isa.h"

typedef enum nt_layer_mode {
    NT_LAYER_MULTIPLY,
    NT_LAYER_ADD,
    NT_LAYER_ADD_SIGNED,
    NT_LAYER_SUBTRACT,
    NT_LAYER_REPLACE,
} nt_layer_mode;

/* The rows are `channels` wide. The weight and a grey row have one channel for all. */
typedef struct nt_layers_job {
    nt_rows base, layer, weight;
    bool grey_base, grey_layer;
    nt_layer_mode mode;
    size_t channels;
    float *out; /* [count * channels]; may be the base or the layer */
} nt_layers_job;

void nt_combine_layers(nt_layers_job *job, size_t count);

NT_DECLARE_KERNEL(nt_combine_layer_range);

#endif
