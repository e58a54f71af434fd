"""What the benchmarks' own servers share."""

from http.server import BaseHTTPRequestHandler
from typing import Any


class TextHandler(BaseHTTPRequestHandler):
    """Answers with text, and logs nothing."""

    def reply(self, kind: str, text: str) -> None:
        self.send_response(200)
        self.send_header("Content-Type", f"{kind}; charset=utf-8")
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_: Any) -> None:
        pass
