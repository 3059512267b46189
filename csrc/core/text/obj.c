#include "text/obj.h"

#include <math.h>

#include "runtime/parallel.h"
#include "text/cursor.h"
#include "text/decimal.h"

typedef struct obj_job {
    const uint8_t *text;
    nt_obj_chunk *chunks;
    const nt_obj_arrays *out;
    int64_t totals[3];
} obj_job;

NT_INLINE nt_cursor chunk_text(const obj_job *job, const nt_obj_chunk *chunk)
{
    return (nt_cursor){job->text + chunk->begin, job->text + chunk->end};
}

/* NT_OBJ_ITEMS stands for all that is not needed: lines, curves. */
NT_INLINE nt_obj_item keyword_item(const uint8_t *word, size_t length)
{
    if (length == 1 && (word[0] == 'v' || word[0] == 'f'))
        return word[0] == 'v' ? NT_OBJ_POSITION : NT_OBJ_FACE;
    if (length == 2 && word[0] == 'v' && (word[1] == 't' || word[1] == 'n'))
        return word[1] == 't' ? NT_OBJ_UV : NT_OBJ_NORMAL;
    if (length == 1 && (word[0] == 'o' || word[0] == 'g' || word[0] == 's'))
        return NT_OBJ_LABEL;
    if (length == 6 && (!memcmp(word, "usemtl", 6) || !memcmp(word, "mtllib", 6)))
        return NT_OBJ_LABEL;
    return NT_OBJ_ITEMS;
}

NT_INLINE nt_obj_item read_keyword(nt_cursor *text)
{
    const uint8_t *word = text->at;
    nt_skip_word(text);
    return keyword_item(word, (size_t)(text->at - word));
}

/* Whether a no-break space or a stray BOM touches a keyword. Skipping that line as unknown would
 * lose a face, or renumber every later vertex. */
static bool hides_keyword(nt_cursor text)
{
    while (nt_peek(&text) >= 0x80 || nt_is_blank(nt_peek(&text)))
        text.at++;
    const uint8_t *word = text.at;
    while (nt_peek(&text) < 0x80 && !nt_ends_word(nt_peek(&text)))
        text.at++;
    return keyword_item(word, (size_t)(text.at - word)) != NT_OBJ_ITEMS;
}

/* The first line break from `offset` on that no backslash can have joined to the next line. */
static size_t find_cut(const uint8_t *text, size_t size, size_t offset)
{
    uint8_t last_mark = '\\'; /* what came before `offset` is not known */
    for (; offset < size; offset++) {
        uint8_t c = text[offset];
        if (nt_is_break(c) && last_mark != '\\')
            break;
        if (!nt_is_break(c) && !nt_is_blank(c))
            last_mark = c;
    }
    return offset;
}

static void count_chunks(void *job_pointer, nt_range range)
{
    const obj_job *job = job_pointer;
    for (size_t i = range.begin; i < range.end; i++) {
        int64_t count[NT_OBJ_ITEMS + 1] = {0};
        for (nt_cursor text = chunk_text(job, &job->chunks[i]); nt_find_statement(&text);) {
            nt_obj_item item = read_keyword(&text);
            count[item]++;
            if (item == NT_OBJ_FACE)
                for (; nt_find_word(&text); nt_skip_word(&text))
                    count[NT_OBJ_CORNER]++;
            else
                nt_skip_statement(&text);
        }
        memcpy(job->chunks[i].count, count, sizeof job->chunks[i].count);
    }
}

