/* A bounded queue with many producers. Rank 0 consumes, and keeps a ring of DEPTH records for each other rank (alone,
 * it is its own producer). Whenever it has emptied half a ring, it hands that half back with a credit. */
#include "app.h"
#include "mailbox.h"

#include <stdlib.h>

enum { RECORDS = 512, WORDS = 7, DEPTH = 16, HALF = DEPTH / 2, SLOTS_PER_RANK = DEPTH + 2, CONSUMER = 0 };

static int record_slot(int producer, int record)
{
    return producer * SLOTS_PER_RANK + record % DEPTH;
}

static int credit_slot(int producer, int record)
{
    return producer * SLOTS_PER_RANK + DEPTH + record / HALF % 2;
}

static uint64_t content(int producer, int record, int word)
{
    return ((uint64_t)producer * RECORDS + (uint64_t)record) * WORDS + (uint64_t)word + 1;
}

/* Returns false if the ring is full. */
static bool produce(int record)
{
    if (record >= DEPTH && record % HALF == 0 && mailbox_poll(CONSUMER, credit_slot(rank, record)) == NULL)
        return false;
    uint64_t *draft = mailbox_draft(record_slot(rank, record));
    for (int word = 0; word < WORDS; word++)
        draft[word] = content(rank, record, word);
    mailbox_send(CONSUMER, record_slot(rank, record));
    return true;
}

/* Returns false if the producer's ring is empty. */
static bool consume(int producer, int record, bool *intact)
{
    const uint64_t *got = mailbox_poll(producer, record_slot(producer, record));

    if (got == NULL)
        return false;
    for (int word = 0; word < WORDS; word++)
        *intact &= got[word] == content(producer, record, word);
    if (record % HALF == HALF - 1 && record + DEPTH < RECORDS) {
        mailbox_draft(credit_slot(producer, record));
        mailbox_send(producer, credit_slot(producer, record));
    }
    return true;
}

static bool run(int form)
{
    const int first_producer = ranks > 1;
    const long total = (long)(ranks - first_producer) * RECORDS;
    int *consumed = app_alloc((size_t)ranks, sizeof *consumed);
    int produced = rank >= first_producer ? 0 : RECORDS;
    long awaited = rank == CONSUMER ? total : 0;
    bool intact = true;

    mailbox_open(form, ranks * SLOTS_PER_RANK, WORDS);
    app_start();
    while (produced < RECORDS || awaited > 0) {
        while (produced < RECORDS && produce(produced))
            produced++;
        for (int p = first_producer; awaited > 0 && p < ranks; p++)
            for (; consumed[p] < RECORDS && consume(p, consumed[p], &intact); awaited--)
                consumed[p]++;
    }
    app_stop(total);
    mailbox_close();
    free(consumed);
    return intact;
}

const struct app app = {mailbox_forms, "record", run};
