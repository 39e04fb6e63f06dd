import pytest

from fsm_call.models.kernels.program import cpu_quota


@pytest.mark.parametrize(
    ("files", "cores"),
    [
        ({}, None),
        ({"cpu.max": "max 100000\n"}, None),
        ({"cpu.max": "250000 100000\n"}, 2),
        ({"cpu.max": "50000 100000\n"}, 1),
        ({"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, None),
        ({"cpu/cpu.cfs_quota_us": "400000\n", "cpu/cpu.cfs_period_us": "100000\n"}, 4),
    ],
)
def test_a_containers_quota(tmp_path, files, cores):
    (tmp_path / "cpu").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert cpu_quota(tmp_path) == cores


def test_the_quota_of_a_systemd_slice_above_the_process(tmp_path):
    (scope := tmp_path / "user.slice" / "app.scope").mkdir(parents=True)
    (scope / "cpu.max").write_text("max 100000\n")
    (scope.parent / "cpu.max").write_text("300000 100000\n")
    (membership := tmp_path / "cgroup").write_text("0::/user.slice/app.scope\n")
    assert cpu_quota(tmp_path, membership) == 3
