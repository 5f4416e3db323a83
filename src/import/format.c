#include "import/format.h"

G_DEFINE_QUARK(swoop - format - error, swoop_format_error)
