"""A loopback proxy to the test server, which can break one connection at a chosen statement."""

import contextlib
import socket
import struct
import threading

from tools.postgres import HOST


class FaultProxy:
    """Breaks the first connection on which `disconnect_predicate(message)` is true.

    The server receives that message if `forwards_message`, and the client never receives the
    response. Clients must not request encryption.
    """

    def __init__(self, server_port):
        self.server_port = server_port
        self.listener = socket.create_server((HOST, 0))
        self.port = self.listener.getsockname()[1]
        self.lock = threading.Lock()
        self.inject_disconnect(lambda message: False)
        threading.Thread(target=self.accept_connections, daemon=True).start()

    def inject_disconnect(self, disconnect_predicate, forwards_message=False):
        self.disconnect_predicate, self.forwards_message, self.has_disconnected = (
            disconnect_predicate,
            forwards_message,
            False,
        )

    def close(self):
        shut_down_socket(self.listener)
        self.listener.close()

    def accept_connections(self):
        with contextlib.suppress(OSError):
            while True:
                client, _ = self.listener.accept()
                threading.Thread(target=self.serve_client, args=(client,), daemon=True).start()

    def serve_client(self, client):
        with client, socket.create_connection((HOST, self.server_port)) as server:
            for end in (client, server):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            response_thread = threading.Thread(
                target=forward_responses, args=(server, client), daemon=True
            )
            response_thread.start()
            with contextlib.suppress(OSError):
                for message in read_messages(client):
                    if self.should_disconnect(message):
                        shut_down_socket(client)
                        server.sendall(message if self.forwards_message else b"")
                        break
                    server.sendall(message)
                server.shutdown(socket.SHUT_WR)
            response_thread.join()

    def should_disconnect(self, message):
        with self.lock:
            now = (
                not self.has_disconnected
                and message.startswith((b"Q", b"d"))
                and self.disconnect_predicate(message)
            )
            self.has_disconnected |= now
            return now


def shut_down_socket(end):
    with contextlib.suppress(OSError):
        end.shutdown(socket.SHUT_RDWR)


def forward_responses(source, destination):
    """Reads to the end even if the client has closed, so that the server finishes its work."""
    with contextlib.suppress(OSError):
        while data := source.recv(1 << 16):
            with contextlib.suppress(OSError):
                destination.sendall(data)
    shut_down_socket(destination)


def read_messages(client):
    """A message is a type byte (absent in the first), a length that includes itself, and a body."""
    with client.makefile("rb") as stream:
        size = 4
        while len(head := stream.read(size)) == size:
            yield head + stream.read(struct.unpack("!I", head[-4:])[0] - 4)
            size = 5
