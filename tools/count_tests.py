"""Prints what failed in meson's JSON log, and then the totals, which count each test case."""

import json
import sys

MOST_LINES = 40


def main(log: str) -> None:
    passed = failed = skipped = 0
    with open(log, encoding="utf-8") as lines:
        for program in map(json.loads, lines):
            output = program["stdout"].splitlines()
            oks = [line for line in output if line.startswith("ok ")]
            skips = sum("# SKIP" in line for line in oks)
            failures = [line for line in output if line.startswith("not ok ")]
            passed += len(oks) - skips
            skipped += skips
            # A crash, a leak or a timeout fails a program without failing any of its cases.
            if failures or program["result"] not in ("OK", "SKIP"):
                failed += max(len(failures), 1)
                print(*program.get("stderr", "").splitlines()[-MOST_LINES:],
                      f"{program['result']}: {program['name']}", *failures, sep="\n")
    print(f"{passed} passed, {failed} failed" + (f", {skipped} skipped" if skipped else ""))


if __name__ == "__main__":
    main(sys.argv[1])
