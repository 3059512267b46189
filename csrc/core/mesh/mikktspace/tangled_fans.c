/* Rules 4 to 6 for the vertices that are not one simple fan. */
#include "mesh/mikktspace/fans.h"
#include "mesh/mikktspace/parted_fan.h"

enum { GRAIN = 2048 };

/* Each worker has room for this many corners. The few vertices with more share one larger room. */
enum { WORKER_VALENCE = MAX_PARTED_FAN };

typedef struct workspace {
    nt_ring ring;
    nt_fan_member *members;
} workspace;

typedef struct tangle_job {
    nt_mikk *mikk;
    workspace *rooms;
} tangle_job;

/* A fan's entries in increasing order, as a linked list. */
typedef struct fan_list {
    uint32_t first;
    const uint32_t *later;
    float sign;
} fan_list;

static void average_whole(const nt_mikk *mikk, const nt_fans *fans, fan_list fan)
{
    for (int channel = 0; channel < mikk->channels; channel++) {
        nt_vec3 sum = {0, 0, 0};
        for (uint32_t i = fan.first; i != NT_NONE; i = fan.later[i])
            sum = nt_add(sum, record_of(mikk, channel, fans->corners[i])->value);
        record mean = {finish_sum(channel, sum), fan.sign};
        for (uint32_t i = fan.first; i != NT_NONE; i = fan.later[i])
            *record_of(mikk, channel, fans->corners[i]) = mean;
    }
}

/* Returns whether all its corners are known to have got equal frames, in every channel. */
static bool average_fan(const nt_mikk *mikk, const nt_fans *fans, fan_list fan,
                        nt_fan_member *members)
{
    size_t size = 0;
    uint32_t tags = 0;
    for (uint32_t i = fan.first; i != NT_NONE; i = fan.later[i], size++) {
        uint32_t tag = nt_float_bits(record_of(mikk, TANGENT, fans->corners[i])->tag);
        if (!(tag & TAG_LOOSE)) /* a direction that points no way at all may be NaN */
            tags |= tag | (may_part(tag) ? TAG_WILD : 0);
        if (size < MAX_PARTED_FAN)
            members[size].corner = fans->corners[i];
    }

    nt_parted_fan job = {mikk, members, fan.sign, false};
    if (size == 1 || size > MAX_PARTED_FAN || (mikk->options.split_cosine == -1 && !may_part(tags)))
        average_whole(mikk, fans, fan);
    else
        NT_DISPATCH(nt_average_parted_fan)(&job, (nt_range){0, size, 0});
    return !job.parted && !(tags & TAG_WILD);
}

static bool have_equal_frames(const nt_mikk *mikk, uint32_t a, uint32_t b)
{
    bool equal = true;
    for (int channel = 0; channel < mikk->channels; channel++)
        equal &= nt_equal(record_of(mikk, channel, a)->value, record_of(mikk, channel, b)->value);
    return equal;
}

/* Rule 6, into `kept`, whose fan started later. Equal tangents are normalised again if the frames
 * differ elsewhere, so where that would change a bit, the other channels are needed after all. */
static void merge_frames(nt_mikk *mikk, uint32_t kept, uint32_t other, bool surely_equal)
{
    if (have_equal_frames(mikk, kept, other)) {
        nt_vec3 tangent = record_of(mikk, TANGENT, kept)->value;
        if (mikk->channels == 1 && !surely_equal &&
            !nt_equal(tangent, unit(nt_add(tangent, tangent))))
            nt_atomic_store(&mikk->found.needs_all_channels, true);
        return;
    }
    for (int channel = 0; channel < mikk->channels; channel++) {
        nt_vec3 *value = &record_of(mikk, channel, kept)->value;
        nt_vec3 sum = nt_add(*value, record_of(mikk, channel, other)->value);
        *value = channel == MAGNITUDES ? nt_scale(0.5f, sum) : unit(sum);
    }
}

/* The two halves of a quad are consecutive triangles, so they are adjacent in a vertex's list. */
static void merge_diagonals(nt_mikk *mikk, const nt_fans *fans, bool even)
{
    for (size_t i = 1; i < fans->count; i++) {
        uint32_t a = fans->corners[i - 1], b = fans->corners[i];
        if (source_of(mikk, a) != source_of(mikk, b) ||
            (mikk->cut.has_polygons && nt_face_size(mikk->mesh, face_of(mikk, a)) != 4))
            continue;
        uint32_t a_fan = fans->starter[i - 1], b_fan = fans->starter[i];
        bool b_wins = a_fan == NT_NONE || (b_fan != NT_NONE && b_fan > a_fan);
        uint32_t kept = b_wins ? b : a, other = b_wins ? a : b;
        if (a_fan != NT_NONE && b_fan != NT_NONE)
            merge_frames(mikk, kept, other, even && a_fan == b_fan);
        copy_frame(mikk, other, kept);
    }
}