void nt_obj_count(const uint8_t *text, size_t size, nt_obj_chunk *chunks, size_t chunk_count)
{
    for (size_t i = 0, begin = 0; i < chunk_count; i++) {
        size_t wanted = nt_max_size(begin, size / chunk_count * (i + 1));
        size_t end = i + 1 < chunk_count ? find_cut(text, size, wanted) : size;
        chunks[i] = (nt_obj_chunk){.begin = (int64_t)begin, .end = (int64_t)end};
        begin = end;
    }
    nt_parallel_for(count_chunks, &(obj_job){.text = text, .chunks = chunks}, chunk_count, 1);
    for (size_t i = 1; i < chunk_count; i++)
        for (int item = 0; item < NT_OBJ_ITEMS; item++)
            chunks[i].first[item] = chunks[i - 1].first[item] + chunks[i - 1].count[item];
}

/* A fault leaves the cursor on the word to blame. Both passes must see the same words, or the
 * arrays would overflow: so a word is accepted only if it is read up to where nt_skip_word stops.
 */

NT_INLINE nt_obj_fault read_number(nt_cursor *text, const double *origin, float *value)
{
    nt_cursor after = *text;
    after.at = origin ? nt_parse_offset(text->at, text->end, *origin, value)
                      : nt_parse_float(text->at, text->end, value);
    if (!after.at || !nt_ends_word(nt_peek(&after)))
        return NT_OBJ_NOT_A_NUMBER;
    if (nt_peek(&after) == '#' && after.at[-1] == '.') /* 1.#INF, from Microsoft's printf */
        return NT_OBJ_NOT_A_NUMBER;
    if (isinf(*value))
        return NT_OBJ_TOO_LARGE;
    *text = after;
    return NT_OBJ_SOUND;
}

/* Keeps the first `width` numbers. Three more, or four with an alpha, are a colour. */
NT_INLINE nt_obj_fault read_values(nt_cursor *text, const double *origin, float *values,
                                   size_t width, size_t least, float *color, int64_t *colors)
{
    size_t count = 0;
    float rest[4];
    values[1] = 0; /* the one that may be left out: v of a UV */
    for (; nt_find_word(text); count++) {
        bool kept = count < width;
        nt_obj_fault fault = read_number(text, origin && kept ? origin + count : NULL,
                                         kept ? &values[count] : &rest[(count - width) % 4]);
        if (fault)
            return fault;
    }
    if (color && (count == width + 3 || count == width + 4)) {
        rest[3] = 1;
        memcpy(color, rest, sizeof rest);
        ++*colors;
    }
    return count < least ? NT_OBJ_FEW_NUMBERS : NT_OBJ_SOUND;
}

NT_INLINE nt_obj_fault read_position(nt_cursor *text, const obj_job *job, const double *origin,
                                     int64_t row, int64_t *colors)
{
    float *position = job->out->values[NT_OBJ_POSITION] + 3 * row;
    float *color = job->out->colors ? job->out->colors + 4 * row : NULL;
    return read_values(text, origin, position, 3, 3, color, colors);
}

/* An index from 1, or back from the `seen` values above it, as one from 0; -1 if there is none. */
NT_INLINE int64_t read_index(nt_cursor *text, int64_t seen)
{
    bool backward = nt_take(text, '-');
    int64_t number = 0;
    for (; nt_is_digit(nt_peek(text)); text->at++)
        if (number <= UINT32_MAX)
            number = number * 10 + (*text->at - '0');
    return backward && number ? seen - number : number - 1;
}

/* position[/[uv][/[normal]]]. `fields` gets one bit for each that is there. */
NT_INLINE nt_obj_fault read_corner(nt_cursor *text, const obj_job *job, const int64_t *next,
                                   unsigned *fields)
{
    nt_cursor ahead = *text;
    uint32_t corner[3] = {NT_OBJ_ABSENT, NT_OBJ_ABSENT, NT_OBJ_ABSENT};
    *fields = 0;
    for (int field = 0; field < 3 && (field == 0 || nt_take(&ahead, '/')); field++) {
        if (!nt_is_digit(nt_peek(&ahead)) && nt_peek(&ahead) != '-')
            continue;
        int64_t index = read_index(&ahead, next[field]);
        if (index < 0 || index >= job->totals[field])
            return (nt_obj_fault)(NT_OBJ_NO_SUCH_POSITION + field);
        corner[field] = (uint32_t)index;
        *fields |= 1u << field;
    }
    if (!(*fields & 1) || !nt_ends_word(nt_peek(&ahead)))
        return NT_OBJ_NOT_A_CORNER;
    for (int field = 0; field < 3; field++)
        if (job->out->indices[field])
            job->out->indices[field][next[NT_OBJ_CORNER]] = corner[field];
    *text = ahead;
    return NT_OBJ_SOUND;
}

