"""Threads that are met before their first instruction."""

import signal
import subprocess
import sys

from support.product import stack

STARTS_THREADS = """
import threading
print(flush=True)
while True:
    thread = threading.Thread(target=int)
    thread.start()
    thread.join()
"""


def test_a_thread_that_has_yet_to_run_is_complete():
    with subprocess.Popen([sys.executable, "-c", STARTS_THREADS], stdout=subprocess.PIPE) as process:
        try:
            process.stdout.readline()
            for _ in range(5000):
                process.send_signal(signal.SIGSTOP)
                newborn = [thread for thread in stack(process.pid)["threads"] if len(thread["frames"]) == 1]
                process.send_signal(signal.SIGCONT)
                if newborn:
                    break
        finally:
            process.kill()
    assert [thread["stop_reason"] for thread in newborn] == [None]
