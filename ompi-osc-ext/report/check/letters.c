/* A message without a letter makes its receiver blind, so a blind process sends none. The guard is never held across a
 * call of the PML, which may drive progress and so come back here. */
#include "report/check/letters.h"

#include "base/guard.h"
#include "base/map.h"
#include "base/report.h"
#include "report/check/buffers.h"
#include "report/check/clock.h"
#include "report/check/stores.h"

#include "ompi/mca/coll/base/base.h"
#include "ompi/mca/pml/pml.h"

#include <stdlib.h>

enum {
    LETTER_TAG = -4,   /* the tags of Open MPI's collectives start at -7 */
    FEW_RECEIVES = 64, /* beyond these, pending ones are not looked through */
    MOST_PROBES = 1000 /* for a letter that another thread may be taking */
};

typedef struct letter {
    struct letter *next;
    ompi_request_t *request; /* while it is being sent */
    size_t size;             /* from `tag` on */
    int64_t tag;             /* of its message */
    uint64_t clock[];
} letter;

/* Those that have been taken from the PML, for one communicator, source and tag. */
typedef struct {
    letter *first, *last;
} pile;

typedef struct {
    ext_list node; /* listed until its letter is read */
    ompi_request_t *request;
    ompi_request_free_fn_t free;
    ompi_communicator_t *comm;
    int source, tag;
    bool into_window;
} receive;

struct ext_letters {
    __typeof__(mca_pml) pml; /* as it was */
    bool collectives_known;
    letter *sending, **last_sending;
    ext_map piles, receives;
    ext_list unread;
    int into_windows; /* those of them that are bound for watched memory */
    int taking;
    ext_map blind; /* the names of the processes that are known to be */
};

#define PML (ext.check.letters->pml)

static void go_blind(const char *cause)
{
    ext_enter();
    ext_clock_go_blind(cause);
    ext_leave();
}

/* Other components of collectives have their own ways between processes. */
static void check_collectives(void)
{
    static const char *const by_pml[] = {"accelerator", "basic", "cuda",       "ftagree", "han",  "inter",
                                         "libnbc",      "self",  "monitoring", "sync",    "tuned"};
    const mca_base_component_list_item_t *item;

    ext.check.letters->collectives_known = true;
    OPAL_LIST_FOREACH (item, &ompi_coll_base_framework.framework_components, mca_base_component_list_item_t) {
        const char *name = item->cli_component->mca_component_name;
        const int *priority = NULL;
        bool harmless = false;
        for (size_t i = 0; i < EXT_LENGTH(by_pml); i++)
            harmless |= !strcmp(name, by_pml[i]);
        mca_base_var_get_value(mca_base_var_find("ompi", "coll", name, "priority"), &priority, NULL, NULL);
        if (!harmless && (!priority || *priority > 0))
            ext_clock_go_blind("a component of Open MPI's collectives, such as hcoll or ucc, sends no plain messages");
    }
}

/* ---- Reading ---- */

static uint64_t pile_key(const ompi_communicator_t *comm, int source, int64_t tag)
{
    return ext_mix((uintptr_t)comm + ext_mix((uint64_t)source << 32 | (uint32_t)tag)) | 1;
}

/* Without the guard. */
static letter *fetch(ompi_communicator_t *comm, int source)
{
    ompi_status_public_t status;
    struct ompi_message_t *message;
    int found = 0;

    if (PML.pml_improbe(source, LETTER_TAG, comm, &found, &message, &status) || !found)
        return NULL;
    letter *fetched = ext_zalloc(sizeof *fetched + status._ucount);
    fetched->size = status._ucount;
    PML.pml_mrecv(&fetched->tag, fetched->size, MPI_BYTE, &message, &status);
    return fetched;
}

static bool take_next(ompi_communicator_t *comm, int source)
{
    struct ext_letters *letters = ext.check.letters;

    letters->taking++;
    ext_leave();
    letter *taken = fetch(comm, source);
    ext_enter();
    letters->taking--;
    if (!taken)
        return false;
    const uint64_t key = pile_key(comm, source, taken->tag);
    pile *onto = ext_map_pointer(&letters->piles, key);
    if (!onto)
        ext_map_set(&letters->piles, key, (uintptr_t)(onto = ext_zalloc(sizeof *onto)));
    *(onto->first ? &onto->last->next : &onto->first) = taken;
    onto->last = taken;
    return true;
}

/* The letter at `index` in a pile, or NULL. */
static const letter *letter_at(uint64_t key, int index)
{
    const pile *found = ext_map_pointer(&ext.check.letters->piles, key);
    const letter *at = found && index < FEW_RECEIVES ? found->first : NULL;

    for (; at && index; index--)
        at = at->next;
    return at;
}

