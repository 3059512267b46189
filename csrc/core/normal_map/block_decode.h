/* Decodes BC5 and BC3 (DXT5) to float32. Their palettes are real-valued, so nothing is rounded to
 * 8 bits on the way. Both spend 16 bytes on each 4 x 4 texels, and edge blocks are cropped. */
#ifndef NT_BLOCK_DECODE_H
#define NT_BLOCK_DECODE_H

#include "runtime/base.h"

typedef enum nt_block_format { NT_BC5_UNSIGNED, NT_BC5_SIGNED, NT_BC3 } nt_block_format;

/* From blocks[ceil(height / 4) * ceil(width / 4) * 16] to texels[height * width * channels]. BC5
 * has red and green; BC3 has red, green, blue and alpha. */
void nt_decode_blocks(const uint8_t *blocks, nt_block_format format, size_t width, size_t height,
                      float *texels);

#endif
