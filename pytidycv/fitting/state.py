"""What a fit holds. The verbs work on this; `model_fit.py` binds them."""

from typing import Any, Self

import numpy as np
import pandas as pd
from attrs import evolve, frozen

from pytidycv.core.absent import Guided
from pytidycv.core.arrays import Floats, Ints
from pytidycv.core.checks import check_number, refuse
from pytidycv.core.column import Column
from pytidycv.core.design import Design, FittedPreprocessor
from pytidycv.core.errors import ArgumentError
from pytidycv.core.outcome import Predictions
from pytidycv.core.table import snapshot
from pytidycv.engines.base import Engine, Model, usable_rows
from pytidycv.engines.linear.regression import RegressionModel
from pytidycv.fitting.plan import Plan, Planned, Spec
from pytidycv.fitting.training import predict_rows


@frozen(eq=False, repr=False)
class FitState(Guided):
    origin: Plan
    engine: Engine
    learned: FittedPreprocessor
    model: Model
    # The outcome's classes, without rows; None in regression.
    classes: Column | None
    # The training data, which only `lm` and `glm` keep, for their residuals.
    frame: pd.DataFrame | None = None
    # The call as R prints it, where this stands for R's own `lm` or `glm` object.
    call: str | None = None

    def keeping(self, frame: pd.DataFrame, rows: Ints | None = None) -> Self:
        """Keep the training rows, if this is a model whose residuals can be asked for."""
        if not isinstance(self.model, RegressionModel):
            return self
        return evolve(self, frame=snapshot(frame) if rows is None else frame.take(rows))

    def predictions(self, design: Design, penalty: float | None = None) -> Predictions:
        value = self.submodel_at(penalty)
        submodels = None if value is None else [value]
        return predict_rows(self.model, self.engine, design, self.classes, submodels)

    def link(self, design: Design, purpose: str) -> Floats:
        """Give the linear predictor, with NaN for the rows that the model cannot use."""
        link = self.regression(purpose).link(design)
        if (usable := usable_rows(design, self.engine)) is not None:
            link[~usable] = np.nan
        return link

    def submodel_at(self, penalty: float | None) -> Any:
        """Give the submodel value that a `penalty=` argument asks for."""
        if penalty is None:
            return None
        if self.engine.submodel != "penalty":
            raise ArgumentError('`penalty` applies only to models fitted by the "glmnet" engine.')
        return check_number("penalty", penalty, 0)

    def regression(self, purpose: str) -> RegressionModel:
        if not isinstance(self.model, RegressionModel):
            raise ArgumentError(
                f'{purpose} needs a model fitted by "lm" or "glm" (got the engine '
                f'"{self.origin.spec.engine}"). Print the model, or try tidy() or vi().'
            )
        return self.model


def checked_fit(argument: str, value: object) -> FitState:
    if not isinstance(value, FitState):
        advice = "Call fit() first." if isinstance(value, Spec | Planned) else ""
        if hasattr(type(value), "fit_best"):
            advice = "Get one with fit_best(), or after last_fit() with extract_workflow()."
        refuse(argument, "a fitted model or workflow", value, advice)
    return value
