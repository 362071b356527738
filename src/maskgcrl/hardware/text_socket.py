"""Line-based TCP services, with a time limit on every step."""

import socket

CONNECT_TIMEOUT_S = 2.0


class TextSocket:
    """Every failure is an `OSError`."""

    def __init__(self, address: str, port: int) -> None:
        self._socket = socket.create_connection((address, port), CONNECT_TIMEOUT_S)
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    def receive(self, ending: str = "\n") -> str:
        reply = ""
        while not (reply.strip() and reply.endswith(("\n", ending))):
            chunk = self._socket.recv(1024)
            if not chunk:
                raise ConnectionError("the connection was closed")
            reply += chunk.decode(errors="replace")
        return reply.strip()

    def ask(self, request: str, ending: str = "\n") -> str:
        """The reply, which stops at a newline or at `ending`."""
        self._socket.sendall(f"{request}\n".encode())
        return self.receive(ending)

    def close(self) -> None:
        self._socket.close()
