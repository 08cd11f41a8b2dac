/* An intrusive circular list. Unlike opal_list, a node needs no constructor and is two words: zeroed, it is on no
 * list. That keeps links small and window creation short. */
#ifndef EXT_BASE_LIST_H
#define EXT_BASE_LIST_H

#include <stdbool.h>
#include <stddef.h>

typedef struct ext_list {
    struct ext_list *next, *prev;
} ext_list;

#define EXT_LIST_EMPTY(head)                                                                                           \
    {                                                                                                                  \
        &(head), &(head)                                                                                               \
    }

/* The body may remove `node`, and no other. */
#define EXT_LIST_FOREACH(node, head)                                                                                   \
    for (ext_list * (node) = (head)->next, *node##_next = (node)->next; (node) != (head);                              \
         (node) = node##_next, node##_next = (node)->next)

static inline void ext_list_init(ext_list *head)
{
    head->next = head->prev = head;
}

static inline bool ext_list_empty(const ext_list *head)
{
    return head->next == head;
}

static inline bool ext_listed(const ext_list *node)
{
    return node->next != NULL;
}

/* Does nothing if the node is listed already. */
static inline void ext_list_add(ext_list *head, ext_list *node)
{
    if (ext_listed(node))
        return;
    node->next = head;
    node->prev = head->prev;
    head->prev->next = node;
    head->prev = node;
}

/* Does nothing if the node is not listed. */
static inline void ext_list_remove(ext_list *node)
{
    if (!ext_listed(node))
        return;
    node->prev->next = node->next;
    node->next->prev = node->prev;
    node->next = NULL;
}

#endif
