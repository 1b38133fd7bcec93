"""The default number of threads on a host with 48 CPUs, under made-up cgroup file systems."""

import os

import pytest

import encogpy as eg


@pytest.fixture
def threads_under(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("encogpy.backends.quota._PROCESS", "proc")
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(48), raising=False)
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)

    def count(groups, mounts, files):
        disk = "27 1 8:1 / / rw,relatime shared:1 - ext4 /dev/sda1 rw"
        process = {"proc/cgroup": groups, "proc/mountinfo": "\n".join([disk, *mounts])}
        for name, text in (process | files).items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(f"{text}\n".encode())
        eg.set_num_threads(None)
        return eg.backend_info()["threads"]

    return count


def v2(top="/", folder="unified"):
    return f"35 27 0:30 {top} {folder} rw,nosuid shared:9 - cgroup2 cgroup2 rw,nsdelegate"


def v1(top="/", controllers="cpu,cpuacct"):
    return f"36 27 0:31 {top} {controllers} ro,nosuid - cgroup cgroup rw,{controllers}"


def v1_quota(folder, quota, period=100_000):
    return {f"{folder}/cpu.cfs_quota_us": quota, f"{folder}/cpu.cfs_period_us": period}


@pytest.mark.parametrize(
    ("quota", "expected"),
    [
        ("200000 100000", 2),
        ("250000 100000", 3),
        ("1000 100000", 1),
        ("9000000 100000", 48),
        ("max 100000", 48),
        ("200000 0", 48),
        ("", 48),
    ],
)
def test_a_container_under_v2(threads_under, quota, expected):
    assert threads_under("0::/", [v2()], {"unified/cpu.max": quota}) == expected


@pytest.mark.parametrize(
    ("quota", "period", "expected"), [(200_000, 100_000, 2), (125_000, 50_000, 3), (-1, 1000, 48)]
)
def test_a_container_under_v1(threads_under, quota, period, expected):
    groups = "4:cpu,cpuacct:/docker/ab12\n3:cpuset:/docker/ab12"
    files = v1_quota("cpu,cpuacct", quota, period)
    assert threads_under(groups, [v1("/docker/ab12")], files) == expected


@pytest.mark.parametrize("tightest", ["", "/pods", "/pods/one", "/pods/one/app"])
def test_the_tightest_of_the_nested_groups_counts(threads_under, tightest):
    cpus = {"": 9, "/pods": 8, "/pods/one": 7, "/pods/one/app": 6, tightest: 2}
    cpus |= {"/pods/two": 1, "/pods/one/app/child": 1}  # neither binds this process
    new = {f"unified{path}/cpu.max": f"{count}00 100" for path, count in cpus.items()}
    assert threads_under("0::/pods/one/app", [v2()], new) == 2
    old = {}
    for path, count in cpus.items():
        old |= v1_quota(f"cpu{path}", count * 100_000)
    assert threads_under("1:cpu:/pods/one/app", [v1(controllers="cpu")], old) == 2


def test_a_group_without_the_cpu_controller_is_bound_by_its_parent(threads_under):
    assert threads_under("0::/job/step", [v2()], {"unified/job/cpu.max": "400 100"}) == 4


def test_a_group_inside_a_container_is_found_below_the_top_of_its_mount(threads_under):
    groups, mount = r"0::/my\x2dbox/app", v2(r"/my\134x2dbox", r"control\040groups")
    assert threads_under(groups, [mount], {"control groups/app/cpu.max": "300 100"}) == 3


def test_only_the_cpu_controller_counts_where_both_versions_are_mounted(threads_under):
    groups = "2:cpu,cpuacct:/mine\n1:cpuset:/other\n0::/other"
    files = v1_quota("cpu,cpuacct/mine", 500_000) | v1_quota("cpu,cpuacct/other", 100_000)
    files |= v1_quota("cpuset", 100_000)
    assert threads_under(groups, [v1(controllers="cpuset"), v1(), v2()], files) == 5


def test_tables_that_make_no_sense_set_no_limit(threads_under):
    assert threads_under("nonsense", ["1 - cgroup2", v2()], {}) == 48


def test_a_system_without_cgroups_sets_no_limit(threads_under):
    eg.set_num_threads(None)
    assert eg.backend_info()["threads"] == 48


@pytest.mark.parametrize(("requested", "expected"), [("2", 2), ("8", 4)])
def test_the_lesser_of_the_quota_and_the_request(threads_under, monkeypatch, requested, expected):
    monkeypatch.setenv("OMP_NUM_THREADS", requested)
    assert threads_under("0::/", [v2()], {"unified/cpu.max": "400 100"}) == expected
