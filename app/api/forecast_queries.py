"""The parameters of the routes that read forecasts."""

from collections.abc import Callable
from functools import cached_property, lru_cache
from typing import Annotated, Any, Literal, TypeVar, get_origin
from urllib.parse import parse_qsl

from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from app.api.common import Moment, seconds
from app.learn.outlook import HORIZON_HOURS
from app.present.explanation import ExplanationOptions
from app.present.options import MOST_PERCENTILES, Format, Options, Resolution, thresholds_in
from app.present.units import Units
from app.service.reading import MOST_SITES

Model = TypeVar("Model", bound=BaseModel)
_LONGEST_REMEMBERED = 1000  # bytes of a query
_shared_options = lru_cache(maxsize=64)(Options)  # a caller that walks through the past changes only `as_of`


def split(texts: Any) -> list[str]:
    return [part.strip() for text in texts for part in str(text).split(",") if part.strip()]


Names = Annotated[list[str], BeforeValidator(split)]


class StyleQuery(BaseModel):
    # A parameter that was silently ignored, such as a misspelt as_of, would give a wrong answer.
    model_config = ConfigDict(extra="forbid")

    units: Units = Field("metric", description="Imperial is degF, mph, inches and inHg")
    timezone: str = Field(
        "UTC", description="Times are written in this zone; `local` is the site's", examples=["local", "Europe/Paris"]
    )


class SeriesQuery(StyleQuery):
    """What to show of a forecast, whichever that is."""

    variables: Names = Field(
        default_factory=list,
        description="Comma-separated, or `all`. By default, those that are corrected.",
        examples=[["temperature", "cooling_degree_days"]],
    )
    resolution: Resolution = Field("1h", description="Under an hour, values are interpolated. Days are the site's own.")
    means: bool = Field(False, description="The mean of the step that ends at valid_time, in place of the instant")
    percentiles: Annotated[list[Annotated[float, Field(ge=0.1, le=99.9)]], BeforeValidator(split)] = Field(
        default_factory=list,
        max_length=MOST_PERCENTILES,
        description="Comma-separated, besides 10 and 90",
        examples=[[5, 50, 95]],
    )
    above: Names = Field(
        default_factory=list, description="The chance of being above each level", examples=[["temperature:30"]]
    )
    below: Names = Field(
        default_factory=list, description="The chance of being below each level", examples=[["temperature:0"]]
    )
    base: float | None = Field(None, ge=-100, le=150, description="Of degree days. By default 18 degC, or 65 degF.")
    format: Format = "json"

    def options_with(self, *, hours: int | None = None, start: int | None = None, end: int | None = None) -> Options:
        return _shared_options(
            variables=tuple(self.variables),
            hours=hours,
            start=start,
            end=end,
            units=self.units,
            timezone=self.timezone,
            resolution=self.resolution,
            means=self.means,
            percentiles=tuple(self.percentiles),
            thresholds=thresholds_in(above=self.above, below=self.below),
            base=self.base,
            format=self.format,
        )


class _AsOf(BaseModel):
    as_of: Moment | None = Field(None, description="Answer with the forecast that was in force at this time")


class ForecastQuery(SeriesQuery, _AsOf):
    hours: int | None = Field(None, ge=1, le=HORIZON_HOURS, description="Default: up to the last hour with a value")
    start: Moment | None = Field(None, description="The first valid_time wanted")
    end: Moment | None = Field(None, description="The last valid_time wanted")

    @cached_property
    def options(self) -> Options:
        return self.options_with(hours=self.hours, start=seconds(self.start), end=seconds(self.end))


class ManyForecastsQuery(ForecastQuery):
    sites: Names = Field(
        min_length=1, max_length=MOST_SITES, description="Sites or zones, comma-separated", examples=[["budva", "bar"]]
    )


class ExplanationQuery(StyleQuery, _AsOf):
    variable: str = "temperature"
    valid_time: Moment | None = Field(None, description="Explain this hour or day alone")
    by: Literal["cause", "feature"] = Field("cause", description="About a dozen causes, or each of the model's inputs")

    @cached_property
    def options(self) -> ExplanationOptions:
        return ExplanationOptions(
            variable=self.variable,
            valid_time=seconds(self.valid_time),
            by_feature=self.by == "feature",
            units=self.units,
            timezone=self.timezone,
        )


def parser(model: type[Model]) -> Callable[[bytes], Model]:
    """Reads a query with one call of pydantic. FastAPI's own way, field by field, costs as much as the forecast."""
    lists = {name for name, field in model.model_fields.items() if get_origin(field.annotation) is list}

    def parse(query: bytes) -> Model:
        given: dict[str, Any] = {}
        for name, text in parse_qsl(query.decode("latin-1"), keep_blank_values=True):
            if name in lists:
                given.setdefault(name, []).append(text)
            else:
                given[name] = text
        try:
            return model.model_validate(given)
        except ValidationError as error:
            raise RequestValidationError([each | {"loc": ("query", *each["loc"])} for each in error.errors()]) from None

    remembered = lru_cache(maxsize=1024)(parse)
    return lambda query: (remembered if len(query) <= _LONGEST_REMEMBERED else parse)(query)


def described(model: type[BaseModel]) -> dict[str, Any]:
    """The `openapi_extra` of a route that reads its query with `parser`."""
    schema = model.model_json_schema()
    return {
        "parameters": [
            {"name": name, "in": "query", "required": name in schema.get("required", ()), "schema": own}
            | ({"description": own["description"]} if "description" in own else {})
            for name, own in schema["properties"].items()
        ]
    }
