/* Joins the array fields of thousands of objects, in one visit to each. They lie scattered in
 * memory, so a visit to a small mesh costs a good part of what its tangents do. */
#include "binding.h"

/* Taking one field of a group of objects at a time overlaps the waits for memory. */
enum { GROUP = 32, MAX_FIELDS = 8 };

typedef struct column {
    PyObject *name, *wanted;
    bool is_joined;
    nt_bytes room; /* what is left of `wanted`, if that is an array to fill */
    PyObject *values[GROUP];
    nt_bytes bytes[GROUP];
} column;

typedef struct join_job {
    PyObject *objects;
    const int64_t *numbers;
    size_t count, fields;
    int64_t *sizes;
    column columns[MAX_FIELDS];
} join_job;

static bool take_values(column *field, const join_job *job, size_t first, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        PyObject *object = PyList_GetItem(job->objects, (Py_ssize_t)job->numbers[first + i]);
        if (object == NULL || (field->values[i] = PyObject_GetAttr(object, field->name)) == NULL)
            return false;
    }
    for (size_t i = 0; i < count; i++) {
        field->bytes[i] = nt_bytes_of(field->values[i]);
        NT_PREFETCH(field->bytes[i].data);
    }
    return true;
}

static bool is_wanted(const column *field, size_t i)
{
    bool is_array = field->bytes[i].data != NULL;
    if (is_array || field->is_joined)
        return is_array && field->is_joined;
    return PyObject_RichCompareBool(field->values[i], field->wanted, Py_EQ) > 0;
}

/* Appends or skips object i of the group. Returns false if it is wanted but does not fit. */
static bool place(join_job *job, size_t first, size_t i)
{
    bool wanted = true, fits = true;
    for (size_t k = 0; k < job->fields; k++) {
        wanted = wanted && is_wanted(&job->columns[k], i);
        fits &= job->columns[k].bytes[i].size <= job->columns[k].room.size;
    }
    if (wanted && !fits)
        return false;
    for (size_t k = 0; k < job->fields; k++) {
        nt_bytes bytes = job->columns[k].bytes[i], *room = &job->columns[k].room;
        job->sizes[(first + i) * job->fields + k] = wanted ? (int64_t)bytes.size : -1;
        if (wanted && bytes.size > 0) {
            memcpy(room->data, bytes.data, bytes.size);
            *room = (nt_bytes){room->data + bytes.size, room->size - bytes.size};
        }
    }
    return true;
}

/* Returns how many were appended or skipped. */
static size_t join_group(join_job *job, size_t first, size_t count)
{
    bool taken = true;
    for (size_t k = 0; taken && k < job->fields; k++)
        taken = take_values(&job->columns[k], job, first, count);
    size_t placed = 0;
    while (taken && placed < count && place(job, first, placed))
        placed++;
    for (size_t k = 0; k < job->fields; k++)
        for (size_t i = 0; i < count; i++)
            Py_CLEAR(job->columns[k].values[i]);
    return placed;
}

/* Goes through objects[numbers[count]] until one does not fit, and gives how many it passed. A dict
 * has for each field an array to fill, or else the value that the field must have. An object that
 * differs from that is skipped. sizes[count][fields] gets its bytes, or then -1. */
NT_FUNCTION(join_fields)
{
    join_job job = {0};
    PyObject *wanted, *name, *value;
    if (!nt_unpack(arguments, "object i64 size object >i64", &job.objects, &job.numbers, &job.count,
                   &wanted, &job.sizes))
        return NULL;
    for (Py_ssize_t at = 0; job.fields < MAX_FIELDS && PyDict_Next(wanted, &at, &name, &value);) {
        nt_bytes room = nt_bytes_of(value);
        job.columns[job.fields++] =
            (column){.name = name, .wanted = value, .is_joined = room.data != NULL, .room = room};
    }
    size_t passed = 0, placed = GROUP;
    while (placed == GROUP && !PyErr_Occurred())
        passed += placed = join_group(&job, passed, nt_min_size(GROUP, job.count - passed));
    return PyErr_Occurred() ? NULL : PyLong_FromSize_t(passed);
}

PyMethodDef nt_field_methods[] = {NT_METHOD(join_fields), {NULL, NULL, 0, NULL}};
