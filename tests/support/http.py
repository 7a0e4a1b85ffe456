"""The API over real HTTP, on a service whose clock the test sets. No scheduler runs beside it."""

import socket
import threading
from contextlib import contextmanager

import httpx
import uvicorn

from app.api.heads import LimitedHeads
from app.api.main import create_app


@contextmanager
def client_of(service, **options):
    """The options are uvicorn's."""
    app = create_app(service.settings)
    app.state.service = service
    options |= {"timeout_keep_alive": 3600}  # or it may close an idle connection just as the client uses it again
    server = uvicorn.Server(uvicorn.Config(app, http=LimitedHeads, lifespan="off", log_config=None, **options))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            with httpx.Client(base_url=url, timeout=60, trust_env=False) as client:
                yield client
        finally:
            server.should_exit = True
            thread.join()


def assert_problem(response, status, code, *phrases):
    assert response.status_code == status, response.text
    assert response.headers["content-type"] == "application/problem+json"
    problem = response.json()
    assert {"type", "title", "detail"} <= set(problem)
    assert (problem["status"], problem["code"]) == (status, code)
    for phrase in phrases:
        assert phrase in problem["detail"]
