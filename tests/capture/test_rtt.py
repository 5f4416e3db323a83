"""RTT text and the nRF Profiler's events, from firmware on the simulator."""

import json
import signal
import socket
import struct
import subprocess
import time
from contextlib import ExitStack

import pytest
from probe.rig import OPENOCDS, free_port, openocd
from recording import GAP, RESET, marks, query, record
from support import SOURCE
from support.cli import SWOOP_CLI, cli, cli_json
from support.firmware import CORTEX_M4, run
from support.sim import sim_argv

ACTIVE, STOPPED, OVERFLOWED = "0x00000002", "0x00000003", "0x00000004"
WATCH = "--watch state"
DISCONNECT = "--unplug-at 1s --replug-at 1300ms"
TEXT = 5


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rtt")

    def build(*macros):
        elf = folder / ("-".join(["events", *macros]) + ".elf")
        if not elf.exists():
            run("arm-none-eabi-gcc", *CORTEX_M4, "-O2", "-g", "-nostdlib", "-ffreestanding",
                *(f"-D{macro}" for macro in macros), "-T", SOURCE / "data/demo/stm32f407.ld",
                SOURCE / "tests/capture/firmware/events.c", "-o", elf)
        return elf
    return build


def buttons(session):
    """The begin, end and wait of each that was processed, and its arguments."""
    return [(*row[:3], json.loads(row[3])) for row in query(
        session, "SELECT begin_ns, end_ns, waited_ns, arguments FROM spans "
                 "WHERE name = 'button' AND end_ns IS NOT NULL ORDER BY rowid")]


def lines(session):
    return [row[0] for row in query(session, f"SELECT text FROM marks WHERE kind = {TEXT}")]


def record_session(tmp_path, board, options, duration="700ms", **keywords):
    session = tmp_path / "run.swoop"
    return record(f"{WATCH} {board}", f"{options} -o {session}", duration=duration,
                  **keywords), session


def switches(truth):
    return [truth["watched"].get(state, {}).get("switches", 0)
            for state in (ACTIVE, STOPPED, OVERFLOWED)]


def assert_every_button(session):
    events = buttons(session)
    first = events[0][3]["number"]
    assert [event[3] for event in events] == [
        {"level": -2, "who": "ok", "number": first + i} for i in range(len(events))]
    return events


def assert_true_buttons(session, least=20):
    events = assert_every_button(session)
    assert len(events) >= least
    assert all(7.96e6 < end - begin < 8.2e6 and 0.96e6 < waited < 1.2e6
               for begin, end, waited, _ in events)


def assert_samples_match_events(session):
    """The handler runs for two fifths of the time, and for all of its event's."""
    for begin, end, _, _ in buttons(session)[-16:-1:4]:
        rows = cli_json("report", session, "--from", f"{begin // 1000}us", "--until",
                        f"{end // 1000}us")["rows"]
        assert rows[0]["function"] == "handle_button" and rows[0]["share"] > 0.75


@pytest.mark.parametrize("board, mode", [("--chip nrf52 --probe jlink", "swo"),
                                         ("--probe stlink-v2-1", "swo --exceptions"),
                                         ("--chip nrf52 --probe cmsis-dap", "poll")])
def test_events_text_and_samples_share_a_time_axis(build, tmp_path, board, mode):
    result, session = record_session(tmp_path, board, f"--rtt --mode {mode}", "1s",
                                     firmware=build())
    codes = {"link-full", "overflow"} if "exceptions" in mode else set()  # its tick is empty
    assert (result.codes, switches(result.truth)) == (codes, [1, 1, 0])
    assert_true_buttons(session)
    assert_samples_match_events(session)
    assert query(session, "SELECT arguments, end_ns FROM spans WHERE name = 'late'") == [
        ('{"value":-100000}', None)]
    text = lines(session)
    assert text[:2] == ["boot 00000", "period 00000"]
    assert text[-3:] == [f"period {int(text[-1][-5:]) - back:05}" for back in (10, 5, 0)]


def test_an_early_sdk_is_found_by_scanning(build, tmp_path):
    firmware, stripped = build("OLD_SDK"), tmp_path / "stripped.elf"
    run("arm-none-eabi-objcopy", "--strip-symbol=_SEGGER_RTT", firmware, stripped)
    result, session = record_session(tmp_path, "", "--input-format nrf-profiler --mode poll",
                                     firmware=firmware, elf=stripped)
    assert (result.codes, switches(result.truth)) == (set(), [1, 1, 0])
    assert_true_buttons(session)


def test_events_come_while_the_core_is_halted_for_stacks(build, tmp_path):
    result, session = record_session(tmp_path, "", "--rtt --mode stacks --rate 50",
                                     firmware=build(), untouched=False)
    assert len(assert_every_button(session)) >= 10
    assert switches(result.truth) == [1, 1, 0]


def test_rtt_is_left_alone_unless_asked_for(build, tmp_path):
    result, session = record_session(tmp_path, "", "--mode poll", "100ms", firmware=build())
    assert (switches(result.truth), lines(session)) == ([0, 0, 0], [])


@pytest.mark.parametrize("options, code, cause", [
    ("--input-format nrf-profiler", "no-events", "CONFIG_NRF_PROFILER"),
    ("--rtt-address 0x70000000", "no-rtt", "0x70000000")])
def test_what_is_missing_is_named(build, options, code, cause):
    result = record("", f"--mode poll {options}", firmware=build("TEXT_ONLY"), duration="100ms")
    assert result.codes == {code} and cause in result.warning(code)


def test_a_wrong_event_clock_is_noticed(build, tmp_path):
    result, _ = record_session(tmp_path, "", "--rtt --mode poll --event-clock 32768",
                               firmware=build())
    assert "MHz" in result.warning("event-clock")


