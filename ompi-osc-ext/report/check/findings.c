/* The set of the findings so far, and the parts that their lines share. */
#include "report/check/findings.h"

#include <inttypes.h>
#include <stdlib.h>

struct ext_findings {
    ext_map known;
};

void ext_findings_open(void)
{
    ext.check.findings = ext_zalloc(sizeof *ext.check.findings);
}

void ext_findings_close(void)
{
    ext_map_clear(&ext.check.findings->known);
    free(ext.check.findings);
}

static uint64_t key_of(enum ext_finding finding, ext_party first, ext_party second)
{
    return ext_mix(finding + ext_mix(first.site + (uintptr_t)first.call) +
                   ext_mix(second.site + (uintptr_t)second.call)) |
           1;
}

bool ext_finding_is_known(enum ext_finding finding, ext_party first, ext_party second)
{
    return ext_map_get(&ext.check.findings->known, key_of(finding, first, second));
}

FILE *ext_finding_begin(ext_text *text, enum ext_finding finding, ext_party first, ext_party second)
{
    if (ext_finding_is_known(finding, first, second))
        return NULL;
    ext_map_set(&ext.check.findings->known, key_of(finding, first, second), 1);
    fputs("check: ", ext_text_begin(text));
    return text->out;
}

void ext_write_party(FILE *out, ext_party party)
{
    fprintf(out, "%s by rank %d", party.call, party.rank);
    ext_write_site(out, party.site);
}

void ext_write_bytes(FILE *out, ext_overlap bytes, uintptr_t base)
{
    if (bytes.count <= bytes.last - bytes.first)
        fprintf(out, "%" PRIu64 " of the ", bytes.count);
    fprintf(out, base ? "byte%s %" PRIuPTR : "byte%s %#" PRIxPTR, bytes.first == bytes.last ? "" : "s",
            bytes.first - base);
    if (bytes.first != bytes.last)
        fprintf(out, base ? " to %" PRIuPTR : " to %#" PRIxPTR, bytes.last - base);
}
