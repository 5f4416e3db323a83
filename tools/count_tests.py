"""Prints the totals of meson's JUnit log, counting each test case rather than each program."""

import sys
from xml.etree import ElementTree


def main(log: str) -> None:
    passed = failed = skipped = 0
    for suite in ElementTree.parse(log).iter("testsuite"):
        for case in suite.iter("testcase"):
            if case.find("failure") is not None or case.find("error") is not None:
                failed += 1
            elif case.find("skipped") is not None:
                skipped += 1
            else:
                passed += 1
    print(f"{passed} passed, {failed} failed" + (f", {skipped} skipped" if skipped else ""))


if __name__ == "__main__":
    main(sys.argv[1])
