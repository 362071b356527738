"""A driver in a process of its own, for tests to kill or freeze. It turns the first joint."""

import time

import numpy as np

from maskgcrl.core.robots import load_robot
from maskgcrl.hardware.drivers import DRIVERS
from peers.process import Remote


def main():
    remote = Remote()
    settings = remote.settings
    arm = load_robot(settings["robot"])
    device = DRIVERS[settings["driver"]].arm(settings["address"], arm)
    device.recover()
    remote.ready()
    while True:
        remote.poll(device)
        device.read()
        device.move(0.2 * np.eye(len(arm.joints))[0])
        time.sleep(0.01)


if __name__ == "__main__":
    main()
