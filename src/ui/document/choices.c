#include "ui/document/choices.h"

#include "model/records/query.h"

static void clear_choice(gpointer data)
{
    SwoopChoice *choice = data;
    g_free(choice->text);
    g_free(choice->problem);
    g_clear_pointer(&choice->watches, g_ptr_array_unref);
    g_clear_pointer(&choice->bounds, swoop_call_bounds_free);
}

static void judge_watches(SwoopChoices *self, char **texts)
{
    g_autoptr(SwoopGlobals) globals = swoop_globals_new(self->program);
    g_autoptr(GPtrArray) all = swoop_watches_new();
    for (; *texts != NULL; texts++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(GPtrArray) own = swoop_watches_new();
        SwoopChoice choice = {g_strdup(*texts)};
        if (swoop_watches_add_from(own, globals, *texts, &error) &&
            swoop_watches_add_from(all, globals, *texts, &error))
            choice.watches = g_steal_pointer(&own);
        else
            choice.problem = g_strdup(error->message);
        g_array_append_val(self->of[SWOOP_WATCHED], choice);
    }
}

static char **sound_texts(const GArray *choices)
{
    char **texts = NULL;
    SWOOP_FOR_ARRAY (const SwoopChoice, choice, choices)
        if (choice->problem == NULL)
            swoop_query_list_set(&texts, choice->text, TRUE);
    return texts;
}

static void judge_functions(SwoopChoices *self, char **texts)
{
    GArray *choices = self->of[SWOOP_TIMED];
    for (; *texts != NULL; texts++) {
        g_autoptr(GError) error = NULL;
        SwoopChoice choice = {g_strdup(*texts)};
        choice.bounds = swoop_call_bounds_new(self->program, *texts, &error);
        choice.problem = error != NULL ? g_strdup(error->message) : NULL;
        g_array_append_val(choices, choice);
    }

    /* The last ones give way if a recording would refuse them together. */
    for (guint i = choices->len; i-- > 1;) {
        SwoopChoice *choice = &g_array_index(choices, SwoopChoice, i);
        if (choice->problem != NULL)
            continue;
        g_autoptr(GError) error = NULL;
        g_auto(GStrv) sound = sound_texts(choices);
        g_autoptr(SwoopInstruments) all =
            swoop_instruments_new(self->program, NULL, sound, FALSE, &error);
        if (all != NULL)
            break;
        choice->problem = g_strdup(error->message);
        g_clear_pointer(&choice->bounds, swoop_call_bounds_free);
    }
}

SwoopChoices *swoop_choices_new(SwoopProgram *program, char **watched, char **timed)
{
    SwoopChoices *self = SWOOP_NEW(SwoopChoices, swoop_program_ref(program));
    for (guint kind = 0; kind < SWOOP_N_CHOICE_KINDS; kind++)
        self->of[kind] = swoop_array_new(sizeof(SwoopChoice), clear_choice);
    if (watched != NULL)
        judge_watches(self, watched);
    if (timed != NULL)
        judge_functions(self, timed);
    return self;
}

void swoop_choices_free(SwoopChoices *self)
{
    for (guint kind = 0; kind < SWOOP_N_CHOICE_KINDS; kind++)
        g_array_unref(self->of[kind]);
    swoop_program_unref(self->program);
    g_free(self);
}

const SwoopChoice *swoop_choices_find(const SwoopChoices *self, SwoopChoiceKind kind,
                                      const char *text)
{
    if (self == NULL)
        return NULL;
    SWOOP_FOR_ARRAY (const SwoopChoice, choice, self->of[kind])
        if (g_str_equal(choice->text, text))
            return choice;
    return NULL;
}

char **swoop_choices_sound(const SwoopChoices *self, SwoopChoiceKind kind)
{
    return sound_texts(self->of[kind]);
}

void swoop_choices_prepare(SwoopConfig *config)
{
    config->time_by_halting = FALSE;
    config->can_ask = TRUE;
    g_autoptr(SwoopProgram) program = config->watches != NULL || config->timed != NULL
                                          ? swoop_config_load_program(config, NULL)
                                          : NULL;
    if (program == NULL)
        return;
    g_autoptr(SwoopChoices) choices = swoop_choices_new(program, config->watches, config->timed);
    g_strfreev(config->watches);
    g_strfreev(config->timed);
    config->watches = swoop_choices_sound(choices, SWOOP_WATCHED);
    config->timed = swoop_choices_sound(choices, SWOOP_TIMED);
}
