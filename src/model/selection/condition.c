#include "model/selection/condition.h"

#include <math.h>
#include <string.h>

#include "base/error.h"
#include "base/nearest.h"

typedef struct {
    char *name;
    guint relations;
    char *value;
} Words;

static void words_clear(Words *words)
{
    g_free(words->name);
    g_free(words->value);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Words, words_clear)

/* A name may hold "->" and a template's brackets, and a value holds no sign, so the last counts. */
static gboolean split(const char *text, Words *words, GError **error)
{
    static const struct {
        const char *sign;
        guint relations;
    } signs[] = {{"->", 0},
                 {"==", SWOOP_EQUAL},
                 {"!=", SWOOP_LESS | SWOOP_GREATER},
                 {"<=", SWOOP_LESS | SWOOP_EQUAL},
                 {">=", SWOOP_GREATER | SWOOP_EQUAL},
                 {"=", SWOOP_EQUAL},
                 {"<", SWOOP_LESS},
                 {">", SWOOP_GREATER}};
    const char *value = text + strlen(text);
    while (value > text && strchr("=<>", value[-1]) == NULL)
        value--;
    g_autofree char *head = g_strndup(text, value - text);
    for (gsize i = 0; i < G_N_ELEMENTS(signs) && words->name == NULL; i++)
        if (g_str_has_suffix(head, signs[i].sign))
            *words = (Words){g_strstrip(g_strndup(head, strlen(head) - strlen(signs[i].sign))),
                             signs[i].relations, g_strstrip(g_strdup(value))};
    if (words->relations != 0 && words->name[0] != '\0' && words->value[0] != '\0')
        return TRUE;
    swoop_fail(error, SWOOP_ERROR_BAD_VALUE,
               "“%s” is no condition. Write NAME=VALUE, NAME<VALUE or NAME>VALUE.", text);
    return FALSE;
}

gboolean swoop_condition_check_form(const char *text, GError **error)
{
    g_auto(Words) words = {0};
    return split(text, &words, error);
}

const SwoopVariableInfo *swoop_session_find_variable(const SwoopSession *session, const char *name,
                                                     GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    SWOOP_FOR_POINTERS (const SwoopVariableInfo, variable, swoop_session_variables(session)) {
        if (g_str_equal(variable->name, name))
            return variable;
        g_ptr_array_add(names, variable->name);
    }
    g_autofree char *nearest = swoop_nearest_names(name, names);
    swoop_fail(error, SWOOP_ERROR_BAD_VALUE, "No variable “%s” was recorded.%s", name,
               names->len > 0 ? nearest : " Record it with --watch.");
    return NULL;
}

static void set_value(SwoopCondition *self, guint64 value)
{
    const SwoopValueType *type = self->variable->type;
    self->number = swoop_value_number(type, value);
    self->is_whole = type->encoding != SWOOP_ENCODING_FLOAT;
    self->is_negative = self->is_whole && self->number < 0;
    self->magnitude = self->is_negative ? -(guint64)swoop_value_signed(type, value) : value;
}

static gboolean parse_number(SwoopCondition *self, const char *text)
{
    char *end;
    self->number = g_ascii_strtod(text, &end);
    const char *digits = text + (text[0] == '-' || text[0] == '+');
    gboolean is_hex = g_ascii_strncasecmp(digits, "0x", 2) == 0;
    self->is_whole = g_ascii_string_to_unsigned(digits + (is_hex ? 2 : 0), is_hex ? 16 : 10, 0,
                                                G_MAXUINT64, &self->magnitude, NULL);
    self->is_negative = self->number < 0;
    return end != text && *end == '\0';
}

