"""usage: python3 tree-time.py RESULT-FILE COMMAND...

Runs the command, and writes as JSON how long it took, and the processor time of all its descendants, in milliseconds.
The engine kills its plugins and does not wait for them, so `time` would leave out the pack. Linux lets this process adopt them.
"""
import ctypes
import json
import os
import subprocess
import sys
import time

PR_SET_CHILD_SUBREAPER = 36

if ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) != 0:
    sys.exit("this process cannot adopt its descendants")
started = time.monotonic()
code = subprocess.call(sys.argv[2:])
wall = time.monotonic() - started
try:
    while True:
        os.wait()
except ChildProcessError:
    times = os.times()
with open(sys.argv[1], "w", encoding="utf-8") as result:
    json.dump({"wall": wall * 1000, "cpu": (times.children_user + times.children_system) * 1000}, result)
sys.exit(code)
