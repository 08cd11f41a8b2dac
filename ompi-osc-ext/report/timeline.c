/* A rank locks the file, cuts off its last brackets, and appends its events and those brackets again. So the file is
 * whole after each rank, and no rank holds another's events. */
#include "report/timeline.h"

#include "report/text.h"

#include "opal/util/os_dirpath.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* Viewers keep times as doubles, which lose the nanoseconds of a date. So times count from the moment in the head. */
#define HEAD "{\"otherData\":{\"zero_ns\":\"%020" PRIu64 "\"},\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n"
#define HEAD_START "{\"otherData\":{\"zero_ns\":\""
#define TAIL "\n]}\n"

#define LEAD_NS (3600 * UINT64_C(1000000000)) /* by which another rank's first event may be earlier */

typedef struct {
    FILE *out;
    uint64_t zero;
    unsigned process;
} writer;

/* A spawned job has ranks of the same numbers, so it gets a file of its own. */
static char *path_in(const char *folder)
{
    ext_text text;

    fprintf(ext_text_begin(&text), "%s/timeline", folder);
    if (getenv("OMPI_PARENT_PORT"))
        fprintf(text.out, "-%u", OPAL_PROC_MY_NAME.jobid);
    fputs(".json", text.out);
    return ext_text_end(&text);
}

static void warn(const char *path)
{
    const char *cause = strerror(errno);
    ext_text text;

    fputs("osc_ext_trace: cannot write \"", ext_text_begin(&text));
    ext_write_escaped(text.out, path);
    fprintf(text.out, "\": %s", cause);
    ext_text_print(&text);
}

/* Hosts may each have a folder of their own. No rank writes before all have come this far. */
void ext_timeline_prepare(const char *folder)
{
    struct stat status;
    char *path = path_in(folder);

    if (stat(folder, &status))
        opal_os_dirpath_create(folder, S_IRWXU);
    unlink(path);
    free(path);
}

/* ---- Events ---- */

static void write_time(const writer *to, const char *key, uint64_t ns)
{
    fprintf(to->out, ",\"%s\":%" PRIu64 ".%03u", key, ns / 1000, (unsigned)(ns % 1000));
}

static void begin_event(const writer *to, char phase, const char *name, unsigned process, unsigned track, uint64_t time)
{
    fprintf(to->out, ",\n{\"ph\":\"%c\",\"name\":\"%s\",\"pid\":%u,\"tid\":%u", phase, name, process, track);
    write_time(to, "ts", time > to->zero ? time - to->zero : 0);
}

/* Viewers take process 0 and thread 0 for the system's idle task, and want no thread's number in two processes. */
enum { TRACKS_PER_PROCESS = 256 };

static unsigned track_of(unsigned process, unsigned thread, bool waits)
{
    return process * TRACKS_PER_PROCESS + (2 * thread + waits) % TRACKS_PER_PROCESS + (1U << 30);
}

static void write_names(const writer *to, int threads)
{
    const unsigned rank = to->process - 1;

    fprintf(to->out, "{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":%u,\"args\":{\"name\":\"rank %u on ", to->process,
            rank);
    ext_write_escaped(to->out, opal_process_info.nodename);
    fputs("\"}}", to->out);
    for (int track = 0; track < 2 * threads && track < TRACKS_PER_PROCESS; track++) {
        fprintf(to->out, ",\n{\"ph\":\"M\",\"name\":\"thread_name\",\"pid\":%u,\"tid\":%u,\"args\":{\"name\":\"%s",
                to->process, track_of(to->process, (unsigned)track / 2, track % 2), track % 2 ? "waits" : "calls");
        if (track >= 2)
            fprintf(to->out, " of thread %d", track / 2);
        fputs("\"}}", to->out);
    }
}

static void write_window(FILE *out, const ext_label *label)
{
    ext_text text;

    if (*ext_label_name(label)) {
        ext_write_escaped(out, ext_label_name(label));
        return;
    }
    ext_write_label(ext_text_begin(&text), label);
    char *chars = ext_text_end(&text);
    ext_write_escaped(out, chars);
    free(chars);
}

