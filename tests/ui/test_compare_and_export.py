"""The Compare panel and the export dialog."""

from test_time_and_stacks import drag_range

from support.desktop import Window, children, walk
from support.project import Project
from support.scribe import timed, weighed, write_session


def changes(window):
    return [[name for name, node in walk(row) if node.getRoleName() == "label"][:4]
            for row in children(window.find("Changes")[1])]


def test_two_ranges_and_an_export(tmp_path):
    project = Project(tmp_path)
    work, handler = [project.halfwords("filter")[0]], [project.halfwords("NMI_Handler")[0]]
    path = write_session(tmp_path / "run.swoop", project.elf,
                         timed((1000, work), (1000, handler)))
    with Window(path) as window:
        window.key("alt+0")
        drag_range(window, 2000, 100, 900)
        window.wait(lambda: 0 < window.samples() < 1000, "the first range")
        window.press("Keep as Baseline")
        window.find("samples in common")
        drag_range(window, 2000, 1400, 1900)
        window.wait(lambda: changes(window) == [["NMI_Handler", "▲ +100.00", "0.00%", "100.00%"],
                                                ["filter", "▼ -100.00", "100.00%", "0.00%"]],
                    "both functions to have changed")
        assert not window.shows("samples in common")

        selected = window.samples()
        window.key("ctrl+shift+e")
        window.focus_window("Export")
        window.click(window.find("Folded Stacks", "label"))
        window.choose_file("Export As", tmp_path / "out.folded")
        window.find("Exported out.folded")
        assert (tmp_path / "out.folded").read_text() == f"NMI_Handler {selected}\n"


def test_another_file_with_stacks(tmp_path):
    project = Project(tmp_path)
    main, work = project.halfwords("Reset_Handler")[1], project.halfwords("filter")[0]
    path = write_session(tmp_path / "new.swoop", project.elf,
                         weighed((3000, [main, work]), (7000, [])))
    old = tmp_path / "old.folded"
    old.write_text("Reset_Handler;filter 6000\nReset_Handler;<b>gone 4000\n")
    with Window(path) as window:
        window.key("alt+0")
        window.press("Open Baseline…")
        window.choose_file("Open the Baseline", old)
        window.find("Load 100.00% → 30.00%")
        assert changes(window) == [["<b>gone (vanished)", "▼ -40.00", "40.00%", "0.00%"],
                                   ["filter", "▼ -30.00", "60.00%", "30.00%"]]
        window.press("Graph")
        window.find("Widths are the present shares")
        window.press("Before")
        window.find("Widths are the baseline’s shares")

        window.press("Open another baseline")
        window.choose_file("Open the Baseline", project.elf)
        window.find("This is an ELF file")
