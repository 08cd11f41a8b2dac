/* Two thousand large windows on 64 ranks of one host.
 * test: rows=two launch=64 timeout=900 slow */
#include "mappings.c" // NOLINT(bugprone-suspicious-include)