static void note_unusable(nt_mikk *mikk, const nt_fans *fans)
{
    nt_vec3 normal = nt_normal(mikk->mesh, source_of(mikk, fans->corners[0]));
    bool usable = true;
    for (size_t i = 0; i < fans->count; i++)
        usable &= nt_is_usable(record_of(mikk, TANGENT, fans->corners[i])->value, normal);
    nt_atomic_max(&mikk->found.unusable, !usable);
}

/* Gives each corner the one that started its fan, or NT_NONE unless its frame is that fan's plain
 * sum. The corners of simple vertices are not written. */
static void note_fans(const nt_mikk *mikk, const nt_fans *fans, bool even)
{
    for (size_t i = 0; i < fans->count; i++)
        mikk->fans[fans->corners[i]] =
            even && fans->starter[i] != NT_NONE ? fans->corners[fans->starter[i]] : NT_NONE;
}

static void average_vertex(nt_mikk *mikk, size_t vertex, const workspace *room)
{
    /* Once the ring is linked its inputs and its working space are free, and hold the fans. */
    nt_fans fans = nt_link_vertex(mikk, vertex, &room->ring, room->ring.table, room->ring.next);
    uint32_t *first = room->ring.previous, *later = room->ring.queue;
    for (uint32_t i = 0; i < fans.count; i++) {
        nt_try_fan(mikk, &fans, i);
        first[i] = NT_NONE;
    }
    for (uint32_t i = (uint32_t)fans.count; i-- > 0;) {
        if (fans.starter[i] == NT_NONE) {
            set_default_frame(mikk, fans.corners[i]);
        } else {
            later[i] = first[fans.starter[i]];
            first[fans.starter[i]] = i;
        }
    }

    bool even = true;
    for (uint32_t i = 0; i < fans.count; i++)
        if (fans.starter[i] == i) {
            float sign = mikk->kinds[fans.corners[i] / 3] & KIND_POSITIVE ? 1.0f : -1.0f;
            even &= average_fan(mikk, &fans, (fan_list){first[i], later, sign}, room->members);
        }
    if (mikk->cut.pieces)
        merge_diagonals(mikk, &fans, even);
    note_unusable(mikk, &fans);
    if (mikk->fans)
        note_fans(mikk, &fans, even);
    mikk->pending[vertex] = VERTEX_DONE;
}

static void average_vertices(nt_mikk *mikk, nt_range range, const workspace *room, size_t capacity)
{
    for (size_t vertex = range.begin; vertex < range.end; vertex++)
        if (mikk->pending[vertex] && valence_of(mikk, vertex) <= capacity)
            average_vertex(mikk, vertex, room);
}

static void average_range(void *context, nt_range range)
{
    const tangle_job *job = context;
    average_vertices(job->mikk, range, &job->rooms[range.worker], WORKER_VALENCE);
}

nt_status nt_average_tangled_fans(nt_mikk *mikk, nt_arena *scratch)
{
    size_t vertex_count = mikk->vertices.count, largest = mikk->found.pending_valence;
    size_t workers = nt_worker_count(vertex_count, 4 * GRAIN);
    size_t capacity = nt_min_size(largest, WORKER_VALENCE);
    tangle_job job = {mikk, NULL};
    NT_ALLOCATE(job.rooms, workers, scratch);
    for (size_t worker = 0; worker < workers; worker++) {
        NT_TRY(nt_allocate_ring(&job.rooms[worker].ring, capacity, scratch));
        NT_ALLOCATE(job.rooms[worker].members, capacity, scratch);
    }
    nt_run_workers(average_range, &job, vertex_count, GRAIN, workers);

    if (largest > capacity) {
        for (size_t worker = 0; worker < workers; worker++) {
            nt_free(scratch, job.rooms[worker].ring.next);
            nt_free(scratch, worker > 0 ? job.rooms[worker].members : NULL);
        }
        NT_TRY(nt_allocate_ring(&job.rooms[0].ring, largest, scratch));
        average_vertices(mikk, (nt_range){0, vertex_count, 0}, &job.rooms[0], largest);
    }
    return NT_OK;
}
