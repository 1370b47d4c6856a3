/* The fast path for Chrome traces: a JSON list of events, as columns.
 *
 * It accepts only strict JSON in the plain forms that real profilers write, and gives up on the
 * whole list at anything else. chrome_events.py then decodes that list with msgspec. So damage and
 * unusual forms are handled once, in Python.
 *
 * The text is a bytes object, which ends in a NUL. No token may hold one, so every loop stops there.
 * Each function takes the start of what it reads, and returns its end, or NULL to give up. */
#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_DEPTH = 32, MOST_KEPT = 32, SHORTEST_EVENT = 16, NO_LINK = -1 };
#define FARTHEST (INT64_C(1) << 62)
#define NO_TIME (-FARTHEST)

typedef const unsigned char *Text;
typedef struct { Text at; size_t size; } Span;
/* As _ROW in chrome_events.py. */
typedef struct { int64_t start, duration, link; int32_t head, first, last, padding; } Row;

typedef struct {
    Text text, end;
    Span kept[MOST_KEPT];
    size_t kept_count;
    Row *rows;
    size_t row_count, most_rows;
    /* An event's head is the event without its times, numbers and unwanted arguments, so the heads
     * together are no longer than the text. Each slot is 0, or 1 more than the number of a head. */
    unsigned char *out;
    Span *heads;
    uint32_t *slots;
    size_t head_count, slot_mask;
} Scan;

#define IS(span, word) ((span).size == sizeof(word) - 1 && !memcmp((span).at, word, sizeof(word) - 1))

/* JSON --------------------------------------------------------------------------------------- */

static int is_digit(unsigned char c) { return c >= '0' && c <= '9'; }

static Text space(Text at) {
    while (*at <= ' ' && (*at == ' ' || *at == '\n' || *at == '\r' || *at == '\t')) at++;
    return at;
}

/* Passes over bytes that are printable ASCII, and neither a quote nor a backslash. */
static Text plain(const Scan *scan, Text at) {
    const uint64_t ones = UINT64_C(0x0101010101010101);
    for (uint64_t word; scan->end - at >= 8; at += 8) {
        memcpy(&word, at, 8);
        uint64_t stops = word | (word - ones * ' ') | ((word ^ ones * '"') - ones) |
                         ((word ^ ones * '\\') - ones);
        if (!(stops &= ones * 0x80)) continue;
#if defined(__GNUC__) && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
        return at + __builtin_ctzll(stops) / 8;
#else
        break;
#endif
    }
    while (*at >= ' ' && *at < 0x80 && *at != '"' && *at != '\\') at++;
    return at;
}

static Text escape(Text at) {
    if (*at != 'u') return *at && strchr("\"\\/bfnrt", *at) ? at + 1 : NULL;
    for (int i = 1; i <= 4; i++)
        if (!is_digit(at[i]) && !((at[i] | 32) >= 'a' && (at[i] | 32) <= 'f')) return NULL;
    int is_surrogate = (at[1] | 32) == 'd' && at[2] >= '8';
    return is_surrogate ? NULL : at + 5;
}

static Text string(const Scan *scan, Text at) {
    for (at++; at && *(at = plain(scan, at)) != '"';)
        at = *at == '\\' ? escape(at + 1) : *at < ' ' ? NULL : at + 1;
    return at ? at + 1 : NULL;
}

static Text digits(Text at) {
    if (!is_digit(*at)) return NULL;
    while (is_digit(*at)) at++;
    return at;
}

static Text number(Text at) {
    at += *at == '-';
    at = *at == '0' ? at + 1 : digits(at);
    if (at && *at == '.') at = digits(at + 1);
    if (at && (*at | 32) == 'e') at = digits(at + 1 + (at[1] == '+' || at[1] == '-'));
    return at;
}

static Text literal(Text at, const char *word) {
    return strncmp((const char *)at, word, strlen(word)) ? NULL : at + strlen(word);
}

/* A plain name and its colon. Returns the start of the value. */
static Text key(const Scan *scan, Text at, Span *name) {
    if (*at != '"') return NULL;
    Text end = plain(scan, at + 1);
    *name = (Span){at + 1, (size_t)(end - at - 1)};
    return *end == '"' && *(end = space(end + 1)) == ':' ? space(end + 1) : NULL;
}

/* From the end of an item to the start of the next, or to the bracket that closes them all. */
static Text next(Text at, unsigned char closing) {
    if (!at || *(at = space(at)) == closing) return at;
    return *at == ',' && *(at = space(at + 1)) != closing ? at : NULL;
}

