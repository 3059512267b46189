#include "text/number_list.h"

#include <math.h>

#include "text/cursor.h"
#include "text/decimal.h"

NT_INLINE bool ends_number(uint8_t c)
{
    return c == ',' || c == ';' || nt_is_blank(c) || nt_is_break(c);
}

NT_INLINE void skip_space(nt_cursor *text)
{
    while (text->at < text->end) {
        if (*text->at == ';')
            while (!nt_is_break(nt_peek(text)))
                text->at++;
        else if (nt_is_blank(*text->at) || nt_is_break(*text->at))
            text->at++;
        else
            return;
    }
}

/* Moves to the next number, and says whether a comma, or the end of the list, came first. */
NT_INLINE bool take_separator(nt_cursor *text)
{
    skip_space(text);
    bool found = nt_take(text, ',');
    skip_space(text);
    return found || text->at == text->end;
}

static bool take_not_finite(nt_cursor *text)
{
    nt_cursor word = *text;
    if (!nt_take(&word, '-'))
        nt_take(&word, '+');
    if (word.end - word.at < 3)
        return false;
    const char start[] = {(char)(word.at[0] | 0x20), (char)(word.at[1] | 0x20),
                          (char)(word.at[2] | 0x20)};
    if (memcmp(start, "nan", 3) && memcmp(start, "inf", 3) && memcmp(word.at, "1.#", 3))
        return false;
    while (!ends_number(nt_peek(&word)))
        word.at++;
    *text = word;
    return true;
}

NT_INLINE bool take_float(nt_cursor *text, const double *origin, float *value)
{
    nt_cursor after = *text;
    after.at = origin ? nt_parse_offset(text->at, text->end, *origin, value)
                      : nt_parse_float(text->at, text->end, value);
    if (after.at != NULL && ends_number(nt_peek(&after))) {
        *text = after;
        return true;
    }
    *value = NAN;
    return take_not_finite(text);
}

NT_INLINE bool take_integer(nt_cursor *text, int32_t *value)
{
    nt_cursor after = *text;
    bool negative = nt_take(&after, '-');
    const uint8_t *first = after.at;
    int64_t size = 0;
    for (; nt_is_digit(nt_peek(&after)) && size <= INT32_MAX; after.at++)
        size = size * 10 + (*after.at - '0');
    if (after.at == first || size > (int64_t)INT32_MAX + negative || !ends_number(nt_peek(&after)))
        return false;
    *value = (int32_t)(negative ? -size : size);
    *text = after;
    return true;
}

size_t nt_parse_float_list(const uint8_t *text, size_t size, const double *origin, float *out,
                           size_t count)
{
    nt_cursor list = {text, text + size};
    skip_space(&list);
    for (size_t i = 0; i < count; i++)
        if (!take_float(&list, origin ? origin + i % 3 : NULL, out + i) || !take_separator(&list))
            return (size_t)(list.at - text);
    return list.at == list.end ? NT_NOWHERE : (size_t)(list.at - text);
}

size_t nt_parse_integer_list(const uint8_t *text, size_t size, int32_t *out, size_t count)
{
    nt_cursor list = {text, text + size};
    skip_space(&list);
    for (size_t i = 0; i < count; i++)
        if (!take_integer(&list, out + i) || !take_separator(&list))
            return (size_t)(list.at - text);
    return list.at == list.end ? NT_NOWHERE : (size_t)(list.at - text);
}
