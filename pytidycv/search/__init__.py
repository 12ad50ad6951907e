"""Searches that evaluate candidates in rounds: racing, Bayesian search and simulated annealing."""

from pytidycv.search.anneal import tune_sim_anneal
from pytidycv.search.bayes import conf_bound, exp_improve, prob_improve, tune_bayes
from pytidycv.search.control import control_bayes, control_race, control_sim_anneal
from pytidycv.search.race import plot_race, tune_race_anova

__all__ = [
    "conf_bound",
    "control_bayes",
    "control_race",
    "control_sim_anneal",
    "exp_improve",
    "plot_race",
    "prob_improve",
    "tune_bayes",
    "tune_race_anova",
    "tune_sim_anneal",
]
