"""Wrappers whose `score` is one of the drop-in metrics. They need scikit-learn."""

from sklearn.base import BaseEstimator, clone
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from .._input.times import horizons
from .._selection.estimators import stated_direction
from .._selection.predicted_survival import survival_by
from .._types import Column, Foreign, Frame, Value
from ._sksurv_metrics import concordance_index_ipcw, cumulative_dynamic_auc, integrated_brier_score


def _delegated(method: str) -> Foreign:
    def call(self: "_Wrapper", X: Frame, **options: object) -> Foreign:
        check_is_fitted(self, "estimator_")
        return getattr(self.estimator_, method)(X, **options)

    call.__name__, call.__doc__ = method, "That of the fitted estimator."
    return available_if(lambda self: hasattr(self.estimator, method))(call)


class _Wrapper(BaseEstimator):  # type: ignore[misc]
    estimator: Foreign

    predict = _delegated("predict")
    predict_survival_function = _delegated("predict_survival_function")
    predict_cumulative_hazard_function = _delegated("predict_cumulative_hazard_function")

    def fit(self, X: Frame, y: Column, **fit_params: object) -> "_Wrapper":
        """Fits a clone of the estimator, and keeps `y` for the censoring curve."""
        self.estimator_ = clone(self.estimator).fit(X, y, **fit_params)
        self._training_outcome = y.copy()
        return self

    def _wrap(self, estimator: Foreign, method: str) -> None:
        if not hasattr(estimator, method):
            raise AttributeError(
                f"{type(estimator).__name__} has no {method}, which this score needs"
            )
        self.estimator = estimator

    def _risk(self, X: Frame) -> Foreign:
        predicted = self.predict(X)
        return -predicted if stated_direction(self.estimator_) == "time" else predicted


class as_concordance_index_ipcw_scorer(_Wrapper):
    """Wraps an estimator so that its `score` is `concordance_index_ipcw`.

    Example:
        >>> from sksurv.linear_model import CoxPHSurvivalAnalysis
        >>> X = [[4], [2], [3], [1]]
        >>> y = np.array([(1, 1), (1, 2), (0, 3), (1, 4)], [("event", bool), ("time", float)])
        >>> model = as_concordance_index_ipcw_scorer(CoxPHSurvivalAnalysis(), tau=3)
        >>> print(f"{model.fit(X, y).score(X, y):.2f}")
        0.80
    """

    def __init__(self, estimator: Foreign, tau: Value = None, tied_tol: float = 1e-8) -> None:
        self._wrap(estimator, "predict")
        self.tau, self.tied_tol = tau, tied_tol

    def score(self, X: Frame, y: Column) -> float:
        """Uno's C."""
        risk = self._risk(X)
        return concordance_index_ipcw(self._training_outcome, y, risk, self.tau, self.tied_tol)[0]


class as_cumulative_dynamic_auc_scorer(_Wrapper):
    """Wraps an estimator so that its `score` is the mean of `cumulative_dynamic_auc`.

    Example:
        >>> from sksurv.linear_model import CoxPHSurvivalAnalysis
        >>> X = [[4], [2], [3], [1]]
        >>> y = np.array([(1, 1), (1, 2), (0, 3), (1, 4)], [("event", bool), ("time", float)])
        >>> model = as_cumulative_dynamic_auc_scorer(CoxPHSurvivalAnalysis(), times=[2])
        >>> print(f"{model.fit(X, y).score(X, y):.2f}")
        0.75
    """

    def __init__(self, estimator: Foreign, times: Value, tied_tol: float = 1e-8) -> None:
        self._wrap(estimator, "predict")
        self.times, self.tied_tol = times, tied_tol

    def score(self, X: Frame, y: Column) -> float:
        """The mean AUC."""
        risk = self._risk(X)
        return cumulative_dynamic_auc(self._training_outcome, y, risk, self.times, self.tied_tol)[1]


class as_integrated_brier_score_scorer(_Wrapper):
    """Wraps an estimator so that its `score` is minus `integrated_brier_score`.

    Example:
        >>> from sksurv.linear_model import CoxPHSurvivalAnalysis
        >>> X = [[4], [2], [3], [1]]
        >>> y = np.array([(1, 1), (1, 2), (0, 3), (1, 4)], [("event", bool), ("time", float)])
        >>> model = as_integrated_brier_score_scorer(CoxPHSurvivalAnalysis(), times=[1, 2])
        >>> print(f"{model.fit(X, y).score(X, y):.2f}")
        -0.15
    """

    def __init__(self, estimator: Foreign, times: Value) -> None:
        self._wrap(estimator, "predict_survival_function")
        self.times = times

    def score(self, X: Frame, y: Column) -> float:
        """Higher is better."""
        check_is_fitted(self, "estimator_")
        survival = survival_by(self.estimator_, X, horizons(self.times, "times"))
        return -integrated_brier_score(self._training_outcome, y, survival, self.times)