static void write_arguments(FILE *out, const ext_slice *slice)
{
    fputs(",\"args\":{\"window\":\"", out);
    write_window(out, slice->label);
    fputc('"', out);
    if (slice->rank >= 0)
        fprintf(out, ",\"rank\":%d", slice->rank);
    if (slice->kind == EXT_SLICE_TRANSFER)
        fprintf(out, ",\"bytes\":%" PRIu64 ",\"path\":\"%s\"", slice->value,
                slice->path < EXT_PATHS ? ext_path_text(slice->path) : "queued");
    if (slice->counter != EXT_NO_COUNTER)
        fprintf(out, ",\"counter\":%d", slice->counter);
    if (slice->repeats)
        fprintf(out, ",\"calls\":%u", slice->repeats + 1);
    fputs("}}", out);
}

/* Epochs overlap freely, so they are what the format calls asynchronous. */
static void write_slice(const writer *to, const ext_slice *slice, size_t index)
{
    static const char *const categories[] = {[EXT_SLICE_TRANSFER] = "transfer",
                                             [EXT_SLICE_CALL] = "call",
                                             [EXT_SLICE_WAIT] = "wait",
                                             [EXT_SLICE_EPOCH] = "epoch"};
    const unsigned track = track_of(to->process, slice->thread, slice->kind == EXT_SLICE_WAIT);
    const bool is_epoch = slice->kind == EXT_SLICE_EPOCH;

    for (int end = 0; end <= is_epoch; end++) {
        begin_event(to,
                    !is_epoch ? 'X'
                    : end     ? 'e'
                              : 'b',
                    slice->name, to->process, track, end ? slice->end : slice->start);
        fprintf(to->out, ",\"cat\":\"%s\"", categories[slice->kind]);
        if (is_epoch)
            fprintf(to->out, ",\"id2\":{\"local\":\"%#zx\"}", index + 1);
        else
            write_time(to, "dur", slice->end - slice->start);
        if (end)
            fputc('}', to->out);
        else
            write_arguments(to->out, slice);
    }
}

/* ---- Arrows ----
 *
 * A counter says how many notifications have come, and not whose. They are taken to have come in the order of their
 * calls. Each queue holds those of one counter, or for arrivals those of one origin. */

typedef struct {
    size_t first, last; /* 1 + an index, or 0 */
    uint64_t taken;     /* since the counter's last reset */
} queue;

typedef struct {
    const writer *to;
    const ext_arrow *arrows;
    ext_map queues;
    struct {
        size_t next[2]; /* in the queue of its counter, and of its origin */
        bool drawn;
    } * links;
} matching;

static queue *queue_of(matching *match, uint64_t scope, bool of_origin, int32_t number)
{
    const uint64_t key = ext_mix(scope + ext_mix(2 * (uint64_t)number + of_origin)) | 1;
    queue *found = ext_map_pointer(&match->queues, key);

    if (!found)
        ext_map_set(&match->queues, key, (uintptr_t)(found = ext_zalloc(sizeof *found)));
    return found;
}

static void draw(matching *match, size_t index, const ext_slice *slice)
{
    const writer *to = match->to;
    const ext_arrow *arrow = &match->arrows[index];
    const uint64_t id = (uint64_t)to->process << 20 | index;

    if (match->links[index].drawn)
        return;
    match->links[index].drawn = true;
    begin_event(to, 's', "notification", arrow->process + 1, track_of(arrow->process + 1, arrow->thread, false),
                arrow->time + 1);
    fprintf(to->out, ",\"cat\":\"notification\",\"id\":%" PRIu64 "}", id);
    begin_event(to, 'f', "notification", to->process, track_of(to->process, slice->thread, false), slice->end - 1);
    fprintf(to->out, ",\"cat\":\"notification\",\"id\":%" PRIu64 ",\"bp\":\"e\"}", id);
}

