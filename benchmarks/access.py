"""What the check of a key adds to a request.

python -m benchmarks.access
"""

import asyncio
import tempfile
import time
from types import SimpleNamespace

from app.api.access import Gate
from app.service import keys
from app.service.context import open_service
from app.service.settings import Settings

REQUESTS = 200_000


async def nothing(scope, receive, send):
    scope["passed"] = True


async def microseconds(app, service, *headers):
    scope = {
        "type": "http",
        "app": SimpleNamespace(state=SimpleNamespace(service=service)),
        "method": "GET",
        "path": "/forecast/budva",
        "query_string": b"variables=temperature&hours=48",
        "client": ("127.0.0.1", 50_000),
        "headers": [(b"host", b"127.0.0.1:8000"), (b"accept", b"*/*"), (b"user-agent", b"curl"), *headers],
    }
    await app(scope, None, None)
    assert scope["passed"]
    started = time.process_time()
    for count in range(REQUESTS):
        await app(scope, None, None)
        if count % 1000 == 0:
            await asyncio.sleep(0)  # so that the keys are renewed, as in a server
    return 1e6 * (time.process_time() - started) / REQUESTS


async def main():
    with tempfile.TemporaryDirectory() as folder:
        settings = Settings(database_url=f"sqlite:///{folder}/sitecast.db", models_store=folder)
        with open_service(settings) as service:
            bare = await microseconds(nothing, service)
            print(f"Without keys: {await microseconds(Gate(nothing, ()), service) - bare:.1f} us of CPU a request")
            key = [keys.create(service, f"key{number}", "read")[1] for number in range(100)][-1]
            with_key = await microseconds(Gate(nothing, ()), service, (b"authorization", f"Bearer {key}".encode()))
            print(f"With one of 100 keys: {with_key - bare:.1f} us")


if __name__ == "__main__":
    asyncio.run(main())
