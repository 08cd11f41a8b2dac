/* Putting a report together. */
#ifndef EXT_REPORT_TEXT_H
#define EXT_REPORT_TEXT_H

#include <stdio.h>

typedef struct {
    FILE *out;
    char *chars;
    size_t size;
} ext_text;

/* Returns the stream to write to. */
FILE *ext_text_begin(ext_text *text);
/* Returns a string for the caller to free. */
char *ext_text_end(ext_text *text);
/* Ends it, and prints it on standard error. */
void ext_text_print(ext_text *text);

/* Writes a user's text as the inside of a JSON string. So it can't end a line or a quotation, or steer a terminal. */
void ext_write_escaped(FILE *out, const char *text);

/* The end of a noun. */
static inline const char *ext_plural(unsigned long long count)
{
    return count == 1 ? "" : "s";
}

#endif
