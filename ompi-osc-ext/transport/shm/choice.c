/* A way is judged by the quickest of a run of samples, since cold caches and interrupts only ever slow one down. From
 * time to time the other way gets a run on trial, which takes a fixed small share of the time. */
#include "transport/shm/choice.h"

enum { KIB = 1024, SAMPLES_PER_RUN = 4, TRIAL_SHARE = 32, MOST_NS_TO_TRIAL = 50 * 1000 * 1000 };

/* `ns` is what the run would have taken at its best. */
static void end_run(struct ext_size_class *class, uint64_t ns)
{
    if (class->on_trial)
        class->ns_to_trial = (uint32_t)ext_min(TRIAL_SHARE * ns + 1, MOST_NS_TO_TRIAL);
    else
        class->ns_to_trial -= (uint32_t)ext_min(ns, class->ns_to_trial);
    if (class->on_trial ? class->least >= class->to_beat : !class->ns_to_trial)
        atomic_store_explicit(&class->by_cma, !class->by_cma, memory_order_relaxed);
    class->on_trial = !class->ns_to_trial;
    class->to_beat = class->least;
}

static void add_sample(struct ext_size_class *class, size_t bytes, uint64_t ns)
{
    class->least = (uint16_t)ext_min(ns * KIB / bytes + 1, class->samples ? class->least : UINT16_MAX);
    class->samples = (class->samples + 1) % SAMPLES_PER_RUN;
    if (!class->samples)
        end_run(class, SAMPLES_PER_RUN * bytes * class->least / KIB);
}

void ext_choice_note(ext_choice *choice, size_t size, bool by_cma, size_t bytes, uint64_t ns)
{
    struct ext_size_class *class = &choice->classes[ext_size_class(size)];

    if (!ext_spin_try(&choice->lock))
        return;
    if (by_cma == class->by_cma)
        add_sample(class, bytes, ns);
    ext_spin_unlock(&choice->lock);
}
