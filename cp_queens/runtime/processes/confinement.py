"""Confines this process, and every process that it starts, with two mechanisms of Linux. Neither can be undone.

Landlock says which files a process may open, and which processes it may signal or inspect. It does not cover the
permissions of a file, or every kind of socket. So a seccomp filter refuses each system call that is not listed here.
"""

import errno
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from seccompy import Filter

OLDEST_LANDLOCK = 3
"""This version came with Linux 6.2. Under an older one, a process can empty any file."""
LANDLOCK_WITH_SIGNALS = 6

CALLS = {
    "open files": "read readv pread64 write writev pwrite64 lseek close close_range dup dup2 dup3 pipe pipe2 fstat "
    "fstatfs ftruncate fsync fdatasync flock getdents64 sendfile fadvise64",
    "paths, which Landlock checks": "open openat mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2 execve",
    "facts about paths": "stat lstat newfstatat statx statfs access faccessat faccessat2 readlink readlinkat getcwd",
    "memory": "brk mmap mremap munmap mprotect madvise msync membarrier",
    "waiting": "futex poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait epoll_pwait eventfd2 nanosleep "
    "clock_nanosleep pause sched_yield wait4 waitid restart_syscall",
    "its own signals": "rt_sigaction rt_sigprocmask rt_sigreturn rt_sigsuspend rt_sigpending rt_sigtimedwait "
    "sigaltstack alarm setitimer getitimer",
    "its own processes": "clone clone3 fork vfork exit exit_group chdir fchdir umask arch_prctl rseq "
    "set_tid_address set_robust_list",
    "facts": "getpid getppid gettid getsid getpgid getpgrp getuid geteuid getgid getegid getgroups getrlimit getrusage "
    "getpriority getcpu getrandom sched_getaffinity uname sysinfo times time gettimeofday clock_gettime clock_getres",
}
"""The system calls that are allowed with any arguments."""


@dataclass(frozen=True)
class Rights:
    """A right on a folder holds for everything below it."""

    readable: Sequence[Path]
    listable: Sequence[Path]
    """Folders in which it may see only the names."""
    folder: Path
    """The one place where it may write. It becomes the working folder."""
    file_bytes: int
    """The largest file that it may write."""


def obstacle() -> str | None:
    """Why this system cannot confine a process; None if it can."""
    if sys.platform != "linux":
        return "that needs Linux"
    import landlockpy
    import seccompy

    try:
        if landlockpy.abi_version() < OLDEST_LANDLOCK:
            return "that needs Linux 6.2 or later, with Landlock switched on"
        return None if seccompy.supported() else "that needs seccomp, on an x86-64 or ARM64 processor"
    except OSError as error:
        return f"it refuses Landlock or seccomp: {error.strerror}"


def confine(rights: Rights) -> None:
    """The process must have one thread, because Landlock leaves the others free."""
    import resource

    import landlockpy
    from landlockpy import AccessFS as Access

    reading = Access.READ_FILE | Access.EXECUTE
    writing = Access.WRITE_FILE | Access.TRUNCATE
    naming = Access.MAKE_REG | Access.MAKE_DIR | Access.REMOVE_FILE | Access.REMOVE_DIR | Access.REFER
    with landlockpy.Ruleset(scoped=landlockpy.Scope.SIGNAL) as rules:
        for path in [*rights.readable, Path("/proc/self")]:
            with suppress(FileNotFoundError, PermissionError):  # we cannot reach it ourselves
                rules.allow_path(path, reading | Access.READ_DIR if path.is_dir() else reading)
        for path in rights.listable:
            rules.allow_path(path, Access.READ_DIR)
        rules.allow_path(os.devnull, reading | writing)
        rules.allow_path(rights.folder, Access.READ_FILE | Access.READ_DIR | writing | naming)
        rules.restrict()
    for limit, most in (resource.RLIMIT_FSIZE, rights.file_bytes), (resource.RLIMIT_CORE, 0):
        if not 0 <= resource.getrlimit(limit)[0] <= most:
            resource.setrlimit(limit, (most, most))
    os.chdir(rights.folder)
    _filter(None if rules.abi_version >= LANDLOCK_WITH_SIGNALS else os.getpid()).load()


def prepare() -> None:
    """Do the slow part of `confine` once, before processes are forked."""
    if obstacle() is None:
        _ = _filter(None).program


@cache
def _filter(only_receiver: int | None) -> "Filter":
    """With `only_receiver`, signals may go to that process alone. Without it, Landlock checks them."""
    import fcntl
    import termios

    from seccompy import Action, Filter

    calls = Filter(default=Action.ERRNO | errno.EPERM)
    for name in " ".join(CALLS.values()).split():
        with suppress(ValueError):  # ARM64 has only the newer forms, such as openat
            calls.allow(name)
    for name in ("kill", "tgkill"):
        calls.allow(name, args=None if only_receiver is None else {0: only_receiver})
    for name in ("setsid", "setpgid"):  # they succeed and do nothing, so one signal to the group ends all its processes
        calls.errno(name, 0)
    for name in ("prlimit64", "sched_setaffinity"):
        calls.allow(name, args={0: 0})  # 0 means the caller
    # Other commands can send a signal to another process, or change the flags of a file.
    for command in (fcntl.F_DUPFD, fcntl.F_DUPFD_CLOEXEC, fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL, fcntl.F_SETFL):
        calls.allow("fcntl", args={1: command})
    for command in (termios.TCGETS, termios.TIOCGWINSZ, termios.FIOCLEX, termios.FIONCLEX, termios.FIONBIO):
        calls.allow("ioctl", args={1: command})
    return calls
