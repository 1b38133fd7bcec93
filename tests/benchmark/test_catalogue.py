"""Which jobs the wheel holds, and the jobs and peers in the repository's `benchmarks/`."""

import re
from importlib import import_module

import pytest
from manual import ROOT, text_of

from encogpy.benchmark.jobs import JOBS


@pytest.fixture
def catalogue(monkeypatch):
    monkeypatch.syspath_prepend(ROOT)
    return import_module("benchmarks.catalogue")


def test_the_wheel_holds_just_the_jobs_that_the_manual_gives_its_command(catalogue):
    named = re.findall(r"`(?:--job )?(\w+)`", text_of(ROOT / "docs/performance.md"))
    documented = {*named, "files", "disk", "cluster"} & {job.name for job in catalogue.JOBS}
    assert {job.name for job in JOBS} == documented


def test_no_two_jobs_share_a_name(catalogue):
    assert len({job.name for job in catalogue.JOBS}) == len(catalogue.JOBS) > len(JOBS)


def test_every_peer_is_a_known_library_entered_for_a_known_job(catalogue):
    libraries = import_module("benchmarks.libraries")
    assert catalogue.PEERS.keys() <= {job.name for job in catalogue.JOBS}
    entered = {name for peers in catalogue.PEERS.values() for name in peers}
    assert entered == {*libraries.PACKAGES, *libraries.SHARED_LIBRARIES}


def test_only_the_libraries_asked_for_are_entered(catalogue):
    assert list(catalogue.peers_for("row", ["numpy", "faiss"])) == ["numpy"]
    assert catalogue.peers_for("matlab_sim", ["numpy"]) == {}
