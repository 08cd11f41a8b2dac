/* Collects and prints findings. */
#include "tools/findings.h"

#include <mpi.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static struct report {
    char host[MPI_MAX_PROCESSOR_NAME];
    char lines[4096];
} own;
static bool failed;

static void add_line(const char *verdict, const char *topic, const char *text)
{
    const size_t used = strlen(own.lines);
    (void)snprintf(own.lines + used, sizeof own.lines - used, "  %-8s %-11s %s\n", verdict, topic, text);
}

void finding(enum verdict verdict, const char *topic, const char *format, ...)
{
    static const char *const words[] = {[FINE] = "ok", [WARNING] = "warning", [FAILURE] = "FAILED"};
    char text[1024];
    va_list arguments;

    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    add_line(words[verdict], topic, text);
    failed |= verdict == FAILURE;
}

void remedy(const char *text)
{
    add_line("", "to fix it:", text);
}

bool print_own_findings(void)
{
    (void)fputs(own.lines, stdout);
    own.lines[0] = '\0';
    return failed;
}

static void print_report(const struct report *report, int first, int last)
{
    if (first == last)
        printf("rank %d on %s:\n%s", first, report->host, report->lines);
    else
        printf("ranks %d-%d on %s:\n%s", first, last, report->host, report->lines);
}

static void print_reports_of(int ranks)
{
    struct report shown = own, next;
    int first = 0;

    for (int rank = 1; rank < ranks; rank++) {
        MPI_Recv(&next, sizeof next, MPI_BYTE, rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        if (strcmp(next.host, shown.host) != 0 || strcmp(next.lines, shown.lines) != 0) {
            print_report(&shown, first, rank - 1);
            shown = next;
            first = rank;
        }
    }
    print_report(&shown, first, ranks - 1);
    (void)fflush(stdout);
}

bool print_all_findings(void)
{
    int rank, ranks, length;

    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    MPI_Get_processor_name(own.host, &length);
    if (rank == 0)
        print_reports_of(ranks);
    else
        MPI_Ssend(&own, sizeof own, MPI_BYTE, 0, 0, MPI_COMM_WORLD);
    own.lines[0] = '\0';
    MPI_Allreduce(MPI_IN_PLACE, &failed, 1, MPI_C_BOOL, MPI_LOR, MPI_COMM_WORLD);
    return failed;
}
