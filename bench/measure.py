"""measure.py LOG PROGRAM ARGUMENT...: prints a command's exit code, seconds and peak kilobytes.

A child inherits its parent's peak memory, so the parent must be a small process such as this one.
"""

import os
import sys
import time

if __name__ == "__main__":
    log = os.open(sys.argv[1], os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o644)
    redirect = [(os.POSIX_SPAWN_DUP2, log, 1), (os.POSIX_SPAWN_DUP2, log, 2)]
    started = time.perf_counter()
    child = os.posix_spawn(sys.argv[2], sys.argv[2:], os.environ, file_actions=redirect)
    _, status, usage = os.wait4(child, 0)
    print(os.waitstatus_to_exitcode(status), time.perf_counter() - started, usage.ru_maxrss)
