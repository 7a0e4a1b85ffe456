"""Retraining, its jobs, and the model registry."""

from dataclasses import asdict
from datetime import datetime
from typing import Annotated, Any

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, ConfigDict, Field

from app.api.common import Opened
from app.api.problems import documented
from app.learn.judging import Verdict
from app.service import job_requests, managing, retraining
from app.service.hindcasting import Hindcasted
from app.service.registering import Result
from app.store import jobs, registry

router = APIRouter(tags=["models"], responses=documented(404))
_Name = Annotated[str, Field(max_length=200)]  # a limit also has pydantic check that the text is valid Unicode


class RetrainRequest(BaseModel):
    model_config = ConfigDict(extra="forbid", json_schema_extra={"examples": [{"sites": ["budva"]}, {}]})

    sites: list[_Name] = Field([], max_length=20_000, description="Default: all, after the models that they share")
    variables: list[_Name] = Field([], max_length=100, description="Default: all")


class Progress(BaseModel):
    activity: str
    done: int
    total: int


class Job(BaseModel):
    id: str
    kind: jobs.Kind
    actor: str | None = Field(description="Who asked for it")
    status: jobs.Status
    progress: Progress
    results: list[Result] | list[Hindcasted] = Field(description="Each model's verdict, or each site's hindcasts")
    error: str | None
    created_at: datetime
    finished_at: datetime | None

    @classmethod
    def of(cls, job: jobs.Job) -> "Job":
        fields = asdict(job)
        return cls.model_validate(fields | {"progress": fields})


class ModelSummary(BaseModel):
    id: str
    site: str | None = Field(description="Null for a model that sites share")
    variable: str
    method: str
    status: registry.Status
    pinned: bool = Field(description="Rolled back to, so that scheduled training leaves it in service")
    trained_at: datetime
    promoted_at: datetime | None
    window_start: datetime
    window_end: datetime
    shared_id: str | None = Field(description="The shared model that it builds on")
    verdict: Verdict


class Model(ModelSummary):
    file: str | None
    cases: int
    features: list[str]
    settings: dict[str, float]
    trial: dict[str, float] = Field(description="Under `auto`, each candidate's RMSE on the last weeks")
    libraries: dict[str, str]


def _flat(version: registry.Version) -> dict[str, Any]:
    return vars(version) | version.details


@router.post("/retrain", status_code=202)
def retrain(service: Opened, response: Response, body: RetrainRequest | None = None) -> Job:
    """Train, judge, promote and issue, in the background. A request that a waiting job covers joins that job."""
    body = body or RetrainRequest()
    job = retraining.request(service, body.sites, body.variables)
    response.headers["Location"] = f"/jobs/{job.id}"
    return Job.of(job)


@router.get("/jobs/{id}")
def read_job(id: str, service: Opened) -> Job:
    return Job.of(job_requests.get_job(service, id))


@router.get("/models")
def list_models(
    service: Opened,
    site: str | None = None,
    variable: str | None = None,
    status: registry.Status | None = None,
    limit: Annotated[int, Query(ge=1, le=10_000)] = 1000,
    offset: Annotated[int, Query(ge=0, le=10**9)] = 0,
) -> list[ModelSummary]:
    """Newest first."""
    versions = managing.list_models(service, site=site, variable=variable, status=status, limit=limit, offset=offset)
    return [ModelSummary.model_validate(_flat(version)) for version in versions]


@router.get("/models/{id}")
def read_model(id: str, service: Opened) -> Model:
    return Model.model_validate(_flat(managing.get_model(service, id)))


@router.post("/models/{id}/promote", responses=documented(409))
def promote(id: str, service: Opened) -> Model:
    """Put a version in service and issue a forecast with it. Promoting an older version is the rollback."""
    return Model.model_validate(_flat(managing.promote(service, id)))
