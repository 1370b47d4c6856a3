/* Sums over arrays of float32, each in one pass. Their callers have the same in NumPy.
 *
 * The loops over lanes are written for the compiler to vectorise. A block is short enough for
 * sums in float32.
 */

#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <float.h>
#include <math.h>
#include <stdint.h>

#define BLOCK 1024
#define LANES 8

#if defined(__GNUC__) && !defined(__clang__) && defined(__x86_64__) && defined(__GLIBC__)
#define VECTORISED __attribute__((target_clones("avx2", "default"), optimize("O3")))
#else
#define VECTORISED
#endif

/* Elements need not be aligned. */
typedef float Element __attribute__((aligned(1), may_alias));

typedef struct {
    double sum, abs_sum, squares, sketch[LANES];
    float low, high;
    long long zeros;
} Sums;

typedef struct {
    double difference, before;
    int has_moved;
} Change;

typedef struct {
    double product, target, golden, gap, ulps;
    float max_absolute, max_relative, max_ulps;
    long long within_one, within_five;
} Gaps;

VECTORISED static void add_block(Sums *sums, const Element *block, const Element *weights,
                                 double weight) {
    float sum[LANES] = {0}, abs_sum[LANES] = {0}, squares[LANES] = {0}, sketch[LANES] = {0};
    float low[LANES], high[LANES];
    int zeros[LANES] = {0};
    for (int lane = 0; lane < LANES; lane++) low[lane] = high[lane] = block[0];
    for (int at = 0; at < BLOCK; at += LANES) {
#pragma GCC unroll 1
        for (int lane = 0; lane < LANES; lane++) {
            float x = block[at + lane];
            sum[lane] += x;
            abs_sum[lane] += fabsf(x);
            squares[lane] += x * x;
            sketch[lane] += x * weights[at + lane];
            low[lane] = x < low[lane] ? x : low[lane];
            high[lane] = x > high[lane] ? x : high[lane];
            zeros[lane] += x == 0;
        }
    }
    for (int lane = 0; lane < LANES; lane++) {
        sums->sum += sum[lane];
        sums->abs_sum += abs_sum[lane];
        sums->squares += squares[lane];
        sums->sketch[lane] += weight * sketch[lane];
        sums->low = low[lane] < sums->low ? low[lane] : sums->low;
        sums->high = high[lane] > sums->high ? high[lane] : sums->high;
        sums->zeros += zeros[lane];
    }
}

static void add_rest(Sums *sums, const Element *rest, size_t count, const Element *weights,
                     double weight) {
    for (size_t place = 0; place < count; place++) {
        float x = rest[place];
        sums->sum += x;
        sums->abs_sum += fabs(x);
        sums->squares += (double)x * x;
        sums->sketch[place % LANES] += weight * weights[place] * x;
        sums->low = x < sums->low ? x : sums->low;
        sums->high = x > sums->high ? x : sums->high;
        sums->zeros += x == 0;
    }
}

/* `count` is a multiple of LANES. */
VECTORISED static void compare_block(Change *change, const Element *old, const Element *new,
                                     size_t count, float rtol, float atol) {
    float difference[LANES] = {0}, before[LANES] = {0};
    int moved[LANES] = {0};
    for (size_t at = 0; at < count; at += LANES) {
#pragma GCC unroll 1
        for (int lane = 0; lane < LANES; lane++) {
            float apart = fabsf(new[at + lane] - old[at + lane]), size = fabsf(old[at + lane]);
            difference[lane] += apart;
            before[lane] += size;
            moved[lane] |= apart > atol + rtol * size;
        }
    }
    for (int lane = 0; lane < LANES; lane++) {
        change->difference += difference[lane];
        change->before += before[lane];
        change->has_moved |= moved[lane];
    }
}

/* `count` is a multiple of LANES. An ulp is counted as the power of two at or below the larger. */
VECTORISED static void gap_block(Gaps *gaps, const Element *target, const Element *golden,
                                 size_t count, float least_normal) {
    float product[LANES] = {0}, ours[LANES] = {0}, theirs[LANES] = {0}, gap[LANES] = {0};
    float ulps[LANES] = {0}, absolute[LANES] = {0}, relative[LANES] = {0}, most_ulps[LANES] = {0};
    int one[LANES] = {0}, five[LANES] = {0};
    for (size_t at = 0; at < count; at += LANES) {
#pragma GCC unroll 1
        for (int lane = 0; lane < LANES; lane++) {
            float t = target[at + lane], g = golden[at + lane], apart = fabsf(t - g);
            union { float value; uint32_t bits; } power = {Py_MAX(fabsf(t), fabsf(g))};
            power.bits &= 0x7F800000;
            union { float value; uint32_t bits; } size = {fabsf(g)}, epsilon = {FLT_EPSILON};
            size.bits |= size.bits ? 0 : epsilon.bits;
            float steps = apart / Py_MAX(power.value, least_normal), share = apart / size.value;
            product[lane] += t * g;
            ours[lane] += t * t;
            theirs[lane] += g * g;
            gap[lane] += apart * apart;
            ulps[lane] += steps;
            absolute[lane] = Py_MAX(apart, absolute[lane]);
            relative[lane] = Py_MAX(share, relative[lane]);
            most_ulps[lane] = Py_MAX(steps, most_ulps[lane]);
            one[lane] += share < 0.001f;
            five[lane] += share < 0.005f;
        }
    }
    for (int lane = 0; lane < LANES; lane++) {
        gaps->product += product[lane];
        gaps->target += ours[lane];
        gaps->golden += theirs[lane];
        gaps->gap += gap[lane];
        gaps->ulps += ulps[lane];
        gaps->max_absolute = Py_MAX(absolute[lane], gaps->max_absolute);
        gaps->max_relative = Py_MAX(relative[lane], gaps->max_relative);
        gaps->max_ulps = Py_MAX(most_ulps[lane], gaps->max_ulps);
        gaps->within_one += one[lane];
        gaps->within_five += five[lane];
    }
}

