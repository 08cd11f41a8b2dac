/* Which reports are on. */
#include "report/observers.h"

#include "base/settings.h"

void ext_reports_open(void)
{
    if (ext_settings.log)
        ext_log_open();
    if (ext_settings.summary)
        ext_summary_open();
}

void ext_reports_close(void)
{
    if (ext_settings.summary)
        ext_summary_close();
}
