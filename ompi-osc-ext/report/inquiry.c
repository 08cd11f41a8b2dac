/* Questions, and this rank's answers. For those it keeps a list of the waits that have lasted for a pulse. */
#include "report/inquiry.h"

#include "origin/completion.h"
#include "origin/lock.h"
#include "origin/pending.h"
#include "report/label.h"
#include "report/text.h"

#include <stdlib.h>

typedef struct {
    uint64_t serial;
    ext_id window;
    int64_t lock_rank;
} question;

struct ext_inquiries {
    ext_list open;
    uint64_t serial;
    ext_map waits; /* completions */
};

/* ---- Answering ---- */

typedef struct {
    const ext_window *window; /* that was asked about, or NULL */
    ext_standing *standing;
    const ext_completion *told; /* the wait that says most */
    int held;
} answering;

static bool is_collective(enum ext_sync_name name)
{
    return name == EXT_SYNC_FENCE || name == EXT_SYNC_FREE || name == EXT_SYNC_CREATE || name == EXT_SYNC_COMBINE ||
           name == EXT_SYNC_SET_INFO || name == EXT_SYNC_SET_COUNTERS;
}

static void consider_wait(const ext_completion *completion, struct ext_request *request, void *argument)
{
    answering *answer = argument;
    const ext_obstacle obstacle = ext_completion_obstacle(completion);

    (void)request;
    if (completion->sync.set && completion->sync.set == answer->window && is_collective(completion->sync.name)) {
        answer->standing->in_collective = true;
        answer->standing->awaited = obstacle.what == EXT_AWAITS_SIGNAL ? obstacle.rank : -1;
    }
    if (obstacle.what == EXT_AWAITS_LOCK && !answer->standing->wanted.window) {
        const ext_link *link = ext_link_find(obstacle.window, obstacle.rank);
        answer->standing->wanted =
            (ext_lock_id){ext_id_key(obstacle.window->id), obstacle.rank, link->hold == EXT_HOLD_EXCLUSIVE};
        answer->standing->locks_lazily =
            obstacle.window->access == EXT_IN_LOCK_ALL && !obstacle.window->hints.of[EXT_HINT_EAGER_LOCKS];
        answer->told = completion;
    }
    if (!answer->told)
        answer->told = completion;
}

/* A lock that has been sent for counts as held, unless the rank is known to wait for it. */
static void tell_lock(answering *answer, const ext_link *link)
{
    if (!link || (link->lock != EXT_LOCK_HELD && link->lock != EXT_LOCK_SENT) || answer->held == EXT_LOCKS_TOLD)
        return;
    const ext_lock_id lock = {ext_id_key(link->window->id), link->rank, link->hold == EXT_HOLD_EXCLUSIVE};
    if (lock.window != answer->standing->wanted.window || lock.rank != answer->standing->wanted.rank)
        answer->standing->held[answer->held++] = lock;
}

static void tell_locks(ext_window *window, void *answer)
{
    if (ext_window_passive(window))
        EXT_LIST_FOREACH (node, &ext_origin_of(window)->in_epoch)
            tell_lock(answer, EXT_CONTAINER(node, ext_link, in_epoch));
}

static void tell_doing(const ext_completion *completion, char doing[EXT_DOING_SIZE])
{
    ext_text text;
    FILE *out = ext_text_begin(&text);

    if (completion) {
        const ext_obstacle obstacle = ext_completion_obstacle(completion);
        const ext_window *window = obstacle.window ? obstacle.window : completion->sync.set;
        fprintf(out, "waits in %s", ext_sync_call(completion->sync));
        if (window) {
            fputs(" on ", out);
            ext_write_window(out, window);
        }
        if (obstacle.what == EXT_AWAITS_LOCK)
            fprintf(out, " for the lock on rank %d", obstacle.rank);
    } else if (ompi_mpi_state >= OMPI_MPI_STATE_FINALIZE_STARTED) {
        fputs("is in MPI_Finalize", out);
    } else {
        fputs("is not waiting in a one-sided call", out);
    }
    char *chars = ext_text_end(&text);
    snprintf(doing, EXT_DOING_SIZE, "%s", chars);
    free(chars);
}

static void find_standing(const question *asked, ext_standing *standing)
{
    const ext_window *window = ext_window_find(ext_id_key(asked->window));
    answering answer = {.window = window, .standing = standing};

    standing->answered = true;
    standing->awaited = standing->writer = -1;
    standing->created = window || ext_window_was_created(asked->window);
    standing->freed = standing->created && !window;
    EXT_MAP_FOREACH (slot, &ext.inquiries->waits)
        consider_wait((const ext_completion *)(uintptr_t)slot->key, NULL, &answer);
    ext_pendings_visit(consider_wait, &answer);
    tell_doing(answer.told, standing->doing);
    if (window) {
        standing->fences = window->fences;
        standing->version = window->own.version;
        standing->writer = ext_rwlock_writer(&ext_window_control(window)->lock);
        if (asked->lock_rank >= 0 && asked->lock_rank < window->ranks)
            tell_lock(&answer, ext_link_find(window, (int)asked->lock_rank));
    }
    ext_windows_visit(tell_locks, &answer);
}

