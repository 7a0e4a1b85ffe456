"""A trained model: a method's correction with its range and flags, perhaps on top of a model shared between sites."""

from dataclasses import dataclass

from app.learn.cases import Cases
from app.learn.flags import Flags
from app.learn.methods.base import Contributions, Correction, SelfFlagging, Shareable
from app.learn.past_errors import PastErrors
from app.learn.ranges import Range, first_guess
from app.weather.arrays import Floats, Ints


@dataclass(frozen=True)
class Model:
    method: str  # with any switches
    correction: Correction
    range: Range
    flags: Flags
    shared: "Model | None"
    errors: PastErrors | None = None  # a shared model keeps none

    def predict(self, cases: Cases) -> Floats:
        return self.correction.predict(cases) + (self.shared.predict(cases) if self.shared else 0)

    def held_out(self, cases: Cases) -> Floats:
        assert isinstance(self.correction, Shareable)
        return self.correction.held_out(cases)

    def reasons(self, cases: Cases, risks: Cases, scale: Floats) -> Ints:
        if isinstance(self.correction, SelfFlagging):
            return self.correction.reasons(cases)
        return self.flags.reasons(risks, scale)

    def explain(self, cases: Cases) -> Contributions:
        return self.correction.explain(cases) + (self.shared.explain(cases) if self.shared else [])

    def scale(self, risks: Cases) -> Floats:
        return self.range.scale(risks, expected_scale(risks, self.shared))


def expected_scale(risks: Cases, shared: Model | None) -> Floats:
    return shared.scale(risks) if shared else first_guess(risks)
