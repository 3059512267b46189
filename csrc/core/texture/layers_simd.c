#include "texture/layers.h"

/* Channels are alike, so a block keeps them interleaved, up to GROUP at a time. */
enum { GROUP = 4 };
typedef float interleaved[GROUP * NT_BLOCK];

typedef struct part {
    size_t first, count, channel, width;
} part;

NT_INLINE void spread(float *restrict values, nt_rows rows, bool grey, part p, size_t width)
{
    size_t channel = grey ? 0 : p.channel;
    if (!grey && rows.step == (ptrdiff_t)(width * sizeof(float))) {
        memcpy(values, (const float *)nt_row(rows, p.first) + channel, p.count * (size_t)rows.step);
        return;
    }
    for (size_t lane = 0; lane < p.count; lane++) {
        const float *row = (const float *)nt_row(rows, p.first + lane) + channel;
        for (size_t c = 0; c < width; c++)
            values[lane * width + c] = row[grey ? 0 : c];
    }
}

static void load(float *values, nt_rows rows, bool grey, part p)
{
    if (p.width == 3)
        spread(values, rows, grey, p, 3);
    else if (p.width == 4)
        spread(values, rows, grey, p, 4);
    else
        spread(values, rows, grey, p, p.width);
}

NT_INLINE float combine(nt_layer_mode mode, float base, float layer, float weight)
{
    float sum = base + (mode == NT_LAYER_SUBTRACT     ? -layer
                        : mode == NT_LAYER_ADD_SIGNED ? layer - 0.5f
                                                      : layer);
    float full = mode == NT_LAYER_MULTIPLY ? base * layer : mode == NT_LAYER_REPLACE ? layer : sum;
    return weight == 1 ? full : weight == 0 ? base : base + weight * (full - base);
}

static void combine_part(const nt_layers_job *job, part p)
{
    interleaved base, layer, weight;
    load(base, job->base, job->grey_base, p);
    load(layer, job->layer, job->grey_layer, p);
    load(weight, job->weight, true, p);
    nt_layer_mode mode = job->mode;
    for (size_t i = 0; i < p.count * p.width; i++)
        base[i] = combine(mode, base[i], layer[i], weight[i]);

    float *out = job->out + p.first * job->channels + p.channel;
    if (p.width == job->channels)
        memcpy(out, base, p.count * p.width * sizeof *out);
    else
        for (size_t lane = 0; lane < p.count; lane++)
            memcpy(out + lane * job->channels, base + lane * p.width, p.width * sizeof *out);
}

void NT_KERNEL(nt_combine_layer_range)(void *context, nt_range range)
{
    const nt_layers_job *job = context;
    for (size_t first = range.begin; first < range.end; first += NT_BLOCK)
        for (size_t channel = 0; channel < job->channels; channel += GROUP)
            combine_part(job, (part){first, nt_min_size(NT_BLOCK, range.end - first), channel,
                                     nt_min_size(GROUP, job->channels - channel)});
}
