"""The forms of the model-wide explanations, for the API's description."""

from pydantic import BaseModel, Field

from app.verify.cohorts import Cohort


class _OfModel(BaseModel):
    site: str
    variable: str
    unit: str
    method: str
    model: str = Field(description="The version in service")
    days: int = Field(description="Those that the cases are drawn from")


class Importance(_OfModel):
    features: dict[str, float] = Field(description="The mean size of each one's SHAP value, largest first")
    causes: dict[str, float]


class Effect(BaseModel):
    feature: str
    value: list[float | None] = Field(description="By case. Null where it is missing, and throughout for a constant")
    shap: list[float]


class Effects(_OfModel):
    effects: list[Effect]


class Interactions(_OfModel):
    features: list[str]
    mean_size: list[list[float]] = Field(description="Main effects are on the diagonal")
    scaled: list[list[float]] = Field(description="Each column divided by its main effect")
    note: str | None = Field(description="Why there are none")


class Cohorts(_OfModel):
    held_out: bool = Field(description="Whether each miss was made by a model that had not learned from its day")
    tree: Cohort
