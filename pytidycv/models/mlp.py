"""Neural networks with one hidden layer."""

from pytidycv.core.checks import public
from pytidycv.engines.network.nnet import Nnet
from pytidycv.models.kinds import BOTH_MODES, ModelKind
from pytidycv.models.spec import ModelSpec, new_model_spec

MLP = ModelKind("mlp", "Single Layer Neural Network", BOTH_MODES, {"nnet": Nnet})


@public
def mlp(
    mode: str = "unknown",
    engine: str = "nnet",
    hidden_units: int | None = None,
    penalty: float | None = None,
    dropout: float | None = None,
    epochs: int | None = None,
    activation: str | None = None,
    learn_rate: float | None = None,
) -> ModelSpec:
    """Specify a neural network with one hidden layer of logistic units.

    Put the predictors on one scale first, as `step_normalize` does.

    Parameters
    ----------
    mode
        "regression" or "classification".
    engine
        Only "nnet".
    hidden_units
        5 by default.
    penalty
        The weight decay, which multiplies the sum of all squared weights; 0 by default.
    epochs
        The most steps that the optimiser takes; 100 by default.
    dropout, activation, learn_rate
        Arguments of R's other engines. "nnet" refuses them.

    Examples
    --------
    >>> iris = load_dataset("iris")
    >>> set_seed(1)
    >>> model = mlp("classification", hidden_units=3, penalty=0.1).fit("Species ~ .", iris)
    >>> model.predict(iris.iloc[[0, 60, 120]])[".pred_class"].tolist()
    ['setosa', 'versicolor', 'virginica']
    """
    return new_model_spec(
        MLP,
        mode,
        engine,
        hidden_units=hidden_units,
        penalty=penalty,
        dropout=dropout,
        epochs=epochs,
        activation=activation,
        learn_rate=learn_rate,
    )
