"""The process behind `FrankySim`."""

import time

import numpy as np
from franky_sim import franka_robot_protocol as protocol
from franky_sim.franka_robot_server import FrankaRobotServer
from franky_sim.mujoco_simulator import MujocoSimulator

from peers.process import Remote

STEP_S = 0.001


class Server(FrankaRobotServer):
    def __init__(self, robot, address, silence_s):
        super().__init__(robot, [address])
        self.time_s = self.heard_s = 0.0
        self.silence_s = silence_s
        self.stopped = None

    def interrupt(self, mode):
        self.stopped = mode and protocol.RobotMode[mode]
        if mode and (motion := self.current_motion_id):
            self.stop_motion(send_preemption_signal=False)
            self.reset_current_motion_id()
            status = protocol.MoveStatus["kReflexAborted" if mode == "kReflex" else "kAborted"]
            protocol.BaseCommand.send_response(
                self._tcp_socket, protocol.RobotCommand.kMove, motion, status
            )

    def clear_reflex(self):
        if self.stopped == protocol.RobotMode.kReflex:
            self.stopped = None

    def report(self):
        state = self.robot_state
        mass_kg = state.m_ee + state.m_load
        moment = state.m_ee * np.array(state.F_x_Cee) + state.m_load * np.array(state.F_x_Cload)
        return {
            "time_s": self.time_s,
            "position": list(map(float, state.q)),
            "velocity": list(map(float, state.dq)),
            "mode": state.robot_mode.name.removeprefix("k"),
            "width_m": float(self.robot.hand_width),
            "mass_kg": float(mass_kg),
            "centre_m": (moment / mass_kg).tolist(),
        }

    @property
    def robot_state(self):
        state = super().robot_state
        return state.replace(robot_mode=self.stopped) if self.stopped else state

    def _handle_udp_command(self, command_data):
        self.heard_s = self.time_s
        super()._handle_udp_command(command_data)

    def advance(self):
        self.time_s += STEP_S
        if not self.current_motion_id:
            self.heard_s = self.time_s
        elif self.stopped:
            self.interrupt(self.stopped.name)
        elif self.time_s - self.heard_s > self.silence_s:
            self.interrupt("kReflex")


def recover(command, server):
    server.clear_reflex()
    command.reply(protocol.AutomaticErrorRecoveryStatus.kSuccess)


def main():
    remote = Remote()
    settings = remote.settings
    protocol.AutomaticErrorRecoveryCommand.handle = recover
    with MujocoSimulator(enable_visualization=False) as simulator:
        robot = simulator.add_robot(initial_q=settings["home"])
        server = Server(robot, settings["address"], settings["silence_s"])
        server.init()
        simulator.start()
        remote.ready()
        while True:
            due = time.monotonic() + STEP_S
            remote.poll(server)
            server.process_commands()
            simulator.step()
            server.advance()
            server.send_state()
            time.sleep(max(0.0, due - time.monotonic()))


if __name__ == "__main__":
    main()
