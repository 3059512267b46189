/* Reads a window's ring-buffered canvas by direction. */
#ifndef NT_CANVAS_H
#define NT_CANVAS_H

#include "patch/patch.h"

typedef enum nt_canvas_type {
    NT_CANVAS_U8,
    NT_CANVAS_I8,
    NT_CANVAS_U16,
    NT_CANVAS_I16,
    NT_CANVAS_U32,
    NT_CANVAS_I32,
    NT_CANVAS_U64,
    NT_CANVAS_I64,
    NT_CANVAS_F16,
    NT_CANVAS_F32,
    NT_CANVAS_F64
} nt_canvas_type;

typedef struct nt_canvas_job {
    const nt_patch *patch;
    const char *canvas; /* [h * w * texel_bytes], as the patch counts them */
    nt_canvas_type type;
    size_t channels, texel_bytes;
    bool linear;
    nt_rows directions; /* 3 float64 */
    void *out;       /* count * channels: float64 if `linear`, else as the canvas; zero outside */
    uint8_t *inside; /* [count] */
} nt_canvas_job;

void nt_read_canvas(nt_canvas_job job, size_t count);

#endif
