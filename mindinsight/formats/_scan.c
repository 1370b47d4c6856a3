/* The fast path for event files: records that hold nothing but scalars.
 *
 * It accepts only the plain encodings that real writers produce, with both checksums right, and
 * stops at anything else. event_scan.py then gives that one record to protobuf and calls again.
 * So damage, other kinds of value and unusual encodings are handled once, in Python. */
#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "Big-endian machines use the protobuf path."
#endif

enum { HEADER_SIZE = 12, FRAME_SIZE = 16 };
/* Giving up the interpreter lock costs more than scanning a few records between two images. */
enum { RECORDS_WITH_LOCK = 256 };

typedef struct { const uint8_t *at, *end; } Span;

static size_t span_size(Span span) { return (size_t)(span.end - span.at); }

/* CRC-32C ------------------------------------------------------------------------------------ */

static uint32_t crc_table[256];

static uint32_t crc_portable(const uint8_t *data, size_t size) {
    uint32_t crc = ~0u;
    while (size--) crc = crc_table[(crc ^ *data++) & 0xff] ^ (crc >> 8);
    return ~crc;
}

#if defined(__x86_64__) && defined(__GNUC__)
#define HAS_CRC_INSTRUCTION
__attribute__((target("sse4.2"))) static uint32_t crc_hardware(const uint8_t *data, size_t size) {
    uint64_t crc = ~0u, word;
    for (; size >= 8; size -= 8, data += 8) {
        memcpy(&word, data, 8);
        crc = __builtin_ia32_crc32di(crc, word);
    }
    if (size >= 4) {
        uint32_t half;
        memcpy(&half, data, 4);
        crc = __builtin_ia32_crc32si((uint32_t)crc, half);
        size -= 4, data += 4;
    }
    while (size--) crc = __builtin_ia32_crc32qi((uint32_t)crc, *data++);
    return ~(uint32_t)crc;
}
#endif

static uint32_t (*crc32c)(const uint8_t *, size_t) = crc_portable;

static void choose_crc(void) {
    for (uint32_t byte = 0; byte < 256; byte++) {
        uint32_t crc = byte;
        for (int bit = 0; bit < 8; bit++) crc = (crc >> 1) ^ (crc & 1 ? 0x82f63b78u : 0);
        crc_table[byte] = crc;
    }
#ifdef HAS_CRC_INSTRUCTION
    if (__builtin_cpu_supports("sse4.2")) crc32c = crc_hardware;
#endif
}

/* Whether the four bytes after `data` are its masked checksum. */
static inline int is_intact(const uint8_t *data, size_t size) {
    uint32_t crc = crc32c(data, size), expected;
    memcpy(&expected, data + size, 4);
    return ((crc >> 15) | (crc << 17)) + 0xa282ead8u == expected;
}

/* Protobuf fields. Each reader consumes its field and returns 1, or returns 0. ---------------- */

static inline int read_bytes(Span *span, const char *expected, size_t size) {
    if (span_size(*span) < size || memcmp(span->at, expected, size)) return 0;
    span->at += size;
    return 1;
}
#define READ_LITERAL(span, literal) read_bytes(span, literal, sizeof(literal) - 1)

static inline int read_fixed(Span *span, uint8_t key, void *value, size_t size) {
    if (span_size(*span) <= size || *span->at != key) return 0;
    memcpy(value, span->at + 1, size);
    span->at += 1 + size;
    return 1;
}

static inline int read_varint(Span *span, uint8_t key, int max_bytes, uint64_t *value) {
    const uint8_t *at = span->at;
    if (at == span->end || *at++ != key) return 0;
    uint64_t sum = 0;
    for (int i = 0; i < max_bytes && at < span->end; i++) {
        uint8_t byte = *at++;
        if (i == 9 && byte > 1) return 0;
        sum |= (uint64_t)(byte & 0x7f) << (7 * i);
        if (byte < 0x80) {
            *value = sum;
            span->at = at;
            return 1;
        }
    }
    return 0;
}

static inline int read_nested(Span *span, uint8_t key, Span *nested) {
    Span rest = *span;
    uint64_t size;
    if (!read_varint(&rest, key, 4, &size) || size > span_size(rest)) return 0;
    *nested = (Span){rest.at, rest.at + size};
    span->at = nested->end;
    return 1;
}

/* TensorFlow 2 writes a scalar as a float32 tensor without dimensions, then names its plug-in. */
static int read_scalar_tensor(Span *span, float *value) {
    if (!READ_LITERAL(span, "\x42\x0a\x08\x01\x12\x00")) return 0;
    if (!READ_LITERAL(span, "\x22") && !READ_LITERAL(span, "\x2a")) return 0;
    if (!read_fixed(span, 4, value, 4)) return 0;
    return READ_LITERAL(span, "\x4a\x0b\x0a\x09\x0a\x07scalars") ||
           READ_LITERAL(span, "\x4a\x0d\x0a\x09\x0a\x07scalars\x20\x01");
}

