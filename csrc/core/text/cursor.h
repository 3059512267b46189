/* Words and lines of Wavefront text. Nothing here reads past the end, which acts as a line break.
 *
 * Lines end in LF, CR or both, and a backslash before the break joins two. '#' starts a comment,
 * and so does the NUL that ZBrush leaves at the end of a file. */
#ifndef NT_CURSOR_H
#define NT_CURSOR_H

#include "runtime/base.h"

typedef struct nt_cursor {
    const uint8_t *at, *end;
} nt_cursor;

NT_INLINE uint8_t nt_peek(const nt_cursor *text)
{
    return text->at < text->end ? *text->at : '\n';
}

NT_INLINE bool nt_take(nt_cursor *text, uint8_t wanted)
{
    bool found = text->at < text->end && *text->at == wanted;
    text->at += found;
    return found;
}

NT_INLINE bool nt_is_blank(uint8_t c)
{
    return c == ' ' || c == '\t';
}

NT_INLINE bool nt_is_break(uint8_t c)
{
    return c == '\n' || c == '\r';
}

NT_INLINE bool nt_ends_statement(uint8_t c)
{
    return nt_is_break(c) || c == '#' || c == '\0';
}

NT_INLINE bool nt_ends_word(uint8_t c)
{
    return c <= ' ' || c == '#' || c == '\\';
}

/* Steps over a backslash and the line break after it, if that is what comes next. */
NT_INLINE bool nt_take_continuation(nt_cursor *text)
{
    nt_cursor ahead = *text;
    if (!nt_take(&ahead, '\\'))
        return false;
    while (nt_is_blank(nt_peek(&ahead)))
        ahead.at++;
    if (!nt_is_break(nt_peek(&ahead)))
        return false;
    while (nt_take(&ahead, '\r')) /* text mode on Windows, applied twice, gives CR CR LF */
        continue;
    nt_take(&ahead, '\n');
    *text = ahead;
    return true;
}

/* Moves to the statement's next word, and says whether there is one. */
NT_INLINE bool nt_find_word(nt_cursor *text)
{
    for (;;) {
        uint8_t c = nt_peek(text);
        if (nt_is_blank(c))
            text->at++;
        else if (c != '\\' || !nt_take_continuation(text))
            return !nt_ends_statement(c);
    }
}

/* Moves to the next byte that could end a word, which for a stray one is the byte after it. */
NT_INLINE void nt_skip_word(nt_cursor *text)
{
    do
        text->at++;
    while (!nt_ends_word(nt_peek(text)));
}

/* Passes eight bytes at a time while none is a control character, '#' or a backslash. */
NT_INLINE void nt_skip_plain_text(nt_cursor *text)
{
    const uint64_t ones = UINT64_C(0x0101010101010101);
    for (uint64_t bytes; text->end - text->at >= 8; text->at += 8) {
        memcpy(&bytes, text->at, 8);
        uint64_t borrows =
            (bytes - ' ' * ones) | ((bytes ^ '#' * ones) - ones) | ((bytes ^ '\\' * ones) - ones);
        if (borrows & 0x80 * ones)
            return;
    }
}

/* Moves to the break that ends the statement. A comment may end in a backslash, as a folder's name
 * does, and is not continued by it. */
NT_INLINE void nt_skip_statement(nt_cursor *text)
{
    nt_skip_plain_text(text);
    while (!nt_ends_statement(nt_peek(text)))
        if (!nt_take_continuation(text))
            text->at++;
    while (!nt_is_break(nt_peek(text)))
        text->at++;
}

/* Moves to the first word of the next statement, and says whether there is one. */
NT_INLINE bool nt_find_statement(nt_cursor *text)
{
    while (!nt_find_word(text)) {
        while (!nt_is_break(nt_peek(text)))
            text->at++;
        if (text->at == text->end)
            return false;
        text->at++;
    }
    return true;
}

#endif
