/* Prints a step in words. */
#include "model.h"

const char *const call_names[CALLS] = {
    "put", "get", "accumulate", "get_accumulate", "fetch_and_op", "compare_and_swap"};

/* After the name, a letter for each field that print_field should show. */
static const char *const formats[STEP_KINDS][2] = {
    [STEP_LAG] = {"lag", "t"},
    [STEP_SEND] = {"send", "p"},
    [STEP_RECEIVE] = {"receive", "p"},
    [STEP_SPLIT] = {"comm_split", "C"},
    [STEP_COMM_FREE] = {"comm_free", "v"},
    [STEP_CREATE] = {"create", "fsui"},
    [STEP_COMBINE] = {"combine", "fh"},
    [STEP_FREE] = {"free", ""},
    [STEP_RETIRE] = {"check before rebind", ""},
    [STEP_REBIND] = {"rebind", "su"},
    [STEP_SET_INFO] = {"set_info", "i"},
    [STEP_ATTACH] = {"attach", "os"},
    [STEP_DETACH] = {"detach", "o"},
    [STEP_FENCE] = {"fence", "a"},
    [STEP_POST] = {"post", "ga"},
    [STEP_START] = {"start", "ga"},
    [STEP_COMPLETE] = {"complete", ""},
    [STEP_WAIT] = {"wait", ""},
    [STEP_TEST] = {"test until done", ""},
    [STEP_LOCK_SHARED] = {"lock shared", "pa"},
    [STEP_LOCK_EXCLUSIVE] = {"lock exclusive", "pa"},
    [STEP_UNLOCK] = {"unlock", "p"},
    [STEP_LOCK_ALL] = {"lock_all", "a"},
    [STEP_UNLOCK_ALL] = {"unlock_all", ""},
    [STEP_FLUSH] = {"flush", "p"},
    [STEP_FLUSH_ALL] = {"flush_all", ""},
    [STEP_FLUSH_LOCAL] = {"flush_local", "p"},
    [STEP_FLUSH_LOCAL_ALL] = {"flush_local_all", ""},
    [STEP_SYNC] = {"sync", ""},
    [STEP_TRANSFER] = {"rma", "Tpoc"},
    [STEP_REQUESTS] = {"complete requests", ""},
    [STEP_LOAD] = {"load", "pos"},
    [STEP_STORE] = {"store", "pos"},
    [STEP_INCREMENT] = {"increment", "posdt"},
    [STEP_SNAPSHOT] = {"snapshot", "posd"},
    [STEP_SET_COUNTERS] = {"set_num_notify", "v"},
    [STEP_COUNT_COUNTERS] = {"get_num_notify", "pv"},
    [STEP_FLUSH_NOTIFY] = {"flush_notify", "pc"},
    [STEP_COUNTER] = {"read", "crv"},
    [STEP_ARRIVALS] = {"take arrivals", "v"},
};

static void print_set(FILE *file, const char *name, unsigned set)
{
    const char *separator = "";
    fprintf(file, " %s={", name);
    EACH (member, set) {
        fprintf(file, "%s%d", separator, member);
        separator = ",";
    }
    fputc('}', file);
}

/* With its world ranks in their order. */
static void print_comm(FILE *file, const struct program *program, int id)
{
    const struct comm *comm = &program->comms[id];
    fprintf(file, " comm%d=[", id);
    for (int position = 0; position < MAX_RANKS; position++)
        EACH (rank, comm->ranks)
            if (comm->rank_of[rank] == position)
                fprintf(file, "%s%d", position ? "," : "", rank);
    fputc(']', file);
}

static void print_layout(FILE *file, const char *name, const struct layout *layout)
{
    fprintf(file, " %s=%s", name, shape_names[layout->shape]);
    if (layout->shape != SHAPE_PREDEFINED)
        fprintf(file, "(%d/%d)", layout->block, layout->stride);
    if (layout->shift)
        fprintf(file, "%+d", layout->shift);
}

static void print_transfer(FILE *file, const struct transfer *transfer)
{
    fprintf(file, " %s%s %s %d x %s%s", transfer->request ? "r" : "", call_names[transfer->call],
            op_names[transfer->op], transfer->target.count, elements[transfer->target.element].name,
            transfer->race ? " racing" : "");
    if (transfer->op != OP_NO_OP)
        print_layout(file, "origin", &transfer->origin);
    if (call_fetches(transfer->call))
        print_layout(file, "result", &transfer->result);
    print_layout(file, "target", &transfer->target);
}

static void print_asserts(FILE *file, int asserts)
{
    static const struct {
        int mode;
        const char *name;
    } modes[] = {{MPI_MODE_NOCHECK, " NOCHECK"},
                 {MPI_MODE_NOPRECEDE, " NOPRECEDE"},
                 {MPI_MODE_NOSUCCEED, " NOSUCCEED"},
                 {MPI_MODE_NOSTORE, " NOSTORE"},
                 {MPI_MODE_NOPUT, " NOPUT"}};
    for (size_t i = 0; i < sizeof modes / sizeof *modes; i++)
        if (asserts & modes[i].mode)
            fputs(modes[i].name, file);
}

static void print_field(FILE *file, const struct program *program, const struct step *step, char field)
{
    static const char *const flavors[] = {"created", "allocated", "shared", "dynamic", "combined"};
    static const char *const readings[] = {"get_value", "reset", "wait", "threshold", "poll", "poll with reset"};
    switch (field) {
    case 'a':
        print_asserts(file, step->asserts);
        break;
    case 'c':
        if (step->counter != NONE)
            fprintf(file, " counter=%d", step->counter);
        break;
    case 'C':
        print_comm(file, program, step->value);
        break;
    case 'd':
        fputs(step->variant ? " by load and store" : " by get and put", file);
        break;
    case 'f':
        fprintf(file, " %s%s", flavors[program->windows[step->window].flavor], step->variant ? " (MPI_Alloc_mem)" : "");
        print_comm(file, program, program->windows[step->window].comm);
        break;
    case 'g':
        print_set(file, "group", step->set);
        break;
    case 'h':
        print_set(file, "handles", step->set);
        break;
    case 'i':
        fprintf(file, " %s", step->info);
        break;
    case 'o':
        fprintf(file, " offset=%d", step->offset);
        break;
    case 'p':
        fprintf(file, " peer=%d", step->peer);
        break;
    case 'r':
        fprintf(file, " by %s, expecting", readings[step->variant]);
        break;
    case 's':
        fprintf(file, " size=%d", step->size);
        break;
    case 't':
        fprintf(file, " %d us", step->value);
        break;
    case 'T':
        print_transfer(file, step->transfer);
        break;
    case 'u':
        fprintf(file, " disp_unit=%d", step->unit);
        break;
    default:
        fprintf(file, " %d", step->value);
    }
}

void print_step(FILE *file, const struct program *program, const struct step *step)
{
    fprintf(file, "step %d, rank %d: ", step->number, step->rank);
    if (step->window != NONE)
        fprintf(file, "win%d ", step->window);
    fprintf(file, "%s%s", step->nonblocking ? "nonblocking " : "", formats[step->kind][0]);
    for (const char *field = formats[step->kind][1]; *field; field++)
        print_field(file, program, step, *field);
    fputc('\n', file);
}
