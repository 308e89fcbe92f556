"""Runs a command in an 80-column terminal, relaying its keys and its screen through pipes."""

import fcntl
import os
import pty
import select
import struct
import sys
import termios


def main() -> int:
    pid, terminal = pty.fork()
    if pid == 0:
        fcntl.ioctl(0, termios.TIOCSWINSZ, struct.pack("HHHH", 50, 80, 0, 0))
        os.execvp(sys.argv[1], sys.argv[1:])
    while True:
        ready, _, _ = select.select([0, terminal], [], [])
        source, target = (terminal, 1) if terminal in ready else (0, terminal)
        try:
            data = os.read(source, 65536)
        except OSError:  # Linux reports the command's end this way.
            break
        if not data:
            break
        os.write(target, data)
    flags = termios.tcgetattr(terminal)[3]
    if flags & termios.ECHO and flags & termios.ICANON:
        os.write(2, b"terminal restored")
    os.close(terminal)
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


sys.exit(main())
