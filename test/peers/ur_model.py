"""What the UR peer does with what it is told."""

import time

from peers.ur_kinematics import compute_tcp_pose

STOPPED, PLAYING, PAUSED = 1, 2, 4
READY, DONE = 1, 2
SAFEGUARD_STOP = 5
_COMMANDS = {9: "speedJ", 15: "speedStop", 17: "setPayload", 35: "setWatchdog", 255: "stopScript"}
_SAFETY_BITS = {1: 1, 2: 2, 3: 4, 5: 16, 6: 32 | 128, 7: 64 | 128}
_BRAKING_RAD_S2 = 20.0
_FINGER_COUNTS_S = 500


class Model:
    def __init__(self, home, slack_s, model):
        self.position, self.velocity, self.target = list(home), [0.0] * 6, [0.0] * 6
        self.acceleration = _BRAKING_RAD_S2
        self.runtime_state, self.robot_mode, self.safety_mode = STOPPED, 7, 1
        self.model, self.version, self.remote, self.slider = model, "5.11.0.0", True, 1.0
        self.tcp_offset, self.calibration_error = [0.0] * 6, 0.0
        self.frozen, self.stale, self.handshake = False, False, 0
        self.watchdog_s, self.slack_s = None, slack_s
        self.activated, self.fingers, self.fingers_goal, self.object_at = True, 3.0, 3, None
        self._log = []
        self._started = self._now = self._heard = self._told_at = time.monotonic()

    def report(self):
        return {name: value for name, value in vars(self).items() if name[0] != "_"}

    def history(self):
        return self._log

    def change(self, attributes):
        for name, value in attributes.items():
            getattr(self, name)
            setattr(self, name, value)

    def _note(self, kind, values=()):
        self._log.append([time.monotonic(), kind, values])

    def start_script(self):
        self._note("script")
        self._end_script()
        if self.safety_mode == 1 and self.remote:
            self.runtime_state, self.handshake = PLAYING, READY

    def _end_script(self):
        self.runtime_state, self.watchdog_s, self.target = STOPPED, None, [0.0] * 6

    def command(self, code, values):
        self._heard = time.monotonic()
        if code == 0 and self.runtime_state == PLAYING:
            self.handshake = READY
        if (kind := _COMMANDS.get(code)) is None:
            return
        self._note(kind, values)
        if self.runtime_state != PLAYING:
            return
        if kind == "speedJ":
            self.target, self.acceleration = values[:6], values[6]
            return
        self.handshake = DONE
        if kind == "speedStop":
            self.target = [0.0] * 6
        elif kind == "setWatchdog":
            self.watchdog_s = 1 / values[0]
        elif kind == "stopScript":
            self._end_script()

    def step(self):
        elapsed_s, self._now = time.monotonic() - self._now, time.monotonic()
        self._supervise()
        playing = self.runtime_state == PLAYING
        target = self.target if playing else [0.0] * 6
        gaps = [goal - speed for goal, speed in zip(target, self.velocity, strict=True)]
        reach = (self.acceleration if playing else _BRAKING_RAD_S2) * elapsed_s
        share = min(1.0, reach / max(*map(abs, gaps), 1e-12))
        for joint, gap in enumerate(gaps):
            self.position[joint] += (self.velocity[joint] + share * gap / 2) * elapsed_s
            self.velocity[joint] += share * gap
        travel = _FINGER_COUNTS_S * elapsed_s
        self.fingers += max(-travel, min(travel, self._fingers_end() - self.fingers))

    def _supervise(self):
        # A safeguard only pauses the program, which then goes on at its last speed.
        if self.runtime_state != STOPPED:
            if self.safety_mode in (1, SAFEGUARD_STOP):
                self.runtime_state = PLAYING if self.safety_mode == 1 else PAUSED
            else:
                self._end_script()
        if self.runtime_state != PLAYING:
            self._heard = self._now
        elif self.watchdog_s and self._now - self._heard > self.watchdog_s + self.slack_s:
            self._note("watchdog")
            self._end_script()

    def outputs(self, names):
        if not self.stale:
            self._told_at = self._now
        outputs = {
            "timestamp": self._told_at - self._started,
            "actual_q": self.position,
            "actual_qd": self.velocity,
            "robot_mode": self.robot_mode,
            "safety_mode": self.safety_mode,
            "runtime_state": self.runtime_state,
            "target_speed_fraction": self.slider,
            "robot_status_bits": 3 if self.runtime_state == PLAYING else 1,
            "safety_status_bits": _SAFETY_BITS.get(self.safety_mode, 0),
            "output_int_register_0": self.handshake,
            "tcp_offset": self.tcp_offset,
        }
        if "actual_TCP_pose" in names:
            outputs["actual_TCP_pose"] = compute_tcp_pose(
                self.model, self.position, self.tcp_offset, self.calibration_error
            )
        return outputs

    def dashboard(self, request):
        self._note("dashboard", request)
        if request == "stop":
            self._end_script()
        answers = {
            "PolyscopeVersion": f"URSoftware {self.version} (Jan 01 2021)",
            "get serial number": "20205000000",
            "get robot model": self.model,
            "is in remote control": str(self.remote).lower(),
            "stop": "Stopped",
        }
        return answers.get(request, f"could not understand: '{request}'") + "\n"

    def _fingers_end(self):
        return max(3, min(self.fingers_goal, self.object_at or 228))

    def gripper(self, request):
        verb, *words = request.split()
        if verb == "SET":
            self._note("gripper", request)
            registers = dict(zip(words[::2], map(int, words[1::2]), strict=True))
            if registers.get("GTO"):
                self.fingers_goal = registers["POS"]
            return "ack"
        arrived = abs(self.fingers - self._fingers_end()) < 0.5
        blocked = self._fingers_end() == self.object_at
        registers = {
            "STA": 3 * self.activated,
            "FLT": "00",
            "POS": round(self.fingers),
            "OBJ": (2 if blocked else 3) if arrived else 0,
        }
        return f"{words[0]} {registers.get(words[0], '?')}\n"