NT_INLINE nt_obj_fault read_face(nt_cursor *text, const obj_job *job, int64_t *next)
{
    uint32_t size = 0;
    for (unsigned fields, first_fields = 0; nt_find_word(text); size++, next[NT_OBJ_CORNER]++) {
        const uint8_t *word = text->at;
        nt_obj_fault fault = read_corner(text, job, next, &fields);
        if (fault)
            return fault;
        if (size && fields != first_fields) {
            text->at = word;
            return NT_OBJ_UNLIKE_CORNERS;
        }
        first_fields = fields;
    }
    job->out->face_sizes[next[NT_OBJ_FACE]] = size;
    return size < 3 || size > job->out->max_face_size ? NT_OBJ_FACE_SIZE : NT_OBJ_SOUND;
}

NT_INLINE nt_obj_fault read_statement(nt_cursor *text, const obj_job *job, int64_t *next,
                                      int64_t *colors)
{
    const nt_cursor start = *text;
    nt_obj_item item = read_keyword(text);
    if (item == NT_OBJ_ITEMS && hides_keyword(start)) {
        *text = start;
        return NT_OBJ_HIDDEN_KEYWORD;
    }
    nt_obj_fault fault = NT_OBJ_SOUND;
    if (item == NT_OBJ_POSITION && job->out->origin)
        fault = read_position(text, job, job->out->origin, next[item], colors);
    else if (item == NT_OBJ_POSITION)
        fault = read_position(text, job, NULL, next[item], colors);
    else if (item == NT_OBJ_NORMAL)
        fault = read_values(text, NULL, job->out->values[item] + 3 * next[item], 3, 3, NULL, NULL);
    else if (item == NT_OBJ_UV)
        fault = read_values(text, NULL, job->out->values[item] + 2 * next[item], 2, 1, NULL, NULL);
    else if (item == NT_OBJ_FACE)
        fault = read_face(text, job, next);
    else
        nt_skip_statement(text);
    if (item == NT_OBJ_LABEL)
        job->out->labels[next[item]] =
            (nt_obj_label){start.at - job->text, text->at - job->text, next[NT_OBJ_FACE]};
    next[item]++;
    return fault;
}

static void parse_chunks(void *job_pointer, nt_range range)
{
    const obj_job *job = job_pointer;
    for (size_t i = range.begin; i < range.end; i++) {
        nt_obj_chunk *chunk = &job->chunks[i];
        int64_t next[NT_OBJ_ITEMS + 1] = {0};
        memcpy(next, chunk->first, sizeof chunk->first);
        nt_cursor text = chunk_text(job, chunk);
        nt_obj_fault fault = NT_OBJ_SOUND;
        while (!fault && nt_find_statement(&text))
            fault = read_statement(&text, job, next, &chunk->colors);
        chunk->fault = fault;
        chunk->fault_offset = text.at - job->text;
    }
}

void nt_obj_parse(const uint8_t *text, nt_obj_chunk *chunks, size_t chunk_count,
                  const nt_obj_arrays *out)
{
    obj_job job = {.text = text, .chunks = chunks, .out = out};
    const nt_obj_chunk *last = &chunks[chunk_count - 1];
    for (int field = 0; field < 3; field++)
        job.totals[field] = last->first[field] + last->count[field];
    nt_parallel_for(parse_chunks, &job, chunk_count, 1);
}
