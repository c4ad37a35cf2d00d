"""usage: python3 tree-time.py RESULT-FILE COMMAND...

Runs the command, and writes the processor time that it and all its descendants took, in milliseconds.
The engine kills its plugins and does not wait for them, so `time` would leave out the pack. Linux lets this process adopt them.
"""
import ctypes
import os
import subprocess
import sys

PR_SET_CHILD_SUBREAPER = 36

if ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) != 0:
    sys.exit("this process cannot adopt its descendants")
code = subprocess.call(sys.argv[2:])
try:
    while True:
        os.wait()
except ChildProcessError:
    times = os.times()
with open(sys.argv[1], "w", encoding="utf-8") as result:
    result.write(str(round((times.children_user + times.children_system) * 1000)))
sys.exit(code)