static inline int read_value(Span *summary, int tensorboard, Span *tag, float *value) {
    Span span;
    if (!read_nested(summary, 0x0a, &span) || !read_nested(&span, 0x0a, tag)) return 0;
    int found = tensorboard ? read_fixed(&span, 0x15, value, 4) || read_scalar_tensor(&span, value)
                            : read_fixed(&span, 0x1d, value, 4);
    return found && span.at == span.end;
}

/* The scanner --------------------------------------------------------------------------------- */

/* One row of the result: FAST_ROW in event_scan.py. */
typedef struct { int64_t step; double wall_time; float value; uint32_t offset; } Row;
typedef struct { Row row; size_t tag; } Point;
typedef struct { uint8_t *name; size_t size, count, follower; uint32_t hash; } Tag;

typedef struct {
    PyObject_HEAD
    int tensorboard, out_of_memory;
    Point *points;
    size_t point_count, point_capacity;
    Tag *tags;
    size_t tag_count, tag_capacity, last_tag;
    size_t *slots; /* Open addressing: a tag's index plus one, or 0. Twice as many as tags fit. */
} Scanner;

static size_t *find_slot(Scanner *self, const uint8_t *name, size_t size, uint32_t hash) {
    size_t mask = 2 * self->tag_capacity - 1;
    for (size_t i = hash & mask;; i = (i + 1) & mask) {
        if (!self->slots[i]) return &self->slots[i];
        Tag *tag = &self->tags[self->slots[i] - 1];
        if (tag->hash == hash && tag->size == size && !memcmp(tag->name, name, size))
            return &self->slots[i];
    }
}

static int grow_tags(Scanner *self) {
    size_t capacity = self->tag_capacity ? 2 * self->tag_capacity : 32;
    Tag *tags = realloc(self->tags, capacity * sizeof(Tag));
    if (!tags) return 0;
    self->tags = tags;
    size_t *slots = calloc(2 * capacity, sizeof(size_t));
    if (!slots) return 0;
    free(self->slots);
    self->slots = slots;
    self->tag_capacity = capacity;
    for (size_t i = 0; i < self->tag_count; i++)
        *find_slot(self, tags[i].name, tags[i].size, tags[i].hash) = i + 1;
    return 1;
}

/* Sets `last_tag` to a name's index. Tags mostly recur in the same order, so the one that
 * followed the last tag before is tried first. */
static int choose_tag(Scanner *self, Span name) {
    size_t size = span_size(name);
    if (self->tag_count) {
        size_t guess = self->tags[self->last_tag].follower;
        if (self->tags[guess].size == size && !memcmp(self->tags[guess].name, name.at, size)) {
            self->last_tag = guess;
            return 1;
        }
    }
    if (self->tag_count == self->tag_capacity && !grow_tags(self)) return 0;
    uint32_t hash = crc32c(name.at, size);
    size_t *slot = find_slot(self, name.at, size, hash);
    if (!*slot) {
        uint8_t *copy = malloc(size + 1);
        if (!copy) return 0;
        self->tags[self->tag_count] = (Tag){memcpy(copy, name.at, size), size, 0, 0, hash};
        *slot = ++self->tag_count;
    }
    self->tags[self->last_tag].follower = *slot - 1;
    self->last_tag = *slot - 1;
    return 1;
}

/* Returns the new row for the caller to fill in, or NULL without memory. */
static Row *add_point(Scanner *self, Span name) {
    if (self->point_count == self->point_capacity) {
        size_t capacity = self->point_capacity ? 2 * self->point_capacity : 4096;
        Point *points = realloc(self->points, capacity * sizeof(Point));
        if (!points) return NULL;
        self->points = points;
        self->point_capacity = capacity;
    }
    if (!choose_tag(self, name)) return NULL;
    self->tags[self->last_tag].count++;
    self->points[self->point_count].tag = self->last_tag;
    return &self->points[self->point_count++].row;
}

/* Adds all the values of an event, or none. */
static int add_event(Scanner *self, Span event, uint32_t offset) {
    double wall_time = 0;
    float value;
    uint64_t step = 0;
    Span summary, tag;
    read_fixed(&event, 0x09, &wall_time, 8);
    read_varint(&event, 0x10, 10, &step);
    if (!read_nested(&event, 0x2a, &summary) || event.at != event.end) return 0;

    size_t before = self->point_count;
    do {
        int is_scalar = read_value(&summary, self->tensorboard, &tag, &value);
        Row *row = is_scalar ? add_point(self, tag) : NULL;
        if (row) {
            *row = (Row){(int64_t)step, wall_time, value, offset};
            continue;
        }
        self->out_of_memory = is_scalar;
        while (self->point_count > before) self->tags[self->points[--self->point_count].tag].count--;
        return 0;
    } while (summary.at != summary.end);
    return 1;
}