static void remove_first(uint64_t key, pile *from)
{
    letter *first = from->first;

    from->first = first->next;
    free(first);
    if (from->first)
        return;
    ext_map_erase(&ext.check.letters->piles, key);
    free(from);
}

/* How many messages with this envelope other receives may have matched first. Threads may even send them in another
 * order than their letters. */
static int count_rivals(const ompi_communicator_t *comm, int source, int tag, const receive *own)
{
    int count = 0, looks = 0;

    if (opal_using_threads())
        return FEW_RECEIVES;
    EXT_LIST_FOREACH (node, &ext.check.letters->unread) {
        const receive *other = EXT_CONTAINER(node, receive, node);
        if (other == own)
            break;
        if (++looks == FEW_RECEIVES)
            return FEW_RECEIVES;
        count += other->comm == comm && (other->source == source || other->source == MPI_ANY_SOURCE) &&
                 (other->tag == tag || (other->tag == MPI_ANY_TAG && tag >= 0));
    }
    return count;
}

/* A sender's later letters know all that its earlier ones do. So in doubt a later one is read, which can hide a race
 * but never feigns one. A probe that leaves the message does not `consume`. */
static void read_letter(ompi_communicator_t *comm, int source, int tag, int rivals, bool consume)
{
    struct ext_letters *letters = ext.check.letters;
    const uint64_t key = pile_key(comm, source, tag);
    const ext_name sender = ext_group_name(comm->c_remote_group, source);

    ext_buffers_return_notified();
    if (ext_map_get(&letters->blind, sender))
        return;
    for (int probes = 0; !letter_at(key, rivals);)
        if (!take_next(comm, source) && (letter_at(key, 0) || !letters->taking || ++probes > MOST_PROBES))
            break;
    pile *found = ext_map_pointer(&letters->piles, key);
    if (!found) {
        ext_map_set(&letters->blind, sender, 1);
        ext_clock_learn(NULL, 0);
        return;
    }
    const letter *read = letter_at(key, rivals);
    if (!read)
        read = found->last;
    ext_clock_learn_by_message(read->clock, read->size - sizeof read->tag);
    if (consume)
        remove_first(key, found);
}

/* In a status, pml/ucx loses the sign of a collective's tag. */
static int tag_of(int wanted, const ompi_status_public_t *status)
{
    return wanted == MPI_ANY_TAG ? status->MPI_TAG : wanted;
}

static int received(int error, ompi_communicator_t *comm, int tag, const ompi_status_public_t *status, bool consume)
{
    if (error && error != MPI_ERR_TRUNCATE)
        return error;
    tag = tag_of(tag, status);
    ext_enter();
    read_letter(comm, status->MPI_SOURCE, tag, count_rivals(comm, status->MPI_SOURCE, tag, NULL), consume);
    return ext_leave_with(error);
}

static void end_receive(receive *ended)
{
    ompi_communicator_t *comm = ended->comm;
    const ompi_status_public_t status = ended->request->req_status;
    const int tag = tag_of(ended->tag, &status), rivals = count_rivals(comm, status.MPI_SOURCE, tag, ended);

    ext_list_remove(&ended->node);
    ext.check.letters->into_windows -= ended->into_window;
    if (!REQUEST_COMPLETE(ended->request))
        ext_clock_go_blind("the program frees the request of a receive before it is complete");
    else if (!status._cancelled && status.MPI_SOURCE >= 0)
        read_letter(comm, status.MPI_SOURCE, tag, rivals, true);
}

static receive *first_complete(void)
{
    int looks = 0;

    EXT_LIST_FOREACH (node, &ext.check.letters->unread) {
        receive *pending = EXT_CONTAINER(node, receive, node);
        if (REQUEST_COMPLETE(pending->request))
            return pending;
        if (++looks == FEW_RECEIVES)
            break;
    }
    return NULL;
}

bool ext_letters_unread(void)
{
    return ext.check.letters->into_windows || first_complete();
}

/* Only MPI_Request_get_status makes this necessary. With threads, the communicator could go meanwhile. */
void ext_letters_catch_up(void)
{
    for (receive *complete; !opal_using_threads() && (complete = first_complete());)
        end_receive(complete);
}

/* ---- Sending ---- */

