/* The main loop of the DWARF reader's process. The files of this folder run only there. */
#pragma once

/* Answers requests on the socket until it closes, and returns an exit status. It takes over the
 * process: its signals, its timer and its other file descriptors. */
int swoop_dwarf_serve(int fd);
