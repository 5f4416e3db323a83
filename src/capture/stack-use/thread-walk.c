#include "capture/stack-use/thread-walk.h"

static gboolean add(GArray *found, SwoopListedThread thread)
{
    if (found->len == SWOOP_MOST_LISTED_THREADS)
        return FALSE;
    g_array_append_val(found, thread);
    return TRUE;
}

static gboolean has_block(const GArray *found, guint from, guint32 block)
{
    for (guint i = from; i < found->len; i++)
        if (g_array_index(found, SwoopListedThread, i).block == block)
            return TRUE;
    return FALSE;
}

/* The owner shows a walk that has strayed into another list's head. */
static gboolean read_link(SwoopStackReads *reads, const SwoopStackLayout *layout,
                          const SwoopThreadList *list, guint32 block, guint32 *next)
{
    guint32 owner = layout->owner.size == 4 ? layout->owner.offset : list->next;
    guint32 first = MIN(owner, list->next);
    const guint32 *words =
        swoop_stack_read_block(reads, block + first, (MAX(owner, list->next) - first) / 4 + 1);
    if (words == NULL || (layout->owner.size == 4 && words[(owner - first) / 4] != block))
        return FALSE;
    *next = words[(list->next - first) / 4];
    return TRUE;
}

static gboolean follow(SwoopStackReads *reads, const SwoopStackLayout *layout,
                       const SwoopThreadList *list, guint32 anchor, guint32 pointer, GArray *found)
{
    gboolean is_ring = list->kind == SWOOP_LIST_RING;
    guint32 end = is_ring ? anchor - (list->next - list->link) : pointer;
    guint from = found->len;
    if (pointer == 0) /* so is a ring before the kernel has started */
        return TRUE;
    for (gboolean is_first = !is_ring; is_first || pointer != end; is_first = FALSE) {
        if (pointer == 0)
            return !is_ring;
        guint32 block = pointer - list->link, next;
        if (has_block(found, from, block) || !read_link(reads, layout, list, block, &next) ||
            !add(found, (SwoopListedThread){block, anchor, pointer}))
            return FALSE;
        anchor = block + list->next;
        pointer = next;
    }
    return TRUE;
}

static gboolean walk_links(SwoopStackReads *reads, const SwoopStackLayout *layout,
                           const SwoopThreadList *list, GArray *found)
{
    guint32 first = list->head + (list->kind == SWOOP_LIST_RING ? list->next - list->link : 0);
    guint step = list->stride / 4;
    const guint32 *heads = list->count <= SWOOP_MOST_LISTED_THREADS
                               ? swoop_stack_read_block(reads, first, (list->count - 1) * step + 1)
                               : NULL;
    gboolean is_sound = heads != NULL;
    for (guint i = 0; heads != NULL && i < list->count; i++)
        is_sound &=
            follow(reads, layout, list, first + i * list->stride, heads[(gsize)i * step], found);
    return is_sound;
}

static gboolean walk_array(SwoopStackReads *reads, const SwoopThreadList *list, GArray *found)
{
    guint32 start = list->head, count = list->count;
    if (list->length.size != 0 &&
        (!swoop_stack_read_number(reads, list->head, 4, &start) ||
         !swoop_stack_read_number(reads, list->length.address, list->length.size, &count)))
        return FALSE;
    if (start == 0 || count == 0)
        return TRUE;
    if (count > SWOOP_MOST_LISTED_THREADS)
        return FALSE;

    gboolean of_blocks = list->kind == SWOOP_LIST_BLOCKS;
    guint step = list->stride / 4;
    const guint32 *pointers =
        of_blocks ? NULL : swoop_stack_read_block(reads, start, (count - 1) * step + 1);
    if (!of_blocks && pointers == NULL)
        return FALSE;
    for (guint i = 0; i < count; i++) {
        guint32 at = start + i * list->stride;
        guint32 block = of_blocks ? at : pointers[(gsize)i * step];
        SwoopListedThread thread =
            of_blocks ? (SwoopListedThread){block} : (SwoopListedThread){block, at, block};
        if (thread.block != 0 && !add(found, thread))
            return FALSE;
    }
    return TRUE;
}

gboolean swoop_thread_walk(SwoopStackReads *reads, const SwoopStackLayout *layout,
                           const SwoopThreadList *list, GArray *found)
{
    return list->kind == SWOOP_LIST_CHAIN || list->kind == SWOOP_LIST_RING
               ? walk_links(reads, layout, list, found)
               : walk_array(reads, list, found);
}
