/* The same measurement at 64 ranks.
 * test: slow rows=four launch=64 timeout=900 */
#include "window_bytes.c" // NOLINT(bugprone-suspicious-include)