/* Without the guard. */
static void reap_sent(bool all)
{
    struct ext_letters *letters = ext.check.letters;

    for (;;) {
        ext_enter();
        letter *sent = letters->sending;
        const bool complete = sent && REQUEST_COMPLETE(sent->request);
        if (sent && (complete || all) && !(letters->sending = sent->next))
            letters->last_sending = &letters->sending;
        ext_leave();
        if (!sent || !(complete || all))
            return;
        ompi_request_free(&sent->request);
        if (complete) /* else the PML may still read it */
            free(sent);
    }
}

static letter *write_letter(ompi_communicator_t *comm, int destination, int tag, mca_pml_base_send_mode_t mode)
{
    if (!ext.check.letters->collectives_known)
        check_collectives();
    ext_letters_catch_up();
    if (mode == MCA_PML_BASE_SEND_SYNCHRONOUS && tag >= 0) /* a barrier has heard from that rank already */
        ext_clock_go_blind("the program makes synchronous sends");
    if (ext_name_parts(ext_group_name(comm->c_remote_group, destination)).jobid != OPAL_PROC_MY_NAME.jobid)
        ext_clock_go_blind("the program talks to another job");
    if (!ext_own_clock()->count)
        return NULL;
    ext_clock_advance();
    ext_stores_look(NULL); /* so that later stores are known to come after this tick */
    const size_t size = ext_clock_size(ext_own_clock());
    letter *written = ext_alloc(sizeof *written + size);
    *written = (letter){.size = sizeof written->tag + size, .tag = tag};
    memcpy(written->clock, ext_own_clock(), size);
    return written;
}

static void send_letter(ompi_communicator_t *comm, int destination, int tag, mca_pml_base_send_mode_t mode)
{
    struct ext_letters *letters = ext.check.letters;

    if (destination < 0)
        return;
    ext_enter();
    letter *written = write_letter(comm, destination, tag, mode);
    ext_leave();
    if (!written || PML.pml_isend(&written->tag, written->size, MPI_BYTE, destination, LETTER_TAG,
                                  MCA_PML_BASE_SEND_STANDARD, comm, &written->request)) {
        free(written);
        return;
    }
    ext_enter();
    *letters->last_sending = written;
    letters->last_sending = &written->next;
    ext_leave();
    reap_sent(false);
}

/* ---- The wrappers ---- */

static int wrap_send(const void *buffer, size_t count, ompi_datatype_t *type, int destination, int tag,
                     mca_pml_base_send_mode_t mode, ompi_communicator_t *comm)
{
    send_letter(comm, destination, tag, mode);
    return PML.pml_send(buffer, count, type, destination, tag, mode, comm);
}

static int wrap_isend(const void *buffer, size_t count, ompi_datatype_t *type, int destination, int tag,
                      mca_pml_base_send_mode_t mode, ompi_communicator_t *comm, ompi_request_t **request)
{
    send_letter(comm, destination, tag, mode);
    return PML.pml_isend(buffer, count, type, destination, tag, mode, comm, request);
}

static int wrap_isend_init(const void *buffer, size_t count, ompi_datatype_t *type, int destination, int tag,
                           mca_pml_base_send_mode_t mode, ompi_communicator_t *comm, ompi_request_t **request)
{
    go_blind("the program uses persistent requests");
    return PML.pml_isend_init(buffer, count, type, destination, tag, mode, comm, request);
}

static int wrap_irecv_init(void *buffer, size_t count, ompi_datatype_t *type, int source, int tag,
                           ompi_communicator_t *comm, ompi_request_t **request)
{
    go_blind("the program uses persistent requests");
    return PML.pml_irecv_init(buffer, count, type, source, tag, comm, request);
}

/* What a message tells does not order the stores before its receive. Its own data may be bound for a window too. */
static void look_for_stores(void)
{
    ext_enter();
    ext_stores_look(NULL);
    ext_leave();
}

static int free_receive(ompi_request_t **request)
{
    ext_enter();
    receive *freed = ext_map_pointer(&ext.check.letters->receives, (uintptr_t)*request);
    ext_map_erase(&ext.check.letters->receives, (uintptr_t)*request);
    if (ext_listed(&freed->node))
        end_receive(freed);
    ext_leave();
    (*request)->req_free = freed->free;
    free(freed);
    return ompi_request_free(request);
}

