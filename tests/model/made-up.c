#include "made-up.h"

#include "model/file/session-file.h"

#define FUNCTION_BYTES 0x100
#define LETTERS 26

guint64 made_up_address(char function)
{
    return (guint64)(function - 'a' + 1) * FUNCTION_BYTES;
}

SwoopSession *made_up_bare_session(void)
{
    g_autoptr(SwoopProgram) program = swoop_program_new();
    SwoopSession *session = swoop_session_new(program);
    char names[LETTERS][2] = {{0}};
    SwoopPlainSymbol symbols[LETTERS];
    for (int i = 0; i < LETTERS; i++) {
        names[i][0] = (char)('a' + i);
        guint64 start = made_up_address(names[i][0]);
        symbols[i] = (SwoopPlainSymbol){start, start + FUNCTION_BYTES, names[i]};
    }
    swoop_session_set_symbols(session, symbols, LETTERS);
    return session;
}

SwoopSession *made_up_session(void)
{
    SwoopSession *session = made_up_bare_session();
    g_assert_true(swoop_session_create_file(session, NULL, 0, NULL));
    return session;
}

guint32 made_up_key(SwoopSession *session, const char *stack, SwoopKey key)
{
    SwoopKeys *keys = swoop_session_keys(session);
    /* Each call is its function's last instruction, so it returns to the start of the next one. */
    for (; stack[0] != '\0' && stack[1] != '\0'; stack++)
        key.callers = swoop_keys_intern_frame(
            keys, key.callers,
            *stack == '!' ? SWOOP_FRAME_CUT : (made_up_address(*stack) + FUNCTION_BYTES) | 1);
    key.activity = *stack != '\0' ? SWOOP_ACTIVITY_CODE : SWOOP_ACTIVITY_SLEEP;
    key.address = *stack != '\0' ? made_up_address(*stack) : 0;
    return swoop_keys_intern(keys, &key);
}

void made_up_samples(SwoopSession *session, guint32 key, guint count, gint64 time_ns)
{
    for (guint i = 0; i < count; i++)
        swoop_session_add_samples(session, &(SwoopSamples){1, &key, &time_ns});
    swoop_session_extend(session, time_ns + 1);
}