@pytest.mark.parametrize("options", ["--rtt --no-debug-sleep", "--rtt-address 0x20000001",
                                     "--input-format nrf-profiler --stream -"])
def test_options_that_cannot_work_are_refused(options):
    assert "rtt" in cli("record", *options.split(), status=2).stderr.lower()


def assert_events_go_on_after_a_reset(session):
    [reset], begins = marks(session, RESET), [begin / 1e9 for begin, *_ in buttons(session)]
    assert begins[0] < reset and sum(begin > reset for begin in begins) >= 20


def test_events_go_on_after_a_reset(build, tmp_path):
    result, session = record_session(tmp_path, "--chip nrf52 --reset-at 1s", "--rtt", "1700ms",
                                     firmware=build())
    assert_events_go_on_after_a_reset(session)
    assert_samples_match_events(session)
    assert (result.codes, switches(result.truth)) == ({"target-reset", "fell-back"}, [2, 1, 0])
    assert lines(session).count("boot 00000") == 2


def test_a_short_disconnect_loses_no_event(build, tmp_path):
    result, session = record_session(tmp_path, DISCONNECT, "--rtt --mode poll", "1900ms",
                                     firmware=build())
    [gap], events = marks(session, GAP), buttons(session)
    assert events[0][0] < gap * 1e9 < events[-1][0] - 0.5e9
    assert (result.codes, switches(result.truth)) == ({"probe-lost"}, [1, 1, 0])
    assert_true_buttons(session)


def test_a_disconnect_that_overflows_the_buffer_is_reported_and_survived(build, tmp_path):
    result, session = record_session(tmp_path, f"--chip nrf52 {DISCONNECT}", "--rtt --mode poll",
                                     "2400ms", firmware=build("DATA_BYTES=401"))
    assert_events_go_on_after_a_reset(session)
    assert result.codes == {"probe-lost", "events-lost", "target-reset"}
    assert "overflow" in result.warning("events-lost")
    assert all(row["count_is_lower_bound"] for row in cli_json("events", session)["rows"])


def test_a_probe_that_never_returns_leaves_its_events_and_a_warning(build, tmp_path):
    result, session = record_session(tmp_path, "--unplug-at 1s", "--rtt --mode poll", "1500ms",
                                     firmware=build(), status=1, untouched=False)
    assert result.codes == {"probe-lost", "still-profiling"}
    assert_true_buttons(session)


def stop_after_buttons(argv, session, count):
    """Runs a recording without a limit, and sends it a signal once it has saved so many."""
    deadline = time.monotonic() + 120
    with subprocess.Popen([str(word) for word in argv], stdout=subprocess.DEVNULL) as process:
        try:
            while not (session.exists() and len(buttons(session)) >= count):
                assert process.poll() is None and time.monotonic() < deadline
                time.sleep(0.05)
        finally:
            process.send_signal(signal.SIGTERM)
    assert process.returncode == 0


def test_a_signal_stops_the_profiler_however_slowly_it_listens(build, tmp_path):
    firmware, truth, session = build("COMMAND_US=500000"), tmp_path / "truth", tmp_path / "s.swoop"
    command = [SWOOP_CLI, "record", "--elf", firmware, "--rtt", "--mode", "poll", "-o", session]
    stop_after_buttons(sim_argv(command, "--lockstep", "--elf", firmware, "--truth", truth,
                                *WATCH.split()), session, 1)
    assert switches(json.loads(truth.read_text())) == [1, 1, 0]


def receive(connection, enough):
    data = b""
    while not enough(data):
        part = connection.recv(4096)
        assert part
        data += part
    return data


def first_button_by_openocd(port):
    """Holds the dialogue through OpenOCD's own RTT servers, and returns the event's number."""
    ports = [free_port() for _ in range(3)]
    servers = "; ".join(f"rtt server start {served} {n}" for n, served in enumerate(ports))
    with ExitStack() as stack:  # OpenOCD may hang if one connection closes as another opens
        def connect(to):
            return stack.enter_context(socket.create_connection(("127.0.0.1", to), timeout=30))

        tcl = connect(port)
        tcl.sendall('rtt setup 0x20000000 8192 "SEGGER RTT"; rtt start; rtt polling_interval 10; '
                    f"{servers}; capture {{rtt channels}}\x1a".encode())
        assert b"Nordic nrf_profiler data 16001" in receive(tcl, lambda got: b"\x1a" in got)
        text, data, info = map(connect, ports)
        receive(text, lambda got: b"period" in got)
        data.sendall(b"\3")
        assert b"button,1,u32,s16,s,u32," in receive(info, lambda got: got.endswith(b"\n\n"))
        data.sendall(b"\1")
        kind, _, _, level, who, number = struct.unpack_from(
            "<BIIh3sI", receive(data, lambda got: len(got) >= 18))
    assert (kind, level, who) == (1, -2, b"\2ok")
    return number


def test_openocd_carries_rtt_and_reads_the_same_firmware_itself(build, tmp_path):
    firmware, truth, port = build("PERIODS=100"), tmp_path / "truth", free_port()
    with openocd(port, ("--elf", firmware, "--truth", truth, *WATCH.split()), tmp_path,
                 *OPENOCDS["openocd-stlink"]):
        session = tmp_path / "through.swoop"
        stop_after_buttons([SWOOP_CLI, "record", "--probe", f"openocd:127.0.0.1:{port}", "--elf",
                            firmware, "--rtt", "-o", session], session, 5)
        # The firmware spins for at least so long; a simulator that runs late makes it longer.
        assert all(end - begin > 7.96e6 for begin, end, _, _ in assert_every_button(session))

        assert first_button_by_openocd(port) > buttons(session)[-1][3]["number"]
    assert switches(json.loads(truth.read_text())) == [2, 1, 0]
