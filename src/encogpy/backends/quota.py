"""The CPU quota that Linux's control groups (cgroups) set on this process, as in a container.

A quota is so much CPU time in each period. A group's quota also binds every group nested in it.
"""

from __future__ import annotations

import os
from collections.abc import Iterator

_PROCESS = "/proc/self"
# By the type of file system, which is version 1 or 2: the files that give the quota and period.
_QUOTA_FILES = {"cgroup": ("cpu.cfs_quota_us", "cpu.cfs_period_us"), "cgroup2": ("cpu.max",)}


def cpu_quota() -> int | None:
    """The tightest quota in whole CPUs, rounded up, or None if there is none."""
    limits = []
    for file_system, folder in _enclosing_groups():
        numbers = " ".join(_read(f"{folder}/{name}") for name in _QUOTA_FILES[file_system]).split()
        # A group without a quota has "max" or -1 in its place.
        if len(numbers) == 2 and all(each.isdecimal() and int(each) for each in numbers):
            quota, period = map(int, numbers)
            limits.append(-(-quota // period))
    return min(limits, default=None)


def _enclosing_groups() -> Iterator[tuple[str, str]]:
    """The file system and folder of the process's group, and of each ancestor that it can see."""
    groups = _own_groups()
    for file_system, top_group, folder in _mounts():
        yield file_system, folder
        # A container's mount often starts at the container's own group, and hides those above.
        group, top = groups.get(file_system, ""), top_group.rstrip("/") + "/"
        if group.startswith(top) and ".." not in group.split("/"):
            for name in filter(None, group.removeprefix(top).split("/")):
                folder += f"/{name}"
                yield file_system, folder


def _own_groups() -> dict[str, str]:
    """The path of the group that controls this process's CPU time, in each file system."""
    groups = {}
    for line in _read(f"{_PROCESS}/cgroup").splitlines():
        match line.split(":", 2):
            case ["0", "", path]:
                groups["cgroup2"] = path
            case [_, controllers, path] if "cpu" in controllers.split(","):
                groups["cgroup"] = path
    return groups


def _mounts() -> Iterator[tuple[str, str, str]]:
    """Each mount that can hold CPU quotas: its file system, the group at its top, its folder."""
    for line in _read(f"{_PROCESS}/mountinfo").splitlines():
        match line.split(" ") if " - cgroup" in line else ():
            case [_, _, _, top_group, folder, *_, "-", file_system, _, options]:
                if file_system == "cgroup2" or "cpu" in options.split(","):
                    yield file_system, _unescape(top_group), _unescape(folder)


def _unescape(path: str) -> str:
    """The table of mounts writes spaces and backslashes in octal."""
    return path.replace(r"\040", " ").replace(r"\134", "\\")


def _read(path: str) -> str:
    """The file's text, or none if it is absent, as on other systems, or may not be read."""
    try:
        with open(path, "rb") as file:
            return os.fsdecode(file.read())
    except OSError:
        return ""
