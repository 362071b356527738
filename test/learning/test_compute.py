import pytest
import torch

from maskgcrl.core.errors import UserError
from maskgcrl.learning import compute
from maskgcrl.learning.settings import SacSettings


@pytest.mark.parametrize(
    ("settings", "device", "sees_pixels"),
    [
        ({"steps": 300_000}, "cpu", True),
        ({"steps": 300_000}, "cuda", False),
        ({"steps": 3000}, "cuda", True),
        ({"steps": 300_000, "compilation": "never"}, "cuda", True),
    ],
)
def test_only_long_pixel_runs_on_a_gpu_are_compiled_by_default(settings, device, sees_pixels):
    compiler = compute.choose_compiler(SacSettings(**settings), torch.device(device), sees_pixels)
    assert compiler is compute.skip_compilation


def test_missing_toolchain_is_refused_if_requested_and_reported_otherwise(monkeypatch, capsys):
    def fail_compilation(_function):
        raise RuntimeError("Failed to find C compiler.\nA long traceback")

    monkeypatch.setattr(compute, "compile_function", fail_compilation)
    with pytest.raises(UserError, match=r"find C compiler\.\nInstall them"):
        compute.choose_compiler(SacSettings(compilation="always"), torch.device("cpu"), True)
    compiler = compute.choose_compiler(SacSettings(steps=300_000), torch.device("cuda"), True)
    assert compiler is compute.skip_compilation
    assert "Updates run uncompiled" in capsys.readouterr().out
