/* Folders for a test's files. GLib's own isolation leaks, which LeakSanitizer reports. */
#pragma once

/* Call it first. It also keeps the tests from the user's settings. All is deleted at exit. */
void scratch_init(void);

const char *scratch_root(void);

/* The running test's own folder. */
const char *scratch_folder(void);
