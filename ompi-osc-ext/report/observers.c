/* Which reports are on. A rank answers the questions of a stalled one in any case. */
#include "report/observers.h"

#include "base/settings.h"
#include "report/inquiry.h"
#include "report/label.h"
#include "report/stall.h"

void ext_reports_open(void)
{
    ext_sites_open();
    ext_inquiries_open();
    ext_stalls_open();
    if (ext_settings.log)
        ext_log_open();
    if (ext_settings.check)
        ext_check_open();
    if (ext_settings.summary)
        ext_summary_open();
    if (ext_settings.trace && *ext_settings.trace)
        ext_trace_open();
    ext_labels_open(); /* last, since the others name a window at its end */
}

void ext_reports_close(void)
{
    ext_stalls_close();
    if (ext_settings.check)
        ext_check_close();
    if (ext_settings.summary)
        ext_summary_close();
    if (ext.trace)
        ext_trace_close();
    ext_labels_close();
    ext_inquiries_close();
    ext_sites_close();
}
