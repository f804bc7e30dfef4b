import pytest

from compute import machine

GB = 10**9


@pytest.fixture
def cgroups(tmp_path, monkeypatch):
    monkeypatch.setattr("loky.cpu_count", lambda: 64)
    monkeypatch.setattr(machine, "CGROUPS", tmp_path)
    monkeypatch.setattr(machine, "MEMBERSHIP", tmp_path / "self")
    for name in ("CPUS_PER_TASK", "MEM_PER_NODE", "MEM_PER_CPU"):
        monkeypatch.delenv(f"SLURM_{name}", raising=False)

    def write(files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{text}\n")

    return write


def test_nested_limits_of_version_2(cgroups):
    cgroups({"self": "0::/job/step", "job/cpu.max": "250000 100000", "job/step/cpu.max": "max 1"})
    cgroups({"job/memory.max": GB, "job/memory.current": 9 * GB // 10})
    cgroups({"job/memory.stat": "anon 7\ninactive_file 1000", "job/step/memory.max": "max"})
    assert (machine.usable_cores(), machine.usable_memory()) == (3, GB // 10 + 1000)


def test_nested_limits_of_version_1(cgroups):
    cgroups({"self": "4:cpu,cpuacct:/a/b\n3:memory:/a"})
    for folder, quota in (("a", 400_000), ("a/b", -1)):
        cgroups({f"cpu,cpuacct/{folder}/cpu.cfs_quota_us": quota})
        cgroups({f"cpu,cpuacct/{folder}/cpu.cfs_period_us": 100_000})
    cgroups({"memory/a/memory.limit_in_bytes": GB, "memory/a/memory.usage_in_bytes": GB // 2})
    cgroups({"memory/a/memory.stat": "inactive_file 1\ntotal_inactive_file 5"})
    assert (machine.usable_cores(), machine.usable_memory()) == (4, GB // 2 + 5)


def test_a_slurm_jobs_share(cgroups, monkeypatch):
    monkeypatch.setenv("SLURM_CPUS_PER_TASK", "5")
    monkeypatch.setenv("SLURM_MEM_PER_CPU", "100")
    assert (machine.usable_cores(), machine.usable_memory()) == (5, 500 * 2**20)
