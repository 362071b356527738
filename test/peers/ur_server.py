"""The process behind `UrController`: RTDE, the dashboard, the script port and the gripper."""

import select
import socket
import struct
import time

from peers.process import Remote
from peers.ur_model import Model

STEP_S = 0.004
_CODES = {"DOUBLE": "d", "VECTOR6D": "6d", "INT32": "i", "UINT32": "I"}


def rtde_type(name):
    if name in ("actual_q", "actual_qd", "actual_TCP_pose", "tcp_offset"):
        return "VECTOR6D"
    if name.endswith("_bits") or name == "runtime_state":
        return "UINT32"
    return "INT32" if "int_register" in name or name.endswith("_mode") else "DOUBLE"


class Session:
    def __init__(self, connection, model):
        self.connection, self.model, self.buffer = connection, model, b""

    def tick(self):
        pass


class Script(Session):
    def digest(self):
        if b"NODE_CONTROL_LOOP_ENDS" in self.buffer:
            self.buffer = b""
            self.model.start_script()


class Gripper(Session):
    def digest(self):
        *lines, self.buffer = self.buffer.split(b"\n")
        for line in lines:
            self.connection.sendall(self.answer(line.decode().strip()).encode())

    def answer(self, request):
        return self.model.gripper(request)


class Dashboard(Gripper):
    def __init__(self, connection, model):
        super().__init__(connection, model)
        connection.sendall(b"Connected: Universal Robots Dashboard Server\n")

    def answer(self, request):
        return self.model.dashboard(request)


class Rtde(Session):
    def __init__(self, connection, model):
        super().__init__(connection, model)
        self.inputs, self.outputs, self.streaming = [], [], False

    def digest(self):
        while len(self.buffer) >= 3:
            size, kind = struct.unpack_from(">Hc", self.buffer)
            if len(self.buffer) < size:
                return
            body, self.buffer = self.buffer[3:size], self.buffer[size:]
            if (reply := self.handle(kind, body)) is not None:
                self.send(kind, reply)

    def handle(self, kind, body):
        if kind == b"v":
            return struct.pack(">4I", *map(int, self.model.version.split(".")))
        if kind == b"O":
            self.outputs = body[8:].decode().strip(",").split(",")
            return b"\x01" + ",".join(map(self.get_output_type, self.outputs)).encode()
        if kind == b"I":
            self.inputs.append([rtde_type(name) for name in body.decode().strip(",").split(",")])
            return bytes([len(self.inputs)]) + ",".join(self.inputs[-1]).encode()
        if kind == b"U":
            layout = ">" + "".join(_CODES[name] for name in self.inputs[body[0] - 1])
            code, *values = struct.unpack_from(
                layout, body[1:].ljust(struct.calcsize(layout), b"\0")
            )
            return self.model.command(code, values)
        if kind in (b"S", b"P"):
            self.streaming = kind == b"S"
        return b"\x01"

    def get_output_type(self, name):
        version = tuple(map(int, self.model.version.split(".")))
        has_tcp_offset = version >= ((5, 5, 1) if version >= (5,) else (3, 12))
        return "NOT_FOUND" if name == "tcp_offset" and not has_tcp_offset else rtde_type(name)

    def tick(self):
        if self.streaming:
            outputs, body = self.model.outputs(self.outputs), b"\x01"
            for name in self.outputs:
                value = outputs.get(name, 0)
                values = value if isinstance(value, list) else [value]
                body += struct.pack(">" + _CODES[rtde_type(name)], *values)
            self.send(b"U", body)

    def send(self, kind, body):
        # A frozen client must not stall the robot.
        if select.select([], [self.connection], [], 0)[1]:
            self.connection.sendall(struct.pack(">Hc", len(body) + 3, kind) + body)


def serve(session, readable):
    """False once the client has gone."""
    try:
        if readable:
            if not (chunk := session.connection.recv(1 << 20)):
                return False
            session.buffer += chunk
            session.digest()
        session.tick()
    except OSError:
        return False
    return True


def main():
    remote = Remote()
    settings = remote.settings
    model = Model(settings["home"], settings["slack_s"], settings["model"])
    ports = {30004: Rtde, 29999: Dashboard, 30003: Script, 30002: Script, 63352: Gripper}
    listeners = {socket.create_server((settings["address"], p)): kind for p, kind in ports.items()}
    sessions = {}
    remote.ready()
    while True:
        remote.poll(model)
        if not model.frozen:
            readable = select.select([*listeners, *sessions], [], [], 0)[0]
            for listener in listeners.keys() & readable:
                connection, _ = listener.accept()
                connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                sessions[connection] = listeners[listener](connection, model)
            for connection, session in list(sessions.items()):
                if not serve(session, connection in readable):
                    sessions.pop(connection).connection.close()
        model.step()
        time.sleep(STEP_S)


if __name__ == "__main__":
    main()
