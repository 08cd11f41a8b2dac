/* The checker's reports: one line for each mistake at each place in the program. */
#ifndef EXT_REPORT_CHECK_FINDINGS_H
#define EXT_REPORT_CHECK_FINDINGS_H

#include "report/check/ledger.h"
#include "report/label.h"
#include "report/text.h"

enum ext_finding {
    EXT_FOUND_RACE,
    EXT_FOUND_CHANGED_BUFFER,
    EXT_FOUND_REUSED_BUFFER,
    EXT_FOUND_OPEN_WINDOW,
    EXT_FOUND_OPEN_EPOCH,
    EXT_FOUND_OPEN_REQUEST
};

/* A call that is involved. */
typedef struct {
    const char *call; /* NULL: none */
    ext_site site;
    int rank;
} ext_party;

void ext_findings_open(void);
void ext_findings_close(void);

/* Whether this rank has reported that mistake at those places, in either order. */
bool ext_finding_is_known(enum ext_finding finding, ext_party first, ext_party second);

/* NULL if it has. Else the stream that the rest of the report goes to, before ext_text_print. */
FILE *ext_finding_begin(ext_text *text, enum ext_finding finding, ext_party first, ext_party second);

/* Writes such as "MPI_Put by rank 0 at halo.c:12". */
void ext_write_party(FILE *out, ext_party party);

/* Writes such as "bytes 8 to 15": from `base`, or else as addresses. */
void ext_write_bytes(FILE *out, ext_overlap bytes, uintptr_t base);

static inline void ext_overlap_add(ext_overlap *sum, ext_overlap more)
{
    sum->first = sum->count ? ext_min(sum->first, more.first) : more.first;
    sum->last = ext_max(sum->last, more.last);
    sum->count += more.count;
}

#endif
