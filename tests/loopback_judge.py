"""A scriptable model server on 127.0.0.1 that speaks OpenAI's and Anthropic's chat protocols.

with LoopbackJudge(monkeypatch) as server:
    server.script = [Reply(status=429), "fail"]  # for the first requests
    server.default = lambda request: "pass" if "date" in request.answer else "fail"  # for the rest
    ...  # judge with local/any, openai/any or anthropic/any
    assert len(server.requests) == 3
"""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Reply:
    """What to send back. `text` replaces the model's words, and `body` the whole HTTP body."""

    verdict: str = "pass"
    text: str | None = None
    body: bytes | None = None
    status: int = 200
    headers: dict = field(default_factory=dict)
    model: str | None = None  # by default, the one asked for
    usage: tuple | None = (100, 10)  # input and output tokens
    hangs: bool = False  # says nothing until the server is closed
    drops: bool = False  # closes the connection without a word


@dataclass
class Request:
    path: str
    headers: dict  # with lower-case names
    body: dict

    @property
    def instructions(self):
        return self.body.get("system") or self.body["messages"][0]["content"]

    @property
    def data(self):
        content = self.body["messages"][-1]["content"]
        return json.loads(content if isinstance(content, str) else content[0]["text"])

    @property
    def task(self):
        return self.data["task"]

    @property
    def answer(self):
        return self.data["answer"]


class LoopbackJudge(ThreadingHTTPServer):
    """Points every provider's address at itself, with the keys `openai-key` and `anthropic-key`.

    `default` and each entry of `script` is a verdict, a `Reply`, or a function from a `Request` to either.
    """

    def __init__(self, monkeypatch, default="pass"):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.origin = f"http://127.0.0.1:{self.server_port}"
        self.url = f"{self.origin}/v1"
        self.default, self.script, self.requests = default, [], []
        self.lock, self.closed = threading.Lock(), threading.Event()
        monkeypatch.setenv("SJANALYTICS_LOCAL_URL", self.url)
        monkeypatch.delenv("SJANALYTICS_LOCAL_KEY", raising=False)
        monkeypatch.setenv("OPENAI_BASE_URL", self.url)
        monkeypatch.setenv("OPENAI_API_KEY", "openai-key")
        monkeypatch.setenv("ANTHROPIC_BASE_URL", self.origin)
        monkeypatch.setenv("ANTHROPIC_API_KEY", "anthropic-key")
        for name in ("NO_PROXY", "no_proxy"):
            monkeypatch.setenv(name, "127.0.0.1")

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closed.set()
        self.shutdown()
        self.server_close()

    def reply_to(self, request):
        with self.lock:
            self.requests.append(request)
            reply = self.script.pop(0) if self.script else self.default
        reply = reply(request) if callable(reply) else reply
        return Reply(reply) if isinstance(reply, str) else reply


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request = Request(self.path, {name.lower(): value for name, value in self.headers.items()}, body)
        reply = self.server.reply_to(request)
        if reply.hangs:
            self.server.closed.wait()
        if reply.hangs or reply.drops:
            return
        data = json.dumps(_body(request, reply)).encode() if reply.body is None else reply.body
        with suppress(ConnectionError):
            self.send_response(reply.status)
            usual = {"Content-Type": "application/json", "Content-Length": len(data)}
            for name, value in (usual | reply.headers).items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(data)

    def log_message(self, *_):
        pass


def _body(request, reply):
    if reply.status != 200:
        return {"type": "error", "error": {"type": "error", "message": reply.text or "scripted"}}
    text = json.dumps({"reason": "scripted", "verdict": reply.verdict}) if reply.text is None else reply.text
    body = {"id": "1", "model": request.body["model"] if reply.model is None else reply.model}
    if "/messages" in request.path:
        body |= {"type": "message", "role": "assistant", "stop_reason": "end_turn"}
        body["content"] = [{"type": "text", "text": text}]
        usage = reply.usage and {"input_tokens": reply.usage[0], "output_tokens": reply.usage[1]}
    else:
        choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": text}}
        body |= {"object": "chat.completion", "created": 1, "choices": [choice]}
        names = ("prompt_tokens", "completion_tokens", "total_tokens")
        usage = reply.usage and dict(zip(names, (*reply.usage, sum(reply.usage)), strict=True))
    return body | ({"usage": usage} if usage else {})
