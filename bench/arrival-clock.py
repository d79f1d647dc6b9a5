"""A server for bench/driver. Prints its port, and once its input closes, when each request arrived.

The times are the kernel's, taken as it queued the packet, so this process's own delays add no error.
"""
import selectors
import socket
import struct
import sys

SO_TIMESTAMPNS = 35
server = socket.create_server(("127.0.0.1", 0), backlog=4096)
server.setsockopt(socket.SOL_SOCKET, SO_TIMESTAMPNS, 1)
selector = selectors.DefaultSelector()
selector.register(server, selectors.EVENT_READ)
selector.register(sys.stdin, selectors.EVENT_READ)
print(server.getsockname()[1], flush=True)

arrivals = []
while True:
    for key, _ in selector.select():
        source = key.fileobj
        if source is sys.stdin:
            print(*sorted(arrivals), sep="\n")
            sys.exit()
        if source is server:
            selector.register(server.accept()[0], selectors.EVENT_READ)
            continue
        try:
            # Each generator writes a request in one piece.
            request, notes, _, _ = source.recvmsg(4096, 64)
            if request:
                seconds, nanos = struct.unpack("qq", notes[0][2])
                arrivals.append(seconds * 10**9 + nanos)
                source.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok")
        except ConnectionError:
            request = b""
        if not request:
            selector.unregister(source)
            source.close()
