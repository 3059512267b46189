#include <stdio.h>

#include "hashes.h"
#include "text/obj.h"

static void obj_text(void)
{
    enum { LINES = 5000, LONGEST = 128, CHUNKS = 20 };
    char *text = NEW(char, LINES *LONGEST), *end = text;
    for (int line = 0; line < LINES; line++) {
        unsigned digits = random_below(UINT32_MAX);
        end += snprintf(end, LONGEST, "v -0.%u %u.%u%ue%d %d\nf 1 -1 %d\n", digits, digits % 10,
                        digits, ~digits, line % 85 - 48, line, 1 + line / 2);
    }
    nt_obj_chunk chunks[CHUNKS];
    nt_obj_arrays out = {.values = {NEW(float, 3 * LINES)},
                         .indices = {NEW(uint32_t, 3 * LINES)},
                         .face_sizes = NEW(uint32_t, LINES),
                         .max_face_size = 3};
    nt_obj_count((const uint8_t *)text, (size_t)(end - text), chunks, CHUNKS);
    nt_obj_parse((const uint8_t *)text, chunks, CHUNKS, &out);
    for (int i = 0; i < CHUNKS; i++)
        hash_number((size_t)chunks[i].fault);
    hash_floats(out.values[0], 3 * LINES);
    hash_bytes(out.indices[0], 3 * LINES * sizeof(uint32_t));
}

const subject text_subjects[] = {
    {"obj-text", obj_text},
    {NULL, NULL},
};
