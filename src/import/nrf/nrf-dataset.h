/* An nRF Profiler dataset is two files of one name. */
#pragma once

/* The file of an nRF Profiler dataset that has this suffix, given either of them. */
char *swoop_dataset_path(const char *path, const char *suffix);
