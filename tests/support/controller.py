"""A made-up controller's session: a state, a speed with one spike, and a rare overrun."""

import math

from support.cli import cli
from support.scribe import FLOAT, MS, POLLED, UNKNOWN, variable, write_session

US = 1000
STEP = 50 * US
END_MS = 2000
SLOW_MS = [240, 1040, 1840]  # when those runs of "control" begin that take 3 ms and not 1
RUNNING_MS = [(100, 500), (900, 1200), (1700, END_MS)]


def function_at(time):
    begin = time // (4 * MS) * 4
    if time - begin * MS >= (3 * MS if begin in SLOW_MS else MS):
        return "Reset_Handler"
    return "helper" if time - begin * MS >= MS else "filter"


def speed_at(ms):
    return 4000.0 if ms == 700 else round(1000 + 500 * math.sin(ms / 90), 1)


def write_controller(project, folder):
    """In a slow run "helper" takes two thirds of the time. The deadline is 2 ms."""
    places = {name: project.halfwords(name)[0] for name in ("filter", "helper", "Reset_Handler")}
    states = [(0, 0), (100 * MS, 1), (500 * MS, 0), (900 * MS, 1), (1200 * MS, 0, UNKNOWN),
              (1400 * MS, 2), (1700 * MS, 1)]
    made = write_session(folder / "made.swoop", project.elf, [
        *({"kind": "samples", "stack": [places[function_at(time)]], "time": time, "step": STEP}
          for time in range(0, END_MS * MS, STEP)),
        *({"kind": "span", "lane": "Functions", "name": "control", "time": ms * MS,
           "end": (ms + (3 if ms in SLOW_MS else 1)) * MS} for ms in range(0, END_MS, 4)),
        variable("state", states, "enum state", enumerators={"IDLE": 0, "RUN": 1, "FAULT": 2}),
        variable("motor.speed", [(ms * MS, speed_at(ms), UNKNOWN if 1200 <= ms < 1400 else POLLED)
                                 for ms in range(END_MS)], "float", FLOAT)])
    cli("import", made, "-o", folder / "controller.swoop", "--deadline", "control=2ms",
        "--elf", project.elf)
    return folder / "controller.swoop"