static void draw_to(matching *match, const ext_slice *slice)
{
    const bool of_origin = slice->seen == EXT_SEES_ARRIVAL;
    queue *waiting = queue_of(match, slice->scope, of_origin, of_origin ? (int32_t)slice->value : slice->counter);

    for (const uint64_t wanted = of_origin ? waiting->taken + 1 : slice->value;
         waiting->first && waiting->taken < wanted; waiting->taken++) {
        draw(match, waiting->first - 1, slice);
        waiting->first = match->links[waiting->first - 1].next[of_origin];
    }
    if (slice->seen == EXT_SEES_AND_RESETS)
        waiting->taken = 0;
}

static int by_time(const void *left, const void *right)
{
    const uint64_t a = ((const ext_arrow *)left)->time, b = ((const ext_arrow *)right)->time;
    return (a > b) - (a < b);
}

static void write_arrows(const writer *to, ext_timeline *timeline)
{
    if (!timeline->arrow_count)
        return;
    matching match = {to, timeline->arrows, .links = ext_zalloc(timeline->arrow_count * sizeof *match.links)};

    qsort(timeline->arrows, timeline->arrow_count, sizeof *timeline->arrows, by_time);
    for (size_t i = 0; i < timeline->arrow_count; i++) {
        const ext_arrow *arrow = &timeline->arrows[i];
        for (int of_origin = 0; of_origin < 2; of_origin++) {
            queue *waiting = queue_of(&match, arrow->scope, of_origin, of_origin ? arrow->rank : arrow->counter);
            *(waiting->last ? &match.links[waiting->last - 1].next[of_origin] : &waiting->first) = i + 1;
            waiting->last = i + 1;
        }
    }
    for (size_t i = 0; i < timeline->slice_count; i++)
        if (timeline->slices[i].seen)
            draw_to(&match, &timeline->slices[i]);
    EXT_MAP_FOREACH (slot, &match.queues)
        free((void *)(uintptr_t)slot->value);
    ext_map_clear(&match.queues);
    free(match.links);
}

/* ---- The file ---- */

/* Leaves the stream where this rank's first event goes. */
static void make_way(writer *to, uint64_t first_time)
{
    char head[sizeof HEAD_START + 20];

    if (fgets(head, sizeof head, to->out) && !strncmp(head, HEAD_START, strlen(HEAD_START)) &&
        !fseek(to->out, -(long)strlen(TAIL), SEEK_END)) {
        to->zero = strtoull(head + strlen(HEAD_START), NULL, 10);
        fputs(",\n", to->out);
        return;
    }
    to->zero = first_time - LEAD_NS;
    rewind(to->out);
    fprintf(to->out, HEAD, to->zero);
}

static void write_events(writer *to, ext_timeline *timeline)
{
    const ext_slice *slices = timeline->slices;

    make_way(to, slices->start);
    write_names(to, timeline->threads);
    for (size_t i = 0; i < timeline->slice_count; i++)
        write_slice(to, &slices[i], i);
    write_arrows(to, timeline);
    if (timeline->dropped) {
        begin_event(to, 'i', "the timeline is full", to->process, track_of(to->process, 0, false),
                    slices[timeline->slice_count - 1].end);
        fprintf(to->out, ",\"s\":\"p\",\"args\":{\"events left out\":%zu}}", timeline->dropped);
    }
    fputs(TAIL, to->out);
}

void ext_timeline_write(const char *folder, ext_timeline *timeline)
{
    const struct flock whole = {.l_type = F_WRLCK, .l_whence = SEEK_SET};

    if (!timeline->slice_count)
        return;
    char *path = path_in(folder);
    const int file = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
    writer to = {.process = OPAL_PROC_MY_NAME.vpid + 1};
    if (file < 0 || TEMP_FAILURE_RETRY(fcntl(file, F_SETLKW, &whole)) || !(to.out = fdopen(file, "r+"))) {
        warn(path);
        if (file >= 0)
            close(file);
    } else {
        write_events(&to, timeline);
        if (ferror(to.out) | fclose(to.out))
            warn(path);
    }
    free(path);
}
