"""The servers that sitecast is measured against. Each has one process, and neither checks a key nor logs requests."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np
import orjson
from fastapi import FastAPI, Response
from xgboost import XGBRegressor

from app.learn.outlook import HORIZON_HOURS
from benchmarks.speed.load import Load
from tests.support.processes import answering, free_port

_COLUMNS = 20  # fewer than sitecast's models have, which favours the rivals
_ONE_THREAD = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
_MLSERVER = ["mlserver==1.7.1", "xgboost-cpu", "scikit-learn", "httptools"]
_MLSERVER_RUNTIME = ["--no-deps", "mlserver-xgboost==1.7.1"]  # it asks for the XGBoost that brings CUDA


def _model_and_rows() -> tuple[XGBRegressor, np.ndarray]:
    random = np.random.default_rng(0)
    features = random.normal(size=(20_000, _COLUMNS)).round(2)
    target = np.sin(features) @ random.normal(size=_COLUMNS) + random.normal(size=len(features))
    return XGBRegressor(n_estimators=100, max_depth=4, n_jobs=1).fit(features, target), features[:HORIZON_HOURS]


def plain_app() -> FastAPI:
    import shap

    app, fixed = FastAPI(), b" " * int(os.environ["FIXED_BYTES"])
    model, rows = _model_and_rows()
    explainer = shap.TreeExplainer(model)

    @app.get("/forecast")
    async def forecast() -> Response:
        return Response(fixed, media_type="application/json")

    @app.get("/explain")
    async def explain() -> Response:
        contributions = explainer.shap_values(rows, check_additivity=False)
        content = {"value": model.predict(rows), "contributions": np.ascontiguousarray(contributions)}
        return Response(orjson.dumps(content, option=orjson.OPT_SERIALIZE_NUMPY), media_type="application/json")

    @app.get("/ready")
    async def ready() -> None:
        pass

    return app


@contextmanager
def plain_fastapi(size: int) -> Iterator[tuple[Load, Load]]:
    """Returning so many fixed bytes, and SHAP values that are worked out for each request from rows in memory."""
    port = free_port()
    command = [sys.executable, "-m", "uvicorn", "--factory", f"{__name__}:plain_app", f"--port={port}"]
    command += ["--host=127.0.0.1", "--no-access-log", "--no-server-header", "--log-level=warning"]
    with answering(command, port, env=_ONE_THREAD | {"FIXED_BYTES": str(size)}) as server:
        yield Load(server, ["/forecast"]), Load(server, ["/explain"])


@contextmanager
def mlserver(folder: Path) -> Iterator[Load]:
    """At its quickest: the model is in the server's own process, and metrics, compression and logs are off."""
    program, port = _installed(folder / "venv"), free_port()
    model, rows = _model_and_rows()
    repository = folder / "repository"
    repository.mkdir(exist_ok=True)
    model.save_model(repository / "model.ubj")
    settings = {"host": "127.0.0.1", "http_port": port, "grpc_port": free_port(), "metrics_endpoint": None}
    settings |= {"debug": False, "parallel_workers": 0, "gzip_enabled": False}
    (repository / "settings.json").write_text(json.dumps(settings))
    runtime = {"name": "site", "implementation": "mlserver_xgboost.XGBoostModel", "parameters": {"uri": "model.ubj"}}
    (repository / "model-settings.json").write_text(json.dumps(runtime))
    asked = {"inputs": [{"name": "rows", "shape": rows.shape, "datatype": "FP32", "data": rows.ravel().tolist()}]}
    start = partial(answering, [program, "start", "."], port, "/v2/models/site/ready", env=_ONE_THREAD, cwd=repository)
    with (folder / "log").open("w") as log, start(stdout=log, stderr=log) as server:
        load = Load(server, ["/v2/models/site/infer"], orjson.dumps(asked).decode())
        [predicted] = server.post(load.paths[0], json=asked).json()["outputs"]
        np.testing.assert_allclose(predicted["data"], model.predict(rows), atol=1e-4)
        yield load


def _installed(venv: Path) -> Path:
    """It needs older libraries than sitecast's, so it has an environment of its own."""
    if not (venv / "installed").exists():
        subprocess.run(["uv", "venv", "--quiet", "--clear", "--python", sys.executable, venv], check=True)
        for packages in (_MLSERVER, _MLSERVER_RUNTIME):
            subprocess.run(["uv", "pip", "install", "--quiet", "--python", venv, *packages], check=True, cwd=venv)
        (venv / "installed").touch()
    return venv / "bin" / "mlserver"
