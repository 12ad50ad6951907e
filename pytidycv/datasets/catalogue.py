"""The one table that describes every data set."""

import pandas as pd

from pytidycv.core.checks import public

DOWNLOADED = "AppliedPredictiveModeling"

_FIELDS = ["rows", "columns", "outcome", "source", "description"]
_CATALOGUE = {
    "Auto": (392, 9, "mpg", "ISLP", "Fuel economy of cars, 1970 to 1982"),
    "Bikeshare": (8645, 15, "bikers", "ISLP", "Bicycles hired by the hour in Washington"),
    "Boston": (506, 13, "medv", "ISLP", "House values in the suburbs of Boston"),
    "Caravan": (5822, 86, "Purchase", "ISLP", "Who bought caravan insurance"),
    "Carseats": (400, 11, "Sales", "ISLP", "Simulated sales of child car seats"),
    "College": (777, 18, "Apps", "ISLP", "Applications to US colleges in 1995"),
    "Credit": (400, 12, "Balance", "ISLP", "Simulated credit card debt"),
    "Default": (10_000, 4, "default", "ISLP", "Simulated credit card defaults"),
    "Hitters": (322, 20, "Salary", "ISLP", "Baseball players' records and pay"),
    "OJ": (1070, 18, "Purchase", "ISLP", "Which of two orange juices was bought"),
    "Portfolio": (100, 2, "", "ISLP", "Simulated returns of two assets"),
    "Smarket": (1250, 9, "Direction", "ISLP", "Daily returns of the S&P 500"),
    "Wage": (3000, 11, "wage", "ISLP", "Wages of men in the US Mid-Atlantic"),
    "Weekly": (1089, 9, "Direction", "ISLP", "Weekly returns of the S&P 500"),
    "ames": (2930, 74, "Sale_Price", "modeldata", "House sales in Ames, Iowa"),
    "attrition": (1470, 31, "Attrition", "modeldata", "Which fictional employees left"),
    "cells": (2019, 58, "class", "modeldata", "How well images of cells were segmented"),
    "Chicago": (5698, 50, "ridership", "modeldata", "Daily riders at a Chicago station"),
    "concrete": (1030, 9, "compressive_strength", "modeldata", "Strength of concrete mixtures"),
    "credit_data": (4454, 14, "Status", "modeldata", "Good and bad loans, with missing values"),
    "crickets": (31, 3, "rate", "modeldata", "Chirps of crickets by temperature"),
    "hpc_data": (4331, 8, "class", "modeldata", "Run times of computing jobs, in four classes"),
    "meats": (215, 103, "fat", "modeldata", "Infrared spectra of meat samples"),
    "penguins": (344, 7, "species", "modeldata", "Sizes of penguins near Palmer Station"),
    "Sacramento": (932, 9, "price", "modeldata", "House sales in Sacramento"),
    "two_class_dat": (791, 3, "Class", "modeldata", "Two predictors and two classes"),
    "two_class_example": (500, 4, "truth", "modeldata", "Predictions to try metrics on"),
    "iris": (150, 5, "Species", "datasets", "Sizes of iris flowers"),
    "mtcars": (32, 11, "mpg", "datasets", "Road tests of cars in 1974"),
    "cars2010": (1107, 14, "FE", DOWNLOADED, "Fuel economy of 2010's cars"),
    "cars2011": (245, 14, "FE", DOWNLOADED, "Fuel economy of 2011's cars"),
    "cars2012": (95, 14, "FE", DOWNLOADED, "Fuel economy of 2012's cars"),
    "solubility": (1267, 229, "solubility", DOWNLOADED, "951 training, then 316 test compounds"),
    "solTrainX": (951, 228, "", DOWNLOADED, "Predictors of the training compounds"),
    "solTrainXtrans": (951, 228, "", DOWNLOADED, "The same, transformed to be less skewed"),
    "solTrainY": (951, 1, "", DOWNLOADED, "Log solubility of the training compounds"),
    "solTestX": (316, 228, "", DOWNLOADED, "Predictors of the test compounds"),
    "solTestXtrans": (316, 228, "", DOWNLOADED, "The same, transformed to be less skewed"),
    "solTestY": (316, 1, "", DOWNLOADED, "Log solubility of the test compounds"),
}
SOURCES = {name: fields[_FIELDS.index("source")] for name, fields in _CATALOGUE.items()}


@public
def list_datasets() -> pd.DataFrame:
    """List what `load_dataset` can load, with each one's size, usual outcome and source package.

    Examples
    --------
    >>> list_datasets().query("rows < 40")[["name", "rows", "outcome", "bundled"]]
            name  rows outcome  bundled
    20  crickets    31    rate     True
    28    mtcars    32     mpg     True
    """
    rows = [(name, *fields) for name, fields in _CATALOGUE.items()]
    table = pd.DataFrame(rows, columns=["name", *_FIELDS])
    return table.assign(bundled=table["source"] != DOWNLOADED)
