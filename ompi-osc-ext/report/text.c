/* Streams in memory, and escaping. */
#include "report/text.h"

#include "base/report.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

FILE *ext_text_begin(ext_text *text)
{
    text->out = open_memstream(&text->chars, &text->size);
    if (!text->out)
        ext_fatal("no memory is left for a report");
    return text->out;
}

char *ext_text_end(ext_text *text)
{
    if (fclose(text->out) || !text->chars)
        ext_fatal("no memory is left for a report");
    return text->chars;
}

void ext_text_print(ext_text *text)
{
    char *chars = ext_text_end(text);
    ext_print(chars);
    free(chars);
}

/* The length of the character in UTF-8 at `bytes`, or 0 if there is none. The C library would need a locale for this.
 */
static size_t decode(const unsigned char *bytes, uint32_t *code)
{
    static const uint32_t lowest[] = {0, 0, 0x80, 0x800, 0x10000};
    const size_t length = *bytes < 0x80 ? 1 : *bytes < 0xc0 ? 0 : *bytes < 0xe0 ? 2 : *bytes < 0xf0 ? 3 : 4;

    *code = length == 1 ? *bytes : *bytes & (0xffU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        *code = *code << 6 | (bytes[i] & 0x3f);
    }
    return *code < lowest[length] || *code > 0x10ffff || (*code >= 0xd800 && *code < 0xe000) ? 0 : length;
}

/* Controls, Unicode's line ends, and what changes the direction of writing. */
static bool is_invisible(uint32_t code)
{
    return code < ' ' || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069);
}

void ext_write_escaped(FILE *out, const char *text)
{
    for (const unsigned char *at = (const unsigned char *)text; *at;) {
        uint32_t code;
        const size_t length = decode(at, &code);
        if (!length || is_invisible(code))
            fprintf(out, "\\u%04x", length ? code : *at);
        else if (code == '"' || code == '\\')
            fprintf(out, "\\%c", *at);
        else
            fwrite(at, 1, length, out);
        at += length ? length : 1;
    }
}