static PyObject *sums_of(PyObject *module, PyObject *arguments) {
    Py_buffer data, weights;
    unsigned long long block;
    if (!PyArg_ParseTuple(arguments, "y*y*K", &data, &weights, &block)) return NULL;
    Sums sums = {.low = INFINITY, .high = -INFINITY};
    int fits = weights.len == BLOCK * sizeof(float);
    size_t count = (size_t)data.len / sizeof(float);
    Py_BEGIN_ALLOW_THREADS
    for (size_t at = 0; fits && at < count; at += BLOCK, block++) {
        const Element *start = (const Element *)data.buf + at;
        double weight = 0.5 + (double)(block * 2654435761u % 4294967296u) / 4294967296.0;
        if (count - at >= BLOCK) add_block(&sums, start, weights.buf, weight);
        else add_rest(&sums, start, count - at, weights.buf, weight);
    }
    Py_END_ALLOW_THREADS
    PyBuffer_Release(&data);
    PyBuffer_Release(&weights);
    if (!fits) return PyErr_Format(PyExc_ValueError, "expected %d weights", BLOCK);
    const double *s = sums.sketch;
    return Py_BuildValue("dddddL(dddddddd)", sums.sum, sums.abs_sum, sums.squares, (double)sums.low,
                         (double)sums.high, sums.zeros, s[0], s[1], s[2], s[3], s[4], s[5], s[6], s[7]);
}

static PyObject *distance(PyObject *module, PyObject *arguments) {
    Py_buffer old, new;
    float rtol, atol, rests[2][LANES] = {{0}};
    if (!PyArg_ParseTuple(arguments, "y*y*ff", &old, &new, &rtol, &atol)) return NULL;
    Change change = {0};
    size_t count = (size_t)Py_MIN(old.len, new.len) / sizeof(float), whole = count - count % LANES;
    const Element *earlier = old.buf, *later = new.buf;
    Py_BEGIN_ALLOW_THREADS
    for (size_t at = 0; at < whole; at += BLOCK)
        compare_block(&change, earlier + at, later + at, Py_MIN(whole - at, BLOCK), rtol, atol);
    for (size_t at = whole; at < count; at++) {
        rests[0][at - whole] = earlier[at];
        rests[1][at - whole] = later[at];
    }
    compare_block(&change, rests[0], rests[1], LANES, rtol, atol);
    Py_END_ALLOW_THREADS
    PyBuffer_Release(&old);
    PyBuffer_Release(&new);
    return Py_BuildValue("ddN", change.difference, change.before, PyBool_FromLong(!change.has_moved));
}

/* Of whole lanes only. It first returns how many elements those are. */
static PyObject *gaps_of(PyObject *module, PyObject *arguments) {
    Py_buffer target, golden;
    float least_normal;
    if (!PyArg_ParseTuple(arguments, "y*y*f", &target, &golden, &least_normal)) return NULL;
    Gaps g = {0};
    size_t count = (size_t)Py_MIN(target.len, golden.len) / sizeof(float) / LANES * LANES;
    const Element *ours = target.buf, *theirs = golden.buf;
    Py_BEGIN_ALLOW_THREADS
    for (size_t at = 0; at < count; at += BLOCK)
        gap_block(&g, ours + at, theirs + at, Py_MIN(count - at, BLOCK), least_normal);
    Py_END_ALLOW_THREADS
    PyBuffer_Release(&target);
    PyBuffer_Release(&golden);
    return Py_BuildValue("nddddddddLL", (Py_ssize_t)count, g.product, g.target, g.golden, g.gap,
                         g.ulps, (double)g.max_absolute, (double)g.max_relative, (double)g.max_ulps,
                         g.within_one, g.within_five);
}

static PyMethodDef methods[] = {
    {"gaps_of", gaps_of, METH_VARARGS, NULL},
    {"sums_of", sums_of, METH_VARARGS, NULL},
    {"distance", distance, METH_VARARGS, NULL},
    {NULL, NULL, 0, NULL},
};
static struct PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_figures", NULL, -1, methods};

PyMODINIT_FUNC PyInit__figures(void) { return PyModule_Create(&definition); }
