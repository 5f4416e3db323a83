"""Times the calls of firmware/calls.c, and holds them against the simulator's truth."""

from dataclasses import dataclass
from functools import cached_property

from recording import GAP, Recording, build, marks, record
from support.cli import cli_json

CLOCK_HZ = 16e6
V8_M = "--chip stm32u5 --probe stlink-v3"


@dataclass
class Run:
    """In cycles. A time is None unless it is exact."""
    own: int | None
    elapsed: int | None
    period: int | None = None


def cycles(seconds):
    return None if seconds is None else round(seconds * CLOCK_HZ)


@dataclass
class Timing:
    recording: Recording
    session: object
    name: str
    settles: bool

    @property
    def truth(self):
        [calls] = self.recording.truth["calls"].values()
        return calls

    def events(self, *options):
        """Past the gap that a new share of the link leaves, with the doubt that follows it."""
        gaps = marks(self.session, GAP) if self.settles else []
        return cli_json("events", self.session, *options,
                        *(["--from", f"{gaps[-1] + 0.401}s"] if gaps else []))["rows"]

    @cached_property
    def row(self):
        rows = self.events()
        return next(row for row in rows if row["name"] == self.name)

    @cached_property
    def runs(self):
        """In the order of their beginnings."""
        rows = self.events("--runs", self.name)
        return [Run(None if row["includes_interrupts"] else cycles(row["duration_s"]),
                    None if row["elapsed_is_lower_bound"] else cycles(row["elapsed_s"]),
                    cycles(row["period_s"]))
                for row in sorted(rows, key=lambda row: row["begin_s"])]

    def align(self, slack=0):
        """The true call for each run. They must follow on, with none left out and none added. A
        run may end as its return starts, or with that, and may be `slack` cycles longer."""
        def fits(seen, true, call):
            return seen is None or any(0 <= seen - true + less <= slack
                                       for less in (0, call["return_cycles"]))

        def agree(run, call):
            return (fits(run.elapsed, call["elapsed"], call) and fits(run.own, call["own"], call))

        # The truth lacks a call that had not returned when the simulator ended.
        truth = self.truth + [None] * 4
        places = [first for first in range(len(truth) - len(self.runs) + 1)
                  if all(agree(run, call) if call else run.elapsed is None
                         for run, call in zip(self.runs, truth[first:first + len(self.runs)]))]
        assert len(places) == 1, self.runs[:20]
        return list(zip(self.runs, self.truth[places[0]:]))

    def share_timed(self, field="elapsed"):
        return sum(getattr(run, field) is not None for run in self.runs) / len(self.runs)


def time_calls(folder, *macros, subject="plain", board=V8_M, options="", name=None,
               duration="400ms", settles=False, **keywords):
    """`name` is a marker's. Without one, the subject is timed. If the recording `settles`, it may
    give the interrupts up on the way."""
    session = folder / "run.swoop"
    options += "" if name else f" --time {subject}"
    recording = record(f"{board} --time {subject}", f"{options} -o {session} --force",
                       firmware=build(folder, "calls", f"SUBJECT={subject}", *macros),
                       duration=duration, **keywords)
    return Timing(recording, session, name or subject, settles)
