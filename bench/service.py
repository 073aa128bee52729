"""A service on loopback that serves 50 requests in any one second: service.py HOST:PORT. /counts has the tally."""

import collections
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Counter, Deque, List

ALLOWED = 50
SECONDS_A_REQUEST = 0.1
lock = threading.Lock()
served: Deque[float] = collections.deque()
counts: Counter[int] = collections.Counter()
times: List[float] = []


class Service(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        if self.path == "/counts":
            share = counts[429] / (counts[200] or 1)
            span = times[-1] - times[0] if times else 0
            self.answer(200, f"{counts[200]} served in {span:.1f} s, {counts[429]} refused ({share:.2%})")
            counts.clear()
            times.clear()
            return
        with lock:
            now = time.monotonic()
            while served and served[0] <= now - 1:
                served.popleft()
            code = 200 if len(served) < ALLOWED else 429
            served.extend([now] * (code == 200))
            counts[code] += 1
            times.append(now)
        time.sleep(SECONDS_A_REQUEST * (code == 200))
        self.answer(code, "1")

    def answer(self, code: int, text: str) -> None:
        self.send_response(code)
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_: Any) -> None:
        pass


if __name__ == "__main__":
    host, port = sys.argv[1].split(":")
    ThreadingHTTPServer.request_queue_size = 256
    ThreadingHTTPServer((host, int(port)), Service).serve_forever()