static gboolean parse_value(SwoopCondition *self, const char *text, GError **error)
{
    const SwoopValueType *type = self->variable->type;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    SWOOP_FOR_ARRAY (const SwoopEnumerator, enumerator, type->enumerators) {
        g_ptr_array_add(names, enumerator->name);
        if (g_str_equal(enumerator->name, text)) {
            set_value(self, enumerator->value);
            return TRUE;
        }
    }
    if (g_str_equal(text, "true") || g_str_equal(text, "false")) {
        /* As in C, all but 0 is true. */
        gboolean is_test =
            ((self->relations & SWOOP_LESS) != 0) == ((self->relations & SWOOP_GREATER) != 0);
        if (is_test && text[0] == 't')
            self->relations ^= SWOOP_LESS | SWOOP_EQUAL | SWOOP_GREATER;
        return parse_number(self, !is_test && text[0] == 't' ? "1" : "0");
    }
    if (parse_number(self, text))
        return TRUE;
    g_autofree char *nearest = swoop_nearest_names(text, names);
    if (names->len > 0)
        return swoop_fail(error, SWOOP_ERROR_BAD_VALUE, "%s (%s) has no enumerator “%s”.%s",
                          self->variable->name, type->name, text, nearest);
    return swoop_fail(error, SWOOP_ERROR_BAD_VALUE,
                      "%s (%s) is compared with a number, true or false, not “%s”.",
                      self->variable->name, type->name, text);
}

/* 0 if either is NaN. */
static guint relate(const SwoopCondition *self, guint64 value)
{
    SwoopCondition own = {self->variable};
    set_value(&own, value);
    if (own.number != self->number || !own.is_whole || !self->is_whole)
        return (own.number < self->number ? SWOOP_LESS : 0) |
               (own.number == self->number ? SWOOP_EQUAL : 0) |
               (own.number > self->number ? SWOOP_GREATER : 0);
    if (own.magnitude == self->magnitude)
        return SWOOP_EQUAL;
    return (own.magnitude < self->magnitude) != own.is_negative ? SWOOP_LESS : SWOOP_GREATER;
}

/* Whether an integer of this type can equal the bound. */
static gboolean can_equal(const SwoopCondition *self)
{
    const SwoopValueType *type = self->variable->type;
    if (!self->is_whole && !(fabs(self->number) < 0x1p64))
        return FALSE;
    guint64 magnitude = self->is_whole ? self->magnitude : (guint64)fabs(self->number);
    return relate(self, swoop_value_cut(type, self->is_negative ? -magnitude : magnitude)) ==
           SWOOP_EQUAL;
}

static gboolean parse_words(SwoopCondition *self, const SwoopVariableInfo *variable,
                            const Words *words, GError **error)
{
    *self = (SwoopCondition){variable, words->relations};
    if (variable == NULL || !parse_value(self, words->value, error))
        return FALSE;
    const SwoopValueType *type = self->variable->type;
    if (type->encoding == SWOOP_ENCODING_FLOAT) {
        if (type->bits == 32) /* so that 0.1 means what it does in the firmware */
            self->number = (float)self->number;
        return TRUE;
    }
    return self->relations != SWOOP_EQUAL || can_equal(self) ||
           swoop_fail(error, SWOOP_ERROR_BAD_VALUE, "%s (%s) can never be %s.",
                      self->variable->name, type->name, words->value);
}

gboolean swoop_condition_parse(SwoopCondition *self, const SwoopSession *session, const char *text,
                               GError **error)
{
    g_auto(Words) words = {0};
    return split(text, &words, error) &&
           parse_words(self, swoop_session_find_variable(session, words.name, error), &words,
                       error);
}

gboolean swoop_condition_check(const char *text, const SwoopVariableInfo *variable, GError **error)
{
    g_auto(Words) words = {0};
    return split(text, &words, error) && parse_words(&(SwoopCondition){0}, variable, &words, error);
}

gboolean swoop_condition_holds(const SwoopCondition *self, guint64 value)
{
    guint relation = relate(self, value);
    if (relation != 0)
        return (relation & self->relations) != 0;
    gboolean both_nan = isnan(self->number) && swoop_value_is_nan(self->variable->type, value);
    return self->relations == (both_nan ? SWOOP_EQUAL : SWOOP_LESS | SWOOP_GREATER);
}
