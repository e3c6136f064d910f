import os

import pytest

from coverslip import machine


@pytest.fixture
def groups(tmp_path, monkeypatch):
    def write(membership, files):
        for name, text in {"membership": membership, **files}.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)

    monkeypatch.setattr(machine, "_GROUPS", tmp_path)
    monkeypatch.setattr(machine, "_MEMBERSHIP", tmp_path / "membership")
    monkeypatch.setattr(machine, "_quotas", machine._quotas.__wrapped__)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    return write


@pytest.mark.parametrize(
    ("membership", "files", "cores"),
    [
        ("0::/job/step", {"job/cpu.max": "250000 100000", "job/step/cpu.max": "max 100000"}, 3),
        ("1:cpu,cpuacct:/", {"cpu/cpu.cfs_quota_us": "800", "cpu/cpu.cfs_period_us": "100"}, 8),
        ("1:cpu:/", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100"}, 64),
    ],
)
def test_cores_are_those_of_the_tightest_limit(groups, monkeypatch, membership, files, cores):
    groups(membership, files)
    assert machine.usable_cores() == cores
    monkeypatch.setenv("COVERSLIP_CORES", "5")
    assert machine.usable_cores() == min(cores, 5)


@pytest.mark.parametrize(
    ("membership", "file"),
    [("0::/a/b", "a/memory.max"), ("4:memory:/a", "memory/a/memory.limit_in_bytes")],
)
def test_memory_is_within_the_limit_of_a_group(groups, membership, file):
    groups(membership, {file: "1000"})
    assert machine.usable_memory() < 1000