static int wrap_irecv(void *buffer, size_t count, ompi_datatype_t *type, int source, int tag, ompi_communicator_t *comm,
                      ompi_request_t **request)
{
    struct ext_letters *letters = ext.check.letters;
    ptrdiff_t gap;
    const ptrdiff_t span = opal_datatype_span(&type->super, count, &gap);

    look_for_stores();
    const int error = PML.pml_irecv(buffer, count, type, source, tag, comm, request);

    if (error || source == MPI_PROC_NULL)
        return error;
    receive *posted = ext_alloc(sizeof *posted);
    *posted = (receive){.request = *request, .free = (*request)->req_free, .comm = comm, .source = source, .tag = tag};
    (*request)->req_free = free_receive;
    ext_enter();
    ext_map_set(&letters->receives, (uintptr_t)*request, (uintptr_t)posted);
    ext_list_add(&letters->unread, &posted->node);
    letters->into_windows += posted->into_window = ext_stores_watches((uintptr_t)buffer + (uintptr_t)gap, (size_t)span);
    return ext_leave_with(OMPI_SUCCESS);
}

#define OR_OWN(status) ((status) ? (status) : &(ompi_status_public_t){0})

static int wrap_recv(void *buffer, size_t count, ompi_datatype_t *type, int source, int tag, ompi_communicator_t *comm,
                     ompi_status_public_t *status)
{
    status = OR_OWN(status);
    look_for_stores();
    return received(PML.pml_recv(buffer, count, type, source, tag, comm, status), comm, tag, status, true);
}

static int wrap_probe(int source, int tag, ompi_communicator_t *comm, ompi_status_public_t *status)
{
    status = OR_OWN(status);
    look_for_stores();
    return received(PML.pml_probe(source, tag, comm, status), comm, tag, status, false);
}

static int wrap_mprobe(int source, int tag, ompi_communicator_t *comm, struct ompi_message_t **message,
                       ompi_status_public_t *status)
{
    status = OR_OWN(status);
    look_for_stores();
    return received(PML.pml_mprobe(source, tag, comm, message, status), comm, tag, status, true);
}

static int wrap_iprobe(int source, int tag, ompi_communicator_t *comm, int *found, ompi_status_public_t *status)
{
    status = OR_OWN(status);
    const int error = PML.pml_iprobe(source, tag, comm, found, status);
    return !error && *found ? received(error, comm, tag, status, false) : error;
}

static int wrap_improbe(int source, int tag, ompi_communicator_t *comm, int *found, struct ompi_message_t **message,
                        ompi_status_public_t *status)
{
    status = OR_OWN(status);
    const int error = PML.pml_improbe(source, tag, comm, found, message, status);
    return !error && *found ? received(error, comm, tag, status, true) : error;
}

void ext_letters_open(void)
{
    struct ext_letters *letters = ext.check.letters = ext_zalloc(sizeof *letters);

    letters->pml = mca_pml;
    letters->last_sending = &letters->sending;
    ext_list_init(&letters->unread);
    if (MCA_ompi_pml_DIRECT_CALL)
        ext_clock_go_blind("this Open MPI was configured to call its PML directly");
    mca_pml.pml_send = wrap_send;
    mca_pml.pml_isend = wrap_isend;
    mca_pml.pml_isend_init = wrap_isend_init;
    mca_pml.pml_irecv_init = wrap_irecv_init;
    mca_pml.pml_irecv = wrap_irecv;
    mca_pml.pml_recv = wrap_recv;
    mca_pml.pml_probe = wrap_probe;
    mca_pml.pml_mprobe = wrap_mprobe;
    mca_pml.pml_iprobe = wrap_iprobe;
    mca_pml.pml_improbe = wrap_improbe;
}

void ext_letters_close(void)
{
    struct ext_letters *letters = ext.check.letters;

    reap_sent(true);
    mca_pml.pml_send = PML.pml_send;
    mca_pml.pml_isend = PML.pml_isend;
    mca_pml.pml_isend_init = PML.pml_isend_init;
    mca_pml.pml_irecv_init = PML.pml_irecv_init;
    mca_pml.pml_irecv = PML.pml_irecv;
    mca_pml.pml_recv = PML.pml_recv;
    mca_pml.pml_probe = PML.pml_probe;
    mca_pml.pml_mprobe = PML.pml_mprobe;
    mca_pml.pml_iprobe = PML.pml_iprobe;
    mca_pml.pml_improbe = PML.pml_improbe;
    EXT_MAP_FOREACH (slot, &letters->receives) {
        receive *left = (receive *)(uintptr_t)slot->value;
        left->request->req_free = left->free;
        free(left);
    }
    for (ext_slot *slot; (slot = ext_map_next(&letters->piles, NULL));)
        remove_first(slot->key, (pile *)(uintptr_t)slot->value);
    ext_map_clear(&letters->receives);
    ext_map_clear(&letters->piles);
    ext_map_clear(&letters->blind);
    free(letters);
}
