#include "model/records/stack-use.h"

#include <math.h>

#include "base/arrays.h"
#include "base/error.h"
#include "base/text.h"
#include "base/units.h"

#define MOST_NAMES_OFFERED 12

static void stack_use_clear(gpointer data)
{
    SwoopStackUse *use = data;
    g_free(use->thread);
    g_free(use->note);
}

GArray *swoop_stack_uses_new(void)
{
    return swoop_array_new(sizeof(SwoopStackUse), stack_use_clear);
}

void swoop_stack_uses_add(GArray *uses, const SwoopStackUse *use)
{
    if (uses->len == SWOOP_MAX_STACKS)
        return;
    SwoopStackUse copy = *use;
    copy.thread = swoop_clean_text(use->thread, -1, FALSE);
    copy.note =
        use->note != NULL && use->note[0] != '\0' ? swoop_clean_text(use->note, -1, FALSE) : NULL;
    g_array_append_val(uses, copy);
}

double swoop_stack_use_share(const SwoopStackUse *self)
{
    return self->size > 0 && self->used >= 0 ? (double)self->used / (double)self->size : NAN;
}

static double urgency(const SwoopStackUse *use)
{
    double share = swoop_stack_use_share(use);
    return use->block == 0 ? INFINITY : use->overflowed ? G_MAXDOUBLE : isnan(share) ? -1 : share;
}

static int compare_uses(gconstpointer left, gconstpointer right)
{
    const SwoopStackUse *a = left, *b = right;
    return urgency(a) != urgency(b) ? SWOOP_COMPARE(urgency(b), urgency(a))
                                    : g_strcmp0(a->thread, b->thread);
}

gboolean swoop_stack_use_matches(const SwoopStackUse *use, const char *text)
{
    guint64 block;
    return g_str_equal(use->thread, text) ||
           (g_str_has_prefix(text, "0x") &&
            g_ascii_string_to_unsigned(text + 2, 16, 1, G_MAXUINT32, &block, NULL) &&
            block == use->block);
}

gboolean swoop_stack_uses_check_name(const GArray *uses, const char *text, GError **error)
{
    g_autoptr(GString) names = g_string_new(NULL);
    SWOOP_FOR_ARRAY (const SwoopStackUse, use, uses) {
        if (swoop_stack_use_matches(use, text))
            return TRUE;
        if (use_index <= MOST_NAMES_OFFERED)
            g_string_append_printf(names, "%s%s", use_index > 0 ? ", " : "",
                                   use_index < MOST_NAMES_OFFERED ? use->thread : "and more");
    }
    if (uses->len == 0)
        return swoop_fail(error, SWOOP_ERROR_FAILED,
                          "There is no stack use here. Record it with --stack-use.");
    return swoop_fail(error, SWOOP_ERROR_FAILED, "There is no stack of “%s”. There are: %s.", text,
                      names->str);
}

GArray *swoop_stack_uses_choose(const GArray *uses, char **threads, GError **error)
{
    for (char **text = threads; text != NULL && *text != NULL; text++)
        if (!swoop_stack_uses_check_name(uses, *text, error))
            return NULL;
    GArray *chosen = swoop_stack_uses_new();
    SWOOP_FOR_ARRAY (const SwoopStackUse, use, uses) {
        gboolean is_chosen = threads == NULL;
        for (char **text = threads; !is_chosen && *text != NULL; text++)
            is_chosen = swoop_stack_use_matches(use, *text);
        if (is_chosen)
            swoop_stack_uses_add(chosen, use);
    }
    g_array_sort(chosen, compare_uses);
    return chosen;
}

void swoop_stack_uses_doubt(GArray *uses)
{
    SWOOP_FOR_ARRAY (SwoopStackUse, use, uses) {
        if (!use->exact)
            continue;
        use->exact = FALSE;
        g_free(use->note);
        use->note = g_strdup(SWOOP_STACK_NOT_READ_AT_END);
    }
}

static void label_bytes(char *label, gsize size, const char *sign, gint64 bytes)
{
    g_snprintf(label, size, "%s%s", bytes >= 0 ? sign : "",
               bytes >= 0 ? swoop_format_count(bytes).text : "–");
}

SwoopStackUseLabels swoop_stack_use_labels(const SwoopStackUse *self)
{
    SwoopStackUseLabels labels = {.share = "–"};
    const char *at_least = self->exact ? "" : "≥ ";
    label_bytes(labels.size, sizeof labels.size, "", self->size);
    label_bytes(labels.used, sizeof labels.used, at_least, self->used);
    label_bytes(labels.free, sizeof labels.free, self->exact || self->free == 0 ? "" : "≤ ",
                self->free);
    if (!isnan(swoop_stack_use_share(self)))
        g_snprintf(labels.share, sizeof labels.share, "%s%s", at_least,
                   swoop_format_share(swoop_stack_use_share(self), 1).text);
    return labels;
}
