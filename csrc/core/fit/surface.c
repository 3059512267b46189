/* The surface is P = X + h D. The step between neighbours i and j lies across their mean normal m:
 *
 *     m . (X_j - X_i) + h_j (m . D_j) - h_i (m . D_i) = 0
 *
 * Each equation is divided by its step's length, so that its residual is an angle. They are solved
 * by least squares, and once more with less weight on those that missed. The solver is conjugate
 * gradients, preconditioned by the diagonal at every level of the points' tree, after Bramble,
 * Pasciak and Xu, "Parallel multilevel preconditioners" (1990). It is serial, so sums keep their
 * order. */
#include "fit/surface.h"

#include "math/vec3.h"

enum { FAN = 4, MOST_LEVELS = 17 };   /* a node of the preconditioner joins FAN of those below */
static const float SHARP = 0.1f;      /* normals this far apart have a poor mean: half the weight */
static const float OUTLYING = 0.02f;  /* the residual past which an equation counts less */
static const double TOLERANCE = 1e-8; /* of the first squared gradient */

/* offset + at_j * h[j] - at_i * h[i] = 0, weighted. */
typedef struct equation {
    float at_i, at_j, offset;
} equation;

/* `inverses` and `sums` hold every level, the points first. */
typedef struct solver {
    nt_fit_job job;
    equation *equations;
    float *pulls, *gradient, *direction, *product, *inverses, *sums;
    size_t starts[MOST_LEVELS + 1], levels;
} solver;

/* What a pair gives at the present heights. */
typedef struct pair_state {
    nt_vec3 normal, step, raised;
    float turn; /* the squared distance between its normals */
} pair_state;

static pair_state state_of(const nt_fit_job *job, size_t i, size_t j)
{
    const float *positions = job->cloud.positions, *rays = job->cloud.rays;
    nt_vec3 a = nt_load(job->normals + 3 * i), b = nt_load(job->normals + 3 * j);
    nt_vec3 sum = nt_add(a, b), gap = nt_sub(a, b);
    nt_vec3 step = nt_sub(nt_load(positions + 3 * j), nt_load(positions + 3 * i));
    nt_vec3 rise = nt_sub(nt_scale(job->heights[j], nt_load(rays + 3 * j)),
                          nt_scale(job->heights[i], nt_load(rays + 3 * i)));
    nt_vec3 normal = nt_scale(1 / nt_max(nt_length(sum), 1e-6f), sum);
    return (pair_state){normal, step, nt_add(step, rise), nt_dot(gap, gap)};
}

static void write_equations(solver *s, bool is_robust)
{
    const nt_fit_job *job = &s->job;
    for (size_t e = 0; e < job->pair_count; e++) {
        size_t i = job->pairs[2 * e], j = job->pairs[2 * e + 1];
        pair_state l = state_of(job, i, j);
        float per_length = 1 / nt_max(nt_length(l.step), 1e-12f);
        float weight = per_length / (1 + l.turn / (SHARP * SHARP));
        if (is_robust) {
            float miss = nt_dot(l.normal, l.raised) * per_length / OUTLYING;
            weight /= sqrtf(sqrtf(1 + miss * miss));
        } else {
            float pull = (float)job->pull * per_length;
            s->pulls[i] += pull * pull, s->pulls[j] += pull * pull;
        }
        nt_vec3 m = nt_scale(weight, l.normal);
        s->equations[e] =
            (equation){nt_dot(m, nt_load(job->cloud.rays + 3 * i)),
                       nt_dot(m, nt_load(job->cloud.rays + 3 * j)), nt_dot(m, l.step)};
    }
}

static void sum_upwards(const solver *s, float *values)
{
    for (size_t level = 1; level < s->levels; level++) {
        const float *below = values + s->starts[level - 1];
        size_t count = s->starts[level] - s->starts[level - 1];
        for (size_t first = 0; first < count; first += FAN) {
            float sum = 0;
            for (size_t i = first; i < nt_min_size(first + FAN, count); i++)
                sum += below[i];
            values[s->starts[level] + first / FAN] = sum;
        }
    }
}

/* A node's diagonal is the cost of raising all its points by one. A pair within it costs little,
 * and that is summed upwards like the pull. */
static void invert_diagonals(solver *s)
{
    size_t total = s->starts[s->levels];
    float *within = s->sums;
    memset(s->inverses, 0, total * sizeof(float));
    memset(within, 0, total * sizeof(float));
    memcpy(within, s->pulls, s->job.cloud.count * sizeof(float));
    for (size_t e = 0; e < s->job.pair_count; e++) {
        equation q = s->equations[e];
        size_t i = s->job.pairs[2 * e], j = s->job.pairs[2 * e + 1];
        within[i] += (q.at_j - q.at_i) * (q.at_j - q.at_i);
        for (size_t level = 0; i != j; level++, i /= FAN, j /= FAN) {
            s->inverses[s->starts[level] + i] += q.at_i * q.at_i;
            s->inverses[s->starts[level] + j] += q.at_j * q.at_j;
        }
    }
    sum_upwards(s, within);
    for (size_t i = 0; i < total; i++) {
        float diagonal = s->inverses[i] + within[i];
        s->inverses[i] = diagonal > 1e-30f ? 1 / diagonal : 0;
    }
}

