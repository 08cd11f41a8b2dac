/* The three forms of mailbox.h. Only a build with WITH_MPIX has the notified one. */
#include "mailbox.h"
#include "app.h"

#include <stdio.h>
#include <stdlib.h>
#ifdef WITH_MPIX
#include <mpix_osc_ext.h>
#endif

struct slot {
    uint64_t sent, taken;
    uint64_t flushes;    /* their number when the draft was last sent */
    MPI_Request request; /* of the last send */
};

struct form {
    void (*reclaim)(int slot); /* makes the draft writable again */
    void (*send)(int target, int slot);
    bool (*poll)(int source, int slot);
    void (*wait)(int source, int slot);
};

static const struct form *form;
static struct slot *slots;
static int slot_count, words;
static uint64_t *drafts, *inbox; /* in both, a flag word follows each record */
static MPI_Win win;

static MPI_Aint place(int slot)
{
    return (MPI_Aint)slot * (words + 1);
}

static void message_reclaim(int slot)
{
    MPI_Waitall(1, &slots[slot].request, MPI_STATUSES_IGNORE);
}

static void message_send(int target, int slot)
{
    MPI_Isend(&drafts[place(slot)], words, MPI_UINT64_T, target, slot, MPI_COMM_WORLD, &slots[slot].request);
}

static void message_wait(int source, int slot)
{
    MPI_Recv(&inbox[place(slot)], words, MPI_UINT64_T, source, slot, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static bool message_poll(int source, int slot)
{
    int found;

    MPI_Iprobe(source, slot, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
    if (found)
        message_wait(source, slot);
    return found;
}

static void flag_send(int target, int slot)
{
    const MPI_Aint at = place(slot);

    MPI_Put(&drafts[at], words, MPI_UINT64_T, target, at, words, MPI_UINT64_T, win);
    MPI_Win_flush(target, win);
    MPI_Put(&slots[slot].sent, 1, MPI_UINT64_T, target, at + words, 1, MPI_UINT64_T, win);
    MPI_Win_flush(target, win);
}

static bool flag_poll(int source, int slot)
{
    const volatile uint64_t *flag = &inbox[place(slot) + words];
    const bool arrived = *flag > slots[slot].taken;
    int found;

    /* Some libraries make no progress in MPI_Win_sync. */
    if (!arrived)
        MPI_Iprobe(source, slot, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
    MPI_Win_sync(win);
    return arrived;
}

static void flag_wait(int source, int slot)
{
    while (!flag_poll(source, slot))
        continue;
}

#ifdef WITH_MPIX
static uint64_t flushes = 1;

/* One flush frees every draft, so a sender that goes round its slots needs one per lap. */
static void notify_reclaim(int slot)
{
    if (slots[slot].flushes == flushes) {
        MPI_Win_flush_local_all(win);
        flushes++;
    }
}

/* A counter per slot: puts may overtake each other, so one for all would not say which has arrived. */
static void notify_send(int target, int slot)
{
    const MPI_Aint at = place(slot);

    MPIX_Put_notify(&drafts[at], words, MPI_UINT64_T, target, at, words, MPI_UINT64_T, slot, win);
    slots[slot].flushes = flushes;
}

static bool notify_poll(int source, int slot)
{
    MPI_Count arrived;

    (void)source;
    MPIX_Win_get_notify_value(win, slot, &arrived);
    return (uint64_t)arrived > slots[slot].taken;
}

static void notify_wait(int source, int slot)
{
    (void)source;
    MPIX_Win_wait_notify(win, slot, (MPI_Count)slots[slot].taken + 1);
}
#endif

enum { SENDRECV, FLAG, NOTIFY };

const char *const mailbox_forms[] = {
    [SENDRECV] = "sendrecv",
    [FLAG] = "flag",
#ifdef WITH_MPIX
    [NOTIFY] = "notify",
#endif
    NULL,
};

static const struct form forms[] = {
    [SENDRECV] = {message_reclaim, message_send, message_poll, message_wait},
    [FLAG] = {NULL, flag_send, flag_poll, flag_wait},
#ifdef WITH_MPIX
    [NOTIFY] = {notify_reclaim, notify_send, notify_poll, notify_wait},
#endif
};

static void open_window(int counters)
{
    const MPI_Aint length = place(slot_count);
    char text[16];
    MPI_Info info;

    snprintf(text, sizeof text, "%d", counters);
    MPI_Info_create(&info);
    MPI_Info_set(info, "osc_ext_num_notify", text);
    MPI_Win_allocate(length * (MPI_Aint)sizeof *inbox, sizeof *inbox, info, MPI_COMM_WORLD, &inbox, &win);
    MPI_Info_free(&info);
    for (MPI_Aint i = 0; i < length; i++)
        inbox[i] = 0;
    MPI_Win_lock_all(MPI_MODE_NOCHECK, win);
    MPI_Win_sync(win);
    MPI_Barrier(MPI_COMM_WORLD);
}

void mailbox_open(int form_index, int count, int record_words)
{
    form = &forms[form_index];
    slot_count = count;
    words = record_words;
    slots = app_alloc((size_t)count, sizeof *slots);
    for (int slot = 0; slot < count; slot++)
        slots[slot].request = MPI_REQUEST_NULL;
    drafts = app_alloc((size_t)place(count), sizeof *drafts);
    if (form_index == SENDRECV)
        inbox = app_alloc((size_t)place(count), sizeof *inbox);
    else
        open_window(form_index == NOTIFY ? count : 0);
}

void mailbox_close(void)
{
    if (form == &forms[SENDRECV]) {
        for (int slot = 0; slot < slot_count; slot++)
            message_reclaim(slot);
        free(inbox);
    } else {
        MPI_Win_unlock_all(win);
        MPI_Win_free(&win);
    }
    free(drafts);
    free(slots);
}

uint64_t *mailbox_draft(int slot)
{
    if (form->reclaim != NULL)
        form->reclaim(slot);
    return &drafts[place(slot)];
}

void mailbox_send(int target, int slot)
{
    slots[slot].sent++;
    form->send(target, slot);
}

static const uint64_t *take(int slot)
{
    slots[slot].taken++;
    return &inbox[place(slot)];
}

const uint64_t *mailbox_receive(int source, int slot)
{
    form->wait(source, slot);
    return take(slot);
}

const uint64_t *mailbox_poll(int source, int slot)
{
    return form->poll(source, slot) ? take(slot) : NULL;
}
