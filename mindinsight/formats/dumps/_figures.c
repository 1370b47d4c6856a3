/* Sums over arrays of float32, each in one pass. figures.py has the same in NumPy.
 *
 * The loops over lanes are written for the compiler to vectorise. A block is short enough for
 * sums in float32.
 */

#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <math.h>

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

static PyMethodDef methods[] = {
    {"sums_of", sums_of, METH_VARARGS, NULL},
    {"distance", distance, METH_VARARGS, NULL},
    {NULL, NULL, 0, NULL},
};
static struct PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_figures", NULL, -1, methods};

PyMODINIT_FUNC PyInit__figures(void) { return PyModule_Create(&definition); }