/* The rank of the one who was asked comes back with the answer. */
static void answer_question(ext_peer *from, const ext_message *message)
{
    ext_standing *standing = ext_zalloc(sizeof *standing);
    question asked;

    memcpy(&asked, message->data, sizeof asked);
    find_standing(&asked, standing);
    standing->rank = message->head.rank;
    char *data = ext_append_word(from, EXT_WORD_STANDING, sizeof asked.serial + sizeof *standing);
    memcpy(mempcpy(data, &asked.serial, sizeof asked.serial), standing, sizeof *standing);
    ext_channel_send(from);
    free(standing);
}

/* ---- Asking ---- */

void ext_inquiry_begin(ext_inquiry *inquiry, const ext_window *window, int lock_rank)
{
    *inquiry = (ext_inquiry){.serial = ++ext.inquiries->serial, .lock_rank = lock_rank};
    if (window)
        inquiry->window = window->id;
    ext_list_add(&ext.inquiries->open, &inquiry->node);
}

const ext_standing *ext_inquiry_standing(const ext_inquiry *inquiry, int rank)
{
    for (int i = 0; i < inquiry->count; i++)
        if (inquiry->standings[i].rank == rank)
            return &inquiry->standings[i];
    return NULL;
}

/* A first message to a process that has ended in good order would look like its loss, and end the job. */
void ext_inquiry_ask(ext_inquiry *inquiry, const ext_window *window, int rank)
{
    const question asked = {inquiry->serial, inquiry->window, inquiry->lock_rank};

    if (rank < 0 || rank >= window->ranks || inquiry->count == EXT_MOST_ASKED || ext_inquiry_standing(inquiry, rank))
        return;
    inquiry->standings = ext_realloc(inquiry->standings, ((size_t)inquiry->count + 1) * sizeof(ext_standing));
    ext_standing *standing = memset(&inquiry->standings[inquiry->count++], 0, sizeof *standing);
    const ext_name name = ext_window_name(window, rank);
    standing->rank = rank;
    standing->awaited = standing->writer = -1;
    if (rank == window->rank) {
        find_standing(&asked, standing);
    } else if (ext_must_be_running(name) || ext_link_find(window, rank)) {
        const ext_record head = {.type = EXT_WORD, .call = EXT_WORD_QUESTION, .data_size = sizeof asked, .rank = rank};
        ext_peer *peer = ext_peer_named(name);
        memcpy(ext_channel_append(peer, &head, NULL), &asked, sizeof asked);
        ext_channel_send(peer);
        inquiry->unanswered++;
    }
}

static void take_answer(const char *data)
{
    uint64_t serial;
    int32_t rank;

    memcpy(&serial, data, sizeof serial);
    data += sizeof serial;
    memcpy(&rank, data + offsetof(ext_standing, rank), sizeof rank);
    EXT_LIST_FOREACH (node, &ext.inquiries->open) {
        ext_inquiry *inquiry = EXT_CONTAINER(node, ext_inquiry, node);
        ext_standing *standing = inquiry->serial == serial ? (ext_standing *)ext_inquiry_standing(inquiry, rank) : NULL;
        if (!standing || standing->answered)
            continue;
        memcpy(standing, data, sizeof *standing);
        standing->doing[EXT_DOING_SIZE - 1] = '\0';
        inquiry->unanswered--;
    }
}

void ext_inquiry_end(ext_inquiry *inquiry)
{
    ext_list_remove(&inquiry->node);
    free(inquiry->standings);
}

/* ---- Hooks ---- */

static void on_record(ext_window *window, ext_peer *from, const ext_message *message)
{
    (void)window;
    if (ext_is_word(message, EXT_WORD_QUESTION) && message->head.data_size == sizeof(question))
        answer_question(from, message);
    if (ext_is_word(message, EXT_WORD_STANDING) && message->head.data_size == sizeof(uint64_t) + sizeof(ext_standing))
        take_answer(message->data);
}

static void on_wait(const ext_completion *completion, enum ext_moment moment, uint64_t waited_ns)
{
    (void)waited_ns;
    if (moment == EXT_WAITING)
        ext_map_set(&ext.inquiries->waits, (uintptr_t)completion, 1);
    else if (moment == EXT_LEAVING)
        ext_map_erase(&ext.inquiries->waits, (uintptr_t)completion);
}

void ext_inquiries_open(void)
{
    static const ext_observer observer = {.record = on_record, .wait = on_wait};
    ext.inquiries = ext_zalloc(sizeof *ext.inquiries);
    ext_list_init(&ext.inquiries->open);
    ext_observe(&observer);
}

void ext_inquiries_close(void)
{
    ext_map_clear(&ext.inquiries->waits);
    free(ext.inquiries);
}