/* Leaves the preconditioned gradient at the start of `sums`. */
static void precondition(solver *s)
{
    memcpy(s->sums, s->gradient, s->job.cloud.count * sizeof(float));
    sum_upwards(s, s->sums);
    for (size_t i = 0; i < s->starts[s->levels]; i++)
        s->sums[i] *= s->inverses[i];
    for (size_t level = s->levels - 1; level > 0; level--) {
        float *below = s->sums + s->starts[level - 1];
        const float *above = s->sums + s->starts[level];
        for (size_t i = 0; i < s->starts[level] - s->starts[level - 1]; i++)
            below[i] += above[i / FAN];
    }
}

/* out = A^T (A x + share * offsets), with the pull. */
static void multiply(const solver *s, const float *restrict x, float share, float *restrict out)
{
    for (size_t i = 0; i < s->job.cloud.count; i++)
        out[i] = s->pulls[i] * x[i];
    for (size_t e = 0; e < s->job.pair_count; e++) {
        equation q = s->equations[e];
        size_t i = s->job.pairs[2 * e], j = s->job.pairs[2 * e + 1];
        float residual = (q.at_j * x[j] - q.at_i * x[i]) + share * q.offset;
        out[i] -= q.at_i * residual;
        out[j] += q.at_j * residual;
    }
}

/* In eight sums side by side, which vectorise without being reordered. */
static double inner_product(const float *a, const float *b, size_t count)
{
    double sums[8] = {0}, total = 0;
    size_t i = 0;
    for (; i + 8 <= count; i += 8)
        for (size_t k = 0; k < 8; k++)
            sums[k] += (double)a[i + k] * b[i + k];
    for (; i < count; i++)
        total += (double)a[i] * b[i];
    for (size_t k = 0; k < 8; k++)
        total += sums[k];
    return total;
}

static void solve(solver *s)
{
    size_t count = s->job.cloud.count;
    double first = 0, previous = 0;
    invert_diagonals(s);
    multiply(s, s->job.heights, 1, s->gradient);
    memset(s->direction, 0, count * sizeof(float));
    for (size_t step = 0; step < s->job.steps; step++) {
        precondition(s);
        double size = inner_product(s->gradient, s->sums, count);
        first = step ? first : size;
        if (!(size > TOLERANCE * first))
            break;
        float kept = step ? (float)(size / previous) : 0;
        for (size_t i = 0; i < count; i++)
            s->direction[i] = kept * s->direction[i] - s->sums[i];
        multiply(s, s->direction, 0, s->product);
        double curvature = inner_product(s->direction, s->product, count);
        if (!(curvature > 0))
            break;
        float stride = (float)(size / curvature);
        for (size_t i = 0; i < count; i++) {
            s->job.heights[i] += stride * s->direction[i];
            s->gradient[i] += stride * s->product[i];
        }
        previous = size;
    }
}

/* Against the raised step, or else any normals would fit a sphere that has shrunk. */
static void measure_misfits(const nt_fit_job *job)
{
    for (size_t e = 0; e < job->pair_count; e++) {
        pair_state l = state_of(job, job->pairs[2 * e], job->pairs[2 * e + 1]);
        job->misfits[e] = fabsf(nt_dot(l.normal, l.raised)) / nt_max(nt_length(l.raised), 1e-12f);
    }
}

static nt_status allocate(solver *s, nt_arena *scratch)
{
    size_t count = s->job.cloud.count;
    for (size_t nodes = count;; nodes = (nodes + FAN - 1) / FAN) {
        s->starts[s->levels + 1] = s->starts[s->levels] + nodes;
        s->levels++;
        if (nodes <= 1)
            break;
    }
    NT_ALLOCATE(s->equations, s->job.pair_count, scratch);
    NT_ALLOCATE(s->pulls, count, scratch);
    NT_ALLOCATE(s->gradient, count, scratch);
    NT_ALLOCATE(s->direction, count, scratch);
    NT_ALLOCATE(s->product, count, scratch);
    NT_ALLOCATE(s->inverses, s->starts[s->levels], scratch);
    NT_ALLOCATE(s->sums, s->starts[s->levels], scratch);
    return NT_OK;
}

nt_status nt_fit_surface(nt_fit_job job, nt_arena *scratch)
{
    NT_ASSERT_EACH(k, 2 * job.pair_count, job.pairs[k] < job.cloud.count);
    solver s = {.job = job};
    NT_TRY(allocate(&s, scratch));
    memset(job.heights, 0, job.cloud.count * sizeof(float));
    memset(s.pulls, 0, job.cloud.count * sizeof(float));
    write_equations(&s, false);
    solve(&s);
    write_equations(&s, true);
    solve(&s);
    measure_misfits(&job);
    return NT_OK;
}
