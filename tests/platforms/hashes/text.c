#include <stdio.h>

#include "hashes.h"
#include "text/number_list.h"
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

static void number_lists(void)
{
    enum { COUNT = 3 * FEW_ROWS, LONGEST = 48 };
    char *reals = NEW(char, COUNT *LONGEST), *wholes = NEW(char, COUNT *LONGEST);
    size_t real_size = 0, whole_size = 0;
    for (int i = 0; i < COUNT; i++) {
        unsigned digits = random_below(INT32_MAX);
        const char *comma = i == 0 ? "" : i % 7 ? "," : " ; a comment\n,";
        real_size += (size_t)snprintf(reals + real_size, LONGEST, "%s-%u.%ue%d", comma, digits % 10,
                                      digits, i % 80 - 44);
        whole_size += (size_t)snprintf(wholes + whole_size, LONGEST, "%s%d", comma,
                                       i % 3 ? (int)digits : ~(int)digits);
    }
    float *out = NEW(float, COUNT);
    const double *origins[] = {NULL, (double[]){0.1, -5e5, 3}};
    for (int i = 0; i < 2; i++) {
        hash_number(nt_parse_float_list((uint8_t *)reals, real_size, origins[i], out, COUNT));
        hash_floats(out, COUNT);
    }
    int32_t *integers = NEW(int32_t, COUNT);
    hash_number(nt_parse_integer_list((uint8_t *)wholes, whole_size, integers, COUNT));
    hash_bytes(integers, COUNT * sizeof *integers);
}

const subject text_subjects[] = {
    {"obj-text", obj_text},
    {"number-lists", number_lists},
    {NULL, NULL},
};
