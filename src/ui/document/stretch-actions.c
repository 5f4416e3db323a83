#include "ui/document/stretch-actions.h"

#include <string.h>

void swoop_document_choose_runs(SwoopDocument *document, const char *name, gint64 longer_than_ns)
{
    SwoopQuery query = *swoop_document_query(document);
    query.during = (char *)name;
    query.longer_than_ns = longer_than_ns;
    query.shorter_than_ns = 0;
    query.ordinary = FALSE;
    swoop_document_set_query(document, &query);
}

static gboolean gives_way(const char *text, const char *name, char sign)
{
    gsize length = strlen(name);
    if (strncmp(text, name, length) != 0 || text[length] == '\0' ||
        strchr("=<>", text[length]) == NULL)
        return FALSE;
    return sign == '=' || text[length] == '=' || text[length] == sign;
}

void swoop_document_add_condition(SwoopDocument *document, const char *name, char sign,
                                  const char *value)
{
    const SwoopQuery *old = swoop_document_query(document);
    g_auto(SwoopQuery) query = swoop_query_copy(old);
    for (char **text = old->when; text != NULL && *text != NULL; text++)
        if (gives_way(*text, name, sign))
            swoop_query_list_set(&query.when, *text, FALSE);
    g_autofree char *text = g_strdup_printf("%s%c%s", name, sign, value);
    swoop_query_list_set(&query.when, text, TRUE);
    swoop_document_set_query(document, &query);
}

void swoop_document_remove_condition(SwoopDocument *document, const char *text)
{
    g_auto(SwoopQuery) query = swoop_query_copy(swoop_document_query(document));
    swoop_query_list_set(&query.when, text, FALSE);
    swoop_document_set_query(document, &query);
}
