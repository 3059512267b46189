/* Reads a window's ring-buffered canvas by direction. */
#ifndef NT_RING_H
#define NT_RING_H

#include "surface/patch.h"

typedef enum nt_ring_type {
    NT_RING_U8,
    NT_RING_I8,
    NT_RING_U16,
    NT_RING_I16,
    NT_RING_U32,
    NT_RING_I32,
    NT_RING_U64,
    NT_RING_I64,
    NT_RING_F16,
    NT_RING_F32,
    NT_RING_F64
} nt_ring_type;

typedef struct nt_ring_job {
    const nt_patch *patch;
    const char *canvas;
    nt_ring_type type;
    size_t channels, texel_bytes;
    bool linear;
    nt_rows directions;
    void *out; /* float64 if `linear`, else as the canvas; zero where a direction is outside */
    uint8_t *inside;
} nt_ring_job;

void nt_read_ring(nt_ring_job job, size_t count);

#endif
