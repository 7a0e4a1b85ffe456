"""The application: the routes, with the scheduler running beside them."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version

from fastapi import APIRouter, FastAPI

from app.api import (
    audit,
    dashboard,
    fleet,
    forecasts,
    heat,
    history,
    inputs,
    methods,
    model_explanations,
    observations,
    quality,
    sites,
    status,
    training,
    verification,
    zones,
)
from app.api.access import guard
from app.api.bodies import LimitedBodies
from app.api.cached import CachedReplies
from app.api.common import Opened
from app.api.examples import add_examples
from app.api.observing import Observing
from app.api.problems import answer_with_problems, documented
from app.api.queries import KnownParameters
from app.service.metrics import sharing_counts
from app.service.serving import running_service
from app.service.settings import Settings, read_settings

probes = APIRouter(tags=["probes"])


@probes.get("/health")
async def health() -> dict[str, str]:
    """The process is alive."""
    return {"status": "alive"}


@probes.get("/ready", responses=documented(503))
def ready(service: Opened) -> dict[str, str]:
    """The store answers, so requests can be served."""
    service.database.check()
    return {"status": "ready"}


def create_app(settings: Settings | None = None) -> FastAPI:
    settings = settings or read_settings()

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        with sharing_counts(), running_service(settings) as service:
            app.state.service = service
            yield

    app = FastAPI(title="sitecast", version=version("sitecast"), lifespan=lifespan, docs_url=None, redoc_url=None)
    app.router.routes.append(forecasts.SHORTCUT)
    for router in (
        forecasts.router,
        model_explanations.router,
        history.router,
        observations.router,
        heat.router,
        verification.router,
        sites.router,
        zones.router,
        inputs.router,
        quality.router,
        training.router,
        methods.router,
        audit.router,
        fleet.router,
        status.router,
        probes,
        dashboard.router,
    ):
        app.include_router(router)
    answer_with_problems(app)
    add_examples(app)
    # From the innermost outwards.
    app.add_middleware(LimitedBodies)
    app.add_middleware(KnownParameters)
    app.add_middleware(CachedReplies)
    guard(app, settings)
    app.add_middleware(Observing)
    return app