static Text value(const Scan *scan, Text at, int depth) {
    if (*at == '"') return string(scan, at);
    if (*at == '-' || is_digit(*at)) return number(at);
    if (*at != '[' && *at != '{') return literal(at, *at == 't' ? "true" : *at == 'f' ? "false" : "null");
    if (depth == MOST_DEPTH) return NULL;
    unsigned char closing = *at == '[' ? ']' : '}';
    Span name;
    for (at = space(at + 1); at && *at != closing; at = next(at, closing))
        if (closing == ']' || (at = key(scan, at, &name))) at = value(scan, at, depth + 1);
    return at ? at + 1 : NULL;
}

/* Fields ------------------------------------------------------------------------------------- */

/* Decimal microseconds, in quotes or not. Half a nanosecond goes to the even one. */
static int read_time(Text at, Text end, int64_t *time) {
    if (*at == '"') at++, end--;
    uint64_t whole = 0;
    Text point = digits(at);
    if (!point || point - at > 16 || end - at > 28) return 0;
    if (point != end && (*point != '.' || digits(point + 1) != end)) return 0;
    for (; at != point; at++) whole = whole * 10 + (*at - '0');
    at += at != end;
    for (int i = 0; i < 3; i++) whole = whole * 10 + (at != end ? *at++ - '0' : 0);
    if (at != end && *at >= '5') {
        int is_half = *at == '5';
        while (++at != end) is_half &= *at == '0';
        whole += !is_half || whole % 2;
    }
    *time = (int64_t)whole;
    return whole < (uint64_t)FARTHEST;
}

/* An integer that fits. Any that is negative is no link. */
static int read_link(Text at, Text end, int64_t *link) {
    int is_negative = *at == '-';
    if (digits(at += is_negative) != end || end - at > 18 || (is_negative && *at == '0')) return 0;
    for (*link = 0; at != end; at++) *link = *link * 10 + (*at - '0');
    if (is_negative) *link = NO_LINK;
    return 1;
}

static int is_plain_id(const Scan *scan, Text at, Text end) {
    return *at == '"' ? plain(scan, at + 1) == end - 1 : digits(at) == end && end - at <= 20;
}

/* Events ------------------------------------------------------------------------------------- */

static void put(Scan *scan, Text at, Text end) {
    memcpy(scan->out, at, (size_t)(end - at));
    scan->out += end - at;
}

/* Begins a member of the head's innermost object. */
static void put_member(Scan *scan, Text at, Text end) {
    if (scan->out[-1] != '{') *scan->out++ = ',';
    put(scan, at, end);
}

static int is_kept(const Scan *scan, Span name) {
    for (const Span *kept = scan->kept; kept != scan->kept + scan->kept_count; kept++)
        if (kept->size == name.size && !memcmp(kept->at, name.at, name.size)) return 1;
    return 0;
}

static Text arguments(Scan *scan, Text at, Row *row) {
    int has_correlation = 0;
    int64_t connection = row->link = NO_LINK;
    for (at = space(at + 1); at && *at != '}';) {
        Span name;
        Text start = key(scan, at, &name), end = start ? value(scan, start, 0) : NULL;
        if (!end) return NULL;
        if (IS(name, "correlation")) {
            if (!(has_correlation = read_link(start, end, &row->link))) return NULL;
        } else if (IS(name, "connection_id")) {
            if (!read_link(start, end, &connection)) return NULL;
        } else if (is_kept(scan, name)) {
            put_member(scan, at, end);
        }
        at = next(end, '}');
    }
    if (!at) return NULL;
    if (!has_correlation) row->link = connection;
    *scan->out++ = '}';
    return at + 1;
}

static Text member(Scan *scan, Text at, Row *row) {
    Span name;
    Text start = key(scan, at, &name);
    if (start && IS(name, "args")) {
        put_member(scan, at, start + (*start == '{'));
        return *start == '{' ? arguments(scan, start, row) : NULL;
    }
    Text end = start ? value(scan, start, 0) : NULL;
    if (!end) return NULL;
    if (IS(name, "ts")) return read_time(start, end, &row->start) ? end : NULL;
    if (IS(name, "dur")) return read_time(start, end, &row->duration) ? end : NULL;
    if (IS(name, "id")) return is_plain_id(scan, start, end) ? end : NULL;
    if (IS(name, "ph") || IS(name, "cat") || IS(name, "name") || IS(name, "pid") || IS(name, "tid"))
        put_member(scan, at, end);
    return end;
}

static uint64_t hash(Span span) {
    uint64_t mixed = span.size, word;
    for (size_t done = 0; done < span.size; done += 8) {
        word = 0;
        if (span.size - done >= 8) memcpy(&word, span.at + done, 8);
        else memcpy(&word, span.at + done, span.size - done);
        mixed = (mixed ^ word) * UINT64_C(0x9e3779b97f4a7c15);
        mixed ^= mixed >> 32;
    }
    return mixed;
}

