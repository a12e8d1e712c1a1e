"""An OpenAI-compatible server, for the faults that a real one will not produce on demand."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def filled(form):
    if "properties" in form:
        return {key: filled(part) for key, part in form["properties"].items()}
    if "anyOf" in form:
        return None
    return form["enum"][0] if "enum" in form else {"string": "", "boolean": True}.get(form["type"], 1)


def sensible(body):
    """A legal reply in any game, from the prompt and the schema alone."""
    prompt = body["messages"][min(1, len(body["messages"]) - 1)]["content"]
    form = body.get("response_format", {}).get("json_schema", {}).get("schema")
    answer = filled(form) if form else {"ready": True} if is_trial(body) else {}
    if legal := re.search(r"You may (.*)\.$", prompt):
        answer |= {"reasoning": "SECRET THOUGHT", "text": "Hello.", "terms": None}
        if "accept" in legal[1]:
            answer["move"] = "accept"
        elif "commit" in legal[1] and '"enum"' in json.dumps(form["properties"]["terms"]):
            answer |= {"move": "commit", "terms": filled(form["properties"]["terms"])}
        elif "commit" in legal[1]:
            answer |= {
                "move": "commit",
                "terms": {re.search(r"You are (\S+),", prompt)[1]: {"r1": 5, "r3": 3}},
            }
        elif most := re.search(r"at most \$([\d,]+\.\d\d)\.", prompt):
            answer |= {"move": "offer", "terms": {"dollars": float(most[1].replace(",", ""))}}
        else:
            terms = form["properties"]["terms"]
            answer |= {"move": "offer", "terms": filled(terms.get("anyOf", [terms])[0])}
    return json.dumps(answer)


def failure(status, message, more=None, **headers):
    return status, {"error": {"message": message, **(more or {})}}, headers


def completion(content, finish="stop", usage=True, served=None, **message):
    choice = {"message": {"role": "assistant", "content": content, **message}, "finish_reason": finish}
    usage = {"prompt_tokens": 90, "completion_tokens": 10} if usage is True else usage or None
    return 200, {"choices": [choice], "usage": usage, "model": served}, {}


class ModelServer(ThreadingHTTPServer):
    """`answer(body)` gives a reply's text, a `completion` or a `failure`, or None for a sensible reply."""

    request_queue_size = 100

    def __init__(self, answer=lambda body: None):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.answer = answer
        self.asked = []  # Bodies, less those that only try the endpoint out.
        self.keys = set()
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """A client that timed out has hung up."""

    def agent(self, name="llm", options=None, **more):
        return {
            "name": name,
            "use": "llm",
            "options": {"model": "m", "endpoint": self.url} | (options or {}),
            **more,
        }


def is_trial(body):
    return '"ready"' in body["messages"][0]["content"]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.keys.add(self.headers["Authorization"])
        self.server.asked += [] if is_trial(body) else [body]
        answer = self.server.answer(body)
        answer = sensible(body) if answer is None else answer
        status, sent, headers = completion(answer) if isinstance(answer, str) else answer
        data = sent.encode() if isinstance(sent, str) else json.dumps(sent).encode()
        self.send_response(status)
        for name, value in {
            "Content_Type": "application/json",
            "Content_Length": len(data),
            **headers,
        }.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass
