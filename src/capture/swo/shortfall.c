#include "capture/swo/shortfall.h"

#define STEPS_PER_HINT 8

guint64 swoop_shortfall_add(SwoopShortfall *self, SwoopShortfallStep step)
{
    double earlier = self->unexplained;
    self->unexplained = MAX(earlier + step.due - (double)step.arrived, -step.most_early);
    if (step.has_hint)
        self->hinted_steps = STEPS_PER_HINT;
    else if (self->hinted_steps > 0)
        self->hinted_steps--;

    /* Samples may only be late. Unless a loss is evident, they get until the next step. */
    gboolean evident = step.drained && (step.has_hint || self->unexplained <= step.tolerance);
    double lost = evident ? self->unexplained : MIN(self->unexplained, earlier);
    if (self->hinted_steps == 0 && lost <= step.tolerance) {
        self->unexplained -= evident ? MAX(lost, 0) : 0;
        return 0;
    }
    guint64 whole = (guint64)MAX(lost, 0);
    self->unexplained -= (double)whole;
    return whole;
}
