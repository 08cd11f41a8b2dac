/* Compares what a program finds with what the model expects. */
#include <string.h>

#include "report.h"

void expect_bytes(const char *what, const uint8_t *found, const uint8_t *expected, size_t size, long offset)
{
    if (size == 0 || memcmp(found, expected, size) == 0)
        return;
    size_t first = 0;
    size_t last = 0;
    size_t count = 0;
    for (size_t i = 0; i < size; i++) {
        if (found[i] == expected[i])
            continue;
        if (count++ == 0)
            first = i;
        last = i;
    }
    if (count == 0)
        fail("wrong %s: the bytes changed while they were compared", what);
    fail("wrong %s: %zu bytes from offset %ld to %ld; the first is 0x%02x, not 0x%02x", what, count,
         offset + (long)first, offset + (long)last, found[first], expected[first]);
}

void expect_number(const char *what, long long found, long long expected)
{
    if (found != expected)
        fail("wrong %s: %lld, not %lld", what, found, expected);
}
