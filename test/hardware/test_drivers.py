import pytest

from maskgcrl.core.errors import UserError
from maskgcrl.core.robots import load_robot
from maskgcrl.hardware.watching import open_monitor


def test_another_package_adds_a_driver(tmp_path, monkeypatch):
    (info := tmp_path / "my_arm-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: my_arm\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[maskgcrl.drivers]\nmine = my_arm:DRIVER\n")
    (tmp_path / "my_arm.py").write_text(
        "from maskgcrl.hardware.drivers import Driver\n"
        "DRIVER = Driver(None, None, lambda address, arm: (address, arm.name))\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    arm = load_robot("ur10e").model_copy(update={"driver": "mine"})
    assert open_monitor("there", arm) == ("there", "ur10e")
    with pytest.raises(UserError, match="Did you mean 'mine'"):
        open_monitor("there", arm.model_copy(update={"driver": "mien"}))
