/* Records in words. */
#include "transport/log.h"

#include "base/report.h"

#include <inttypes.h>
#include <stdio.h>

const char *ext_id_text(ext_id id, char text[EXT_ID_TEXT])
{
    (void)snprintf(text, EXT_ID_TEXT, "%04x.%" PRIu64, (unsigned)(id.family >> 48), id.count);
    return text;
}

static void describe_body(const ext_record *head, const ext_body *body, char *text, size_t size)
{
    static const char *const kinds[] = {"put", "get", "accumulate", "fetch"};
    const ext_access_body *access = &body->access;

    if (head->type == EXT_ACCESS)
        (void)snprintf(text, size,
                       " %s op=%u displacement=%" PRId64 " bytes=%" PRIu64 " position=%" PRIu64
                       " counter=%d fences=%u version=%u",
                       kinds[access->action.kind], access->action.op, access->displacement, access->bytes,
                       access->position, access->counter, access->gate.fences, access->gate.version);
    else if (head->type == EXT_LOCK || head->type == EXT_ASK) /* both start with a gate */
        (void)snprintf(text, size, " fences=%u version=%u", body->ask.fences, body->ask.version);
    else if (head->type == EXT_ANSWER)
        (void)snprintf(text, size, " fences=%" PRIu64 " version=%" PRIu64, body->answer.fences,
                       body->answer.descriptor.version);
    else if (head->type == EXT_SIGNAL)
        (void)snprintf(text, size, " call=%u round=%u", head->call, head->round);
}

void ext_print_record(bool sent, const ext_peer *peer, const ext_record *head, const void *body)
{
    static const char *const names[EXT_RECORD_TYPES] = {
        [EXT_LOCK] = "LOCK",         [EXT_UNLOCK] = "UNLOCK", [EXT_ACCESS] = "ACCESS",     [EXT_ASK] = "ASK",
        [EXT_COMPLETE] = "COMPLETE", [EXT_ANSWER] = "ANSWER", [EXT_RESULT] = "RESULT",     [EXT_FAULT] = "FAULT",
        [EXT_POST] = "POST",         [EXT_SIGNAL] = "SIGNAL", [EXT_ANNOUNCE] = "ANNOUNCE", [EXT_BROKEN] = "BROKEN",
        [EXT_LAYOUT] = "LAYOUT",     [EXT_PROBE] = "PROBE",   [EXT_CREDIT] = "CREDIT",     [EXT_NOTE] = "NOTE",
        [EXT_WORD] = "WORD"};
    char window[EXT_ID_TEXT], details[160] = "";
    ext_body copy = {0};

    if (body)
        memcpy(&copy, body, ext_body_size(head->type));
    describe_body(head, &copy, details, sizeof details);
    ext_verbose(-1, "log: %s %s %s %u: window=%s rank=%d flags=%u value=%u data=%u%s", sent ? "sent" : "received",
                names[head->type], sent ? "to" : "from", ext_peer_rank(peer), ext_id_text(head->window, window),
                head->rank, head->flags, head->value, head->data_size, details);
}
