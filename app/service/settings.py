"""Settings, read from environment variables."""

import re
from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import urlsplit

from pydantic import AfterValidator, AwareDatetime, BeforeValidator, Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from app.errors import InvalidSetting

_EXAMPLES = {"now": "2025-07-15T00:30Z"}


def _base_url(url: str) -> str:
    # A password or a query could hold a secret, and URLs get logged.
    if not re.fullmatch(r"https?://[^\s/?#@]+[^\s?#@]*", url) or urlsplit(url).port == 0:
        raise ValueError("use an address like https://host:8080/path, without a password or a query")
    return url.rstrip("/")


def _open_meteo_url(url: str) -> str:
    """Open-Meteo keeps its archives on hosts beside the one that a user is likely to name."""
    return re.sub(r"(?<=//)(customer-)?api(?=\.open-meteo\.com)", r"\1{host}", _base_url(url))


def _folder_or_bucket(location: object) -> object:
    if "://" not in (text := str(location)):
        return Path(text)
    if not re.fullmatch(r"(s3|gs|az)://[\w.-]+(/[\w.=-]+)*/?", text) or re.search(r"/\.\.?(/|$)", text):
        raise ValueError("use a folder, or s3://, gs:// or az://bucket/prefix, without a password or a query")
    return text.rstrip("/")


def _scheduler(address: str) -> str:
    if not re.fullmatch(r"(tcp|tls)://([\w.-]+|\[[\da-f:]+\]):\d+", address, re.A) or not urlsplit(address).port:
        raise ValueError("use the scheduler's address, like tls://host:8786 or tcp://host:8786")
    return address


def _origins(given: str | tuple[str, ...]) -> list[str]:
    origins = given.replace(",", " ").split() if isinstance(given, str) else given
    if not all(re.fullmatch(r"https?://([\w.-]+|\[[\da-f:]+\])(:\d+)?/?", each, re.I | re.A) for each in origins):
        raise ValueError("name each origin in full, without a path or a *, like https://grafana.example.com:3000")
    return [each.lower().rstrip("/") for each in origins]


def _key(key: SecretStr) -> SecretStr:
    if not re.fullmatch(r"[!-~]+", text := key.get_secret_value().strip()):
        raise ValueError("a key has no spaces and only ASCII characters")
    return SecretStr(text)


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="SITECAST_", env_ignore_empty=True, frozen=True, hide_input_in_errors=True
    )

    database_url: str = "sqlite:///sitecast.db"
    models_store: Annotated[Path | str, BeforeValidator(_folder_or_bucket)] = Path("models_store")
    now: AwareDatetime | None = None
    replay_speed: float = Field(1, ge=1, le=100_000)  # with `now`: the clock's seconds in a real one
    cache_mib: int = Field(128, ge=1, le=2**16)  # for replies and forecasts, in each server process
    lease_seconds: float = Field(30, ge=1, le=3600)  # how long a crashed process keeps its jobs
    dask_address: Annotated[str, AfterValidator(_scheduler)] | None = None  # by default, this machine does the work

    require_keys: bool = False  # even while the store has none
    cors_origins: Annotated[tuple[str, ...], NoDecode, BeforeValidator(_origins)] = ()

    open_meteo_url: Annotated[str, AfterValidator(_open_meteo_url)] | None = None  # by default, Open-Meteo's own hosts
    open_meteo_key: Annotated[SecretStr, AfterValidator(_key)] | None = None
    open_meteo_unlimited: bool = False  # for a server of one's own
    iem_url: Annotated[str, AfterValidator(_base_url)] = "https://mesonet.agron.iastate.edu"
    aviation_weather_url: Annotated[str, AfterValidator(_base_url)] = "https://aviationweather.gov"
    feed_timeout: float = Field(30, gt=0, le=600)  # seconds
    watch_folder: Path | None = None

    # Retention. By default everything is kept.
    keep_explanations_days: int | None = Field(None, ge=2, le=36_500)
    keep_forecasts_days: int | None = Field(None, ge=60, le=36_500)  # live skill is scored on the recent ones
    keep_inputs_days: int | None = Field(None, ge=1, le=36_500)
    keep_models_days: int | None = Field(None, ge=1, le=36_500)
    keep_stray_files_days: int | None = Field(None, ge=2, le=36_500)  # no training or import takes so long

    log_format: Literal["json", "text"] | None = None  # by default, text on a terminal
    log_level: Annotated[Literal["debug", "info", "warning", "error"], BeforeValidator(str.lower)] = "info"
    log_requests: Literal["notable", "all", "none"] = "notable"
    notice_shifts: bool = True


def read_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        fault = error.errors()[0]
        name = str(fault["loc"][0])
        example = f" Write it like {_EXAMPLES[name]}." if name in _EXAMPLES else ""
        cause = fault["msg"].removeprefix("Value error, ")
        raise InvalidSetting(f"SITECAST_{name.upper()} is not valid: {cause}.{example}") from error
