/* Single keys from the terminal, without Enter and without echo.
 *
 * Threading: any thread may call anything.
 */
#pragma once

#include <glib.h>

/* Takes the keyboard, and returns FALSE if it is not this program's to take. Call it before every
 * round of reading: a shell puts the terminal back when it suspends a program. */
gboolean swoop_keys_take(void);

/* The next key that was pressed, or 0. Never waits. */
char swoop_keys_next(void);

/* Puts the terminal back, if it was taken. */
void swoop_keys_release(void);
