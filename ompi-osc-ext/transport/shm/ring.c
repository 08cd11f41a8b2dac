/* A sender reserves whole cache lines by moving the tail, fills them, and writes the frame's stamp last. The owner
 * polls the stamp, so a short packet costs one cache line. A stamp is the frame's position since the start, xor the
 * segment's random salt: what earlier laps left in that place does not match, and nothing needs clearing. */
#include "transport/shm/ring.h"

#include <linux/futex.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { LINE = 64, PREFETCHED = 8 * LINE, PACKETS_PER_POLL = 16 };

typedef struct {
    _Atomic(uint64_t) stamp;
    uint64_t sender; /* 0 in a filler up to the ring's end */
    uint64_t size;
    char bytes[];
} frame;

static frame *frame_at(ext_header *header, uint64_t position)
{
    return (frame *)&header->ring.bytes[position % EXT_RING_SIZE];
}

static size_t frame_size(size_t bytes)
{
    return ext_round_up(sizeof(frame) + bytes, LINE);
}

static void seal(ext_header *to, uint64_t position, uint64_t sender, size_t size)
{
    frame *sealed = frame_at(to, position);
    sealed->sender = sender;
    sealed->size = size;
    atomic_store_explicit(&sealed->stamp, position ^ to->salt, memory_order_release);
}

EXT_INLINE bool copy_in(ext_header *to, uint64_t *known_head, uint64_t sender, const struct iovec parts[2])
{
    const size_t size = parts[0].iov_len + parts[1].iov_len, needed = frame_size(size);
    uint64_t tail = atomic_load_explicit(&to->ring.tail, memory_order_relaxed);
    size_t filler;

    do {
        const size_t to_end = EXT_RING_SIZE - tail % EXT_RING_SIZE;
        filler = needed > to_end ? to_end : 0;
        if (tail + filler + needed > *known_head + EXT_RING_SIZE) {
            *known_head = atomic_load_explicit(&to->ring.head, memory_order_acquire);
            if (tail + filler + needed > *known_head + EXT_RING_SIZE)
                return false;
        }
    } while (!atomic_compare_exchange_weak_explicit(&to->ring.tail, &tail, tail + filler + needed, memory_order_relaxed,
                                                    memory_order_relaxed));
    if (filler)
        seal(to, tail, 0, filler - sizeof(frame));

    /* The polled line is written last and in one go, or the owner would take it back in between. */
    char *bytes = frame_at(to, tail + filler)->bytes;
    const size_t first = ext_min(parts[0].iov_len, LINE - sizeof(frame));
    if (parts[1].iov_len)
        memcpy(bytes + parts[0].iov_len, parts[1].iov_base, parts[1].iov_len);
    if (parts[0].iov_len > first)
        memcpy(bytes + first, (const char *)parts[0].iov_base + first, parts[0].iov_len - first);
    memcpy(bytes, parts[0].iov_base, first);
    seal(to, tail + filler, sender, size);

    if (to->has_progress_thread)
        ext_ring_wake(to);
    return true;
}

bool ext_ring_send(ext_header *to, uint64_t *known_head, uint64_t sender, const struct iovec parts[2])
{
    return copy_in(to, known_head, sender, parts);
}

bool ext_ring_signal(ext_header *to, uint64_t *known_head, uint64_t sender, const void *bytes)
{
    return copy_in(to, known_head, sender, (struct iovec[2]){{(void *)bytes, EXT_SIGNAL_SIZE}});
}

static frame *next_frame(ext_header *header)
{
    const uint64_t head = atomic_load_explicit(&header->ring.head, memory_order_relaxed);
    frame *next = frame_at(header, head);
    return atomic_load_explicit(&next->stamp, memory_order_acquire) == (head ^ header->salt) ? next : NULL;
}

bool ext_ring_has_packet(void)
{
    return next_frame(ext.segment->header);
}

int ext_ring_poll(void (*receive)(uint64_t sender, const char *bytes, size_t size))
{
    ext_header *header = ext.segment->header;
    int count = 0;

    for (const frame *next; count < PACKETS_PER_POLL && (next = next_frame(header)); count++) {
        const uint64_t head = atomic_load_explicit(&header->ring.head, memory_order_relaxed);
        for (size_t at = LINE; at < ext_min(frame_size(next->size), PREFETCHED); at += LINE)
            __builtin_prefetch((const char *)next + at);
        if (next->sender)
            receive(next->sender, next->bytes, next->size);
        atomic_store_explicit(&header->ring.head, head + frame_size(next->size), memory_order_release);
    }
    return count;
}

/* The fences here and in ext_ring_wake make either the sleeper see the packet or the sender see the sleeper. */
bool ext_ring_arm(void)
{
    atomic_store_explicit(&ext.segment->header->ring.asleep, 1, memory_order_relaxed);
    atomic_thread_fence(memory_order_seq_cst);
    return !ext_ring_has_packet();
}

bool ext_ring_sleep(const struct timespec *limit)
{
    atomic_uint *asleep = &ext.segment->header->ring.asleep;
    syscall(SYS_futex, asleep, FUTEX_WAIT, 1, limit, NULL, 0);
    return !atomic_load_explicit(asleep, memory_order_relaxed);
}

void ext_ring_wake(ext_header *header)
{
    atomic_thread_fence(memory_order_seq_cst);
    if (atomic_load_explicit(&header->ring.asleep, memory_order_relaxed) && atomic_exchange(&header->ring.asleep, 0))
        syscall(SYS_futex, &header->ring.asleep, FUTEX_WAKE, 1, NULL, NULL, 0);
}