/* The number of the head that was just written. One that is known already is taken back. */
static int32_t numbered(Scan *scan, unsigned char *start) {
    Span head = {start, (size_t)(scan->out - start)};
    size_t slot = hash(head) & scan->slot_mask;
    for (; scan->slots[slot]; slot = (slot + 1) & scan->slot_mask) {
        Span known = scan->heads[scan->slots[slot] - 1];
        if (known.size == head.size && !memcmp(known.at, head.at, head.size)) break;
    }
    if (scan->slots[slot]) {
        scan->out = start;
    } else {
        scan->heads[scan->head_count++] = head;
        scan->slots[slot] = (uint32_t)scan->head_count;
    }
    return (int32_t)scan->slots[slot] - 1;
}

static Text event(Scan *scan, Text at) {
    if (*at != '{' || scan->row_count == scan->most_rows) return NULL;
    Row *row = &scan->rows[scan->row_count++];
    *row = (Row){NO_TIME, NO_TIME, NO_LINK, .first = (int32_t)(at - scan->text)};
    unsigned char *head = scan->out;
    *scan->out++ = '{';
    for (at = space(at + 1); at && *at != '}';) at = next(member(scan, at, row), '}');
    if (!at) return NULL;
    *scan->out++ = '}';
    row->head = numbered(scan, head);
    row->last = (int32_t)(at + 1 - scan->text);
    return at + 1;
}

static int events(Scan *scan) {
    if (*scan->text != '[') return 0;
    Text at = space(scan->text + 1);
    while (at && *at != ']') at = next(event(scan, at), ']');
    return at && at + 1 == scan->end;
}

/* Python ------------------------------------------------------------------------------------- */

static PyObject *results(const Scan *scan) {
    PyObject *heads = PyList_New((Py_ssize_t)scan->head_count);
    for (size_t i = 0; heads && i < scan->head_count; i++) {
        Span head = scan->heads[i];
        PyObject *text = PyBytes_FromStringAndSize((const char *)head.at, (Py_ssize_t)head.size);
        if (text) PyList_SET_ITEM(heads, (Py_ssize_t)i, text);
        else Py_CLEAR(heads);
    }
    Py_ssize_t size = (Py_ssize_t)(scan->row_count * sizeof(Row));
    return heads ? Py_BuildValue("Ny#", heads, (const char *)scan->rows, size) : NULL;
}

static PyObject *scan_events(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *text, *kept, *result = NULL;
    if (!PyArg_ParseTuple(args, "SO!", &text, &PyTuple_Type, &kept)) return NULL;
    size_t size = (size_t)PyBytes_GET_SIZE(text), slot_count = 2;
    if (size > INT32_MAX || PyTuple_GET_SIZE(kept) > MOST_KEPT) Py_RETURN_NONE;
    Scan scan = {.text = (Text)PyBytes_AS_STRING(text), .most_rows = size / SHORTEST_EVENT + 1};
    scan.end = scan.text + size;
    for (Py_ssize_t i = 0, length; i < PyTuple_GET_SIZE(kept); i++) {
        char *name;
        if (PyBytes_AsStringAndSize(PyTuple_GET_ITEM(kept, i), &name, &length) < 0) return NULL;
        scan.kept[scan.kept_count++] = (Span){(Text)name, (size_t)length};
    }
    while (slot_count <= scan.most_rows) slot_count *= 2;
    scan.slot_mask = slot_count - 1;
    unsigned char *head_texts = scan.out = malloc(size + 1);
    scan.rows = malloc(scan.most_rows * sizeof(Row));
    scan.heads = malloc(scan.most_rows * sizeof(Span));
    scan.slots = calloc(slot_count, sizeof(uint32_t));
    if (head_texts && scan.rows && scan.heads && scan.slots) {
        int is_plain;
        Py_BEGIN_ALLOW_THREADS
        is_plain = events(&scan);
        Py_END_ALLOW_THREADS
        result = is_plain ? results(&scan) : Py_BuildValue("");
    } else {
        PyErr_NoMemory();
    }
    free(head_texts);
    free(scan.rows);
    free(scan.heads);
    free(scan.slots);
    return result;
}

static PyMethodDef methods[] = {
    {"scan", scan_events, METH_VARARGS,
     "scan(text, kept) -> (heads, rows), or None. `kept` names the arguments that heads have."},
    {NULL, NULL, 0, NULL},
};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "_trace_scan", .m_size = -1,
                                 .m_methods = methods};

PyMODINIT_FUNC PyInit__trace_scan(void) { return PyModule_Create(&definition); }