/* Scans up to `limit` records. Returns whether it was the limit that stopped it. */
static int scan_records(Scanner *self, Span *window, const uint8_t *start, int64_t base,
                        size_t limit) {
    const uint8_t *checked_header = NULL;
    for (; limit; limit--) {
        const uint8_t *record = window->at;
        int64_t offset = base + (record - start);
        uint64_t size;
        if (span_size(*window) < FRAME_SIZE || offset < 0 || offset > UINT32_MAX) return 0;
        memcpy(&size, record, 8);
        if (size > span_size(*window) - FRAME_SIZE) return 0;
        Span payload = {record + HEADER_SIZE, record + HEADER_SIZE + size};
        /* Most records are as long as the one before, and so have the very same header. */
        int is_known = checked_header && !memcmp(record, checked_header, HEADER_SIZE);
        if (!(is_known || is_intact(record, 8)) || !is_intact(payload.at, size)) return 0;
        checked_header = record;
        if (!add_event(self, payload, (uint32_t)offset)) return 0;
        window->at += FRAME_SIZE + size;
    }
    return 1;
}

static PyObject *Scanner_scan(Scanner *self, PyObject *args) {
    const char *data;
    Py_ssize_t size, position;
    long long base;
    if (!PyArg_ParseTuple(args, "y#nL", &data, &size, &position, &base)) return NULL;
    if (position < 0 || position > size || base < -(long long)size || base > UINT32_MAX)
        return PyErr_Format(PyExc_ValueError, "position or base is out of range");

    const uint8_t *start = (const uint8_t *)data;
    Span window = {start + position, start + size};
    if (scan_records(self, &window, start, base, RECORDS_WITH_LOCK)) {
        Py_BEGIN_ALLOW_THREADS
        scan_records(self, &window, start, base, SIZE_MAX);
        Py_END_ALLOW_THREADS
    }
    return self->out_of_memory ? PyErr_NoMemory() : PyLong_FromSsize_t(window.at - start);
}

static int append(PyObject *list, PyObject *item) {
    int appended = item && PyList_Append(list, item) == 0;
    Py_XDECREF(item);
    return appended;
}

static PyObject *Scanner_take(Scanner *self, PyObject *Py_UNUSED(args)) {
    PyObject *names = PyList_New(0), *counts = PyList_New(0), *result = NULL;
    PyObject *rows = PyBytes_FromStringAndSize(NULL, (Py_ssize_t)(self->point_count * sizeof(Row)));
    if (!names || !counts || !rows) goto done;
    for (Tag *tag = self->tags; tag != self->tags + self->tag_count; tag++) {
        if (!tag->count) continue;
        if (!append(names, PyBytes_FromStringAndSize((char *)tag->name, (Py_ssize_t)tag->size)) ||
            !append(counts, PyLong_FromSize_t(tag->count)))
            goto done;
    }

    char *out = PyBytes_AS_STRING(rows);
    Py_BEGIN_ALLOW_THREADS
    /* A counting sort: each tag's count becomes the place of its next row, and at last 0. */
    for (size_t i = 0, place = 0; i < self->tag_count; i++) {
        size_t count = self->tags[i].count;
        self->tags[i].count = place;
        place += count;
    }
    for (size_t i = 0; i < self->point_count; i++) {
        Point *point = &self->points[i];
        memcpy(out + self->tags[point->tag].count++ * sizeof(Row), &point->row, sizeof(Row));
    }
    for (size_t i = 0; i < self->tag_count; i++) self->tags[i].count = 0;
    self->point_count = 0;
    Py_END_ALLOW_THREADS
    result = PyTuple_Pack(3, names, counts, rows);
done:
    Py_XDECREF(names);
    Py_XDECREF(counts);
    Py_XDECREF(rows);
    return result;
}

static int Scanner_init(Scanner *self, PyObject *args, PyObject *Py_UNUSED(keywords)) {
    return PyArg_ParseTuple(args, "p", &self->tensorboard) ? 0 : -1;
}

static void Scanner_dealloc(Scanner *self) {
    for (size_t i = 0; i < self->tag_count; i++) free(self->tags[i].name);
    free(self->tags);
    free(self->slots);
    free(self->points);
    Py_TYPE(self)->tp_free((PyObject *)self);
}

static PyMethodDef Scanner_methods[] = {
    {"scan", (PyCFunction)Scanner_scan, METH_VARARGS,
     "scan(window, position, base) -> the position of the first record that it did not take.\n"
     "A row's offset is `base` plus its record's position in the window."},
    {"take", (PyCFunction)Scanner_take, METH_NOARGS,
     "take() -> (tags, counts, rows): the rows since the last call, tag by tag, in file order."},
    {NULL, NULL, 0, NULL},
};

static PyTypeObject ScannerType = {
    PyVarObject_HEAD_INIT(NULL, 0)
    .tp_name = "mindinsight.formats._scan.Scanner",
    .tp_doc = "Scanner(tensorboard): collects the scalars of one file. For one thread only.",
    .tp_basicsize = sizeof(Scanner),
    .tp_flags = Py_TPFLAGS_DEFAULT,
    .tp_new = PyType_GenericNew,
    .tp_init = (initproc)Scanner_init,
    .tp_dealloc = (destructor)Scanner_dealloc,
    .tp_methods = Scanner_methods,
};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "_scan", .m_size = -1};

PyMODINIT_FUNC PyInit__scan(void) {
    choose_crc();
    PyObject *module = PyModule_Create(&definition);
    if (module && PyModule_AddType(module, &ScannerType) < 0) Py_CLEAR(module);
    return module;
}
