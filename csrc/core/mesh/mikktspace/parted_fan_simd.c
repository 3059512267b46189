/* Lanes are the corners that receive, so each still takes its sum in triangle order. */
#include "mesh/mikktspace/parted_fan.h"

typedef struct receivers {
    nt_lanes s[3], t[3], sums[ALL_CHANNELS][3];
    uint32_t face[NT_BLOCK], loose[NT_BLOCK], joined[NT_BLOCK];
    size_t lanes; /* a multiple of the widest vector, so that no loop has a scalar tail */
} receivers;

static void describe(nt_fan_member *member, const nt_mikk *mikk)
{
    uint32_t corner = member->corner;
    triangle_basis basis = basis_of_triangle(mikk, corner / 3);
    nt_vec3 normal = nt_normal(mikk->mesh, source_of(mikk, corner));
    member->s = flat(basis.s, normal);
    member->t = flat(basis.t, normal);
    member->face = face_of(mikk, corner);
    member->loose = mikk->kinds[corner / 3] & KIND_LOOSE;
    for (int channel = 0; channel < mikk->channels; channel++)
        member->terms[channel] = record_of(mikk, channel, corner)->value;
}

static void load_receivers(receivers *block, const nt_fan_member *members, size_t count)
{
    block->lanes = (count + 15) / 16 * 16;
    for (size_t lane = 0; lane < block->lanes; lane++) {
        const nt_fan_member *member = &members[nt_min_size(lane, count - 1)];
        nt_set_lane(block->s, lane, member->s);
        nt_set_lane(block->t, lane, member->t);
        block->face[lane] = member->face;
        block->loose[lane] = member->loose;
    }
    memset(block->sums, 0, sizeof block->sums);
}

/* Returns whether any receiver refused it. */
static bool offer(receivers *restrict block, nt_fan_member giver, int channels, float limit)
{
    size_t lanes = block->lanes;
    uint32_t all = 1;
    for (size_t lane = 0; lane < lanes; lane++) {
        bool near = (int)(nt_dot(nt_get_lane(block->s, lane), giver.s) > limit) &
                    (nt_dot(nt_get_lane(block->t, lane), giver.t) > limit);
        all &= block->joined[lane] = block->loose[lane] | (block->face[lane] == giver.face) | near;
    }
    for (int channel = 0; channel < channels; channel++) {
        nt_vec3 term = giver.terms[channel];
        for (size_t lane = 0; lane < lanes; lane++)
            nt_set_lane(block->sums[channel], lane,
                        nt_add(nt_get_lane(block->sums[channel], lane),
                               kept_if(block->joined[lane], term)));
    }
    return !all;
}

void NT_KERNEL(nt_average_parted_fan)(void *context, nt_range range)
{
    nt_parted_fan *fan = context;
    const nt_mikk *mikk = fan->mikk;
    NT_ALIGNED receivers block;
    for (size_t i = 0; i < range.end; i++)
        describe(&fan->members[i], mikk);

    for (size_t first = 0; first < range.end; first += NT_BLOCK) {
        size_t count = nt_min_size(NT_BLOCK, range.end - first);
        load_receivers(&block, fan->members + first, count);
        for (size_t i = 0; i < range.end; i++)
            if (!fan->members[i].loose)
                fan->parted |=
                    offer(&block, fan->members[i], mikk->channels, mikk->options.split_cosine);
        for (int channel = 0; channel < mikk->channels; channel++)
            for (size_t lane = 0; lane < count; lane++)
                *record_of(mikk, channel, fan->members[first + lane].corner) = (record){
                    finish_sum(channel, nt_get_lane(block.sums[channel], lane)), fan->sign};
    }
}
