"""Serves /sleep/MS and /work/MS (milliseconds of CPU time); any other path answers at once."""

import hashlib
import os
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

BLOCK = bytes(100_000)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self) -> None:
        action, _, millis = self.path[1:].partition("/")
        if action == "sleep":
            time.sleep(int(millis) / 1000)
        elif action == "work":
            end = time.thread_time() + int(millis) / 1000
            while time.thread_time() < end:
                hashlib.sha256(BLOCK).digest()
        self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n")


ThreadingHTTPServer.request_queue_size = 512
ThreadingHTTPServer(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()
