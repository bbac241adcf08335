import os
import sys
import threading

from server.protocol import Server

server = Server()
threading.Thread(target=server.serve_forever, daemon=True).start()
print(server.server_port, flush=True)
sys.stdin.read()  # exits when the parent process does
os._exit(0)
