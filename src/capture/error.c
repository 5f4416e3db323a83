#include "capture/error.h"

G_DEFINE_QUARK(swoop - capture - error, swoop_capture_error)
