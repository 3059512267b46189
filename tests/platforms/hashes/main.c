/* Prints "subject set threads hash" for each instruction set at hand, on one thread and on five. */
#include <stdio.h>
#include <stdlib.h>

#include "hashes.h"

nt_arena scratch;
static nt_arena arena;
static uint64_t hash, random_state;

void require(nt_status status)
{
    if (status != NT_OK)
        abort();
}

void *zeroed(size_t count, size_t size)
{
    void *memory = nt_allocate(&arena, count, size);
    require(memory ? NT_OK : NT_NO_MEMORY);
    return memset(memory, 0, count * size);
}

uint32_t random_below(uint32_t limit)
{
    random_state = random_state * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)((random_state >> 32) * limit >> 32);
}

uint8_t *random_bytes(size_t count)
{
    uint8_t *bytes = NEW(uint8_t, count);
    for (size_t i = 0; i < count; i++)
        bytes[i] = (uint8_t)random_below(256);
    return bytes;
}

float *random_floats(size_t count, float low, float high)
{
    float *values = NEW(float, count);
    for (size_t i = 0; i < count; i++)
        values[i] = low + (high - low) * ((float)random_below(1 << 24) / (1 << 24));
    return values;
}

float *awkward_floats(size_t count, float low, float high)
{
    static const float extremes[] = {0.0f, -0.0f, 1e-42f, -1e-22f, 1e19f, -2e38f};
    float *values = random_floats(count, low, high);
    for (size_t i = 0; i < count; i += 1 + random_below(200))
        values[i] = extremes[random_below(6)];
    return values;
}

double *random_doubles(size_t count, double low, double high)
{
    double *values = NEW(double, count);
    for (size_t i = 0; i < count; i++)
        values[i] = low + (high - low) * (random_below(UINT32_MAX) / (double)UINT32_MAX);
    return values;
}

float *upward_vectors(size_t count)
{
    float *vectors = random_floats(3 * count, -1, 1);
    for (size_t i = 0; i < count; i++)
        vectors[3 * i + 2] += 1.01f;
    return vectors;
}

static void hash_word(uint64_t word)
{
    hash = (hash ^ word) * 0x9e3779b97f4a7c15u;
    hash ^= hash >> 32;
}

void hash_number(size_t number)
{
    hash_word(number);
}

void hash_bytes(const void *bytes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        hash_word(((const uint8_t *)bytes)[i]);
}

void hash_floats(const float *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        hash_word(isnan(values[i]) ? UINT64_MAX : nt_float_bits(values[i]));
}

void hash_doubles(const double *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint64_t bits;
        memcpy(&bits, values + i, sizeof bits);
        hash_word(isnan(values[i]) ? UINT64_MAX : bits);
    }
}

static void print_hashes(const subject *tested)
{
    static const char *const sets[] = {"baseline", "avx2", "avx512"};
    for (int set = NT_BASELINE; set <= (int)nt_widest_isa(); set++) {
        for (int threads = 1; threads <= 5; threads += 4) {
            nt_set_isa((nt_isa)set);
            nt_set_thread_count((size_t)threads);
            hash = random_state = 1;
            nt_open_crew();
            tested->run();
            nt_close_crew();
            if (nt_crew_has_helpers())
                abort();
            nt_release(&arena);
            nt_release(&scratch);
            printf("%s %s %d %08x%08x\n", tested->name, sets[set], threads, (unsigned)(hash >> 32),
                   (unsigned)hash);
            fflush(stdout);
        }
    }
}

int main(void)
{
    const subject *tables[] = {atlas_subjects,   fit_subjects,      mapping_subjects,
                               mesh_subjects,    meshopt_subjects,  normal_map_subjects,
                               patch_subjects,   runtime_subjects,  text_subjects,
                               texture_subjects, transform_subjects};
    for (size_t i = 0; i < sizeof tables / sizeof *tables; i++)
        for (const subject *tested = tables[i]; tested->name; tested++)
            print_hashes(tested);
    return 0;
}
