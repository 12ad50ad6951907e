# %% [markdown]
# # k-fold cross-validation with `cv_glm`
#
# The R lines are those of Maulik Patel's notes "k-fold CV" (2016), and so are the figures.

# %%
# R: library(ISLR); library(boot)
from pytidycv import *

# R: data("Auto")
Auto = load_dataset("Auto")
# R: dim(Auto)
print(Auto.shape)

# %% [markdown]
# ## One model
#
# R changed its sampler in version 3.6, after these notes were written. `sample_kind="Rounding"`
# brings back the old one; today's R needs `set.seed(17, sample.kind = "Rounding")` likewise.

# %%
# R: set.seed(17)
set_seed(17, sample_kind="Rounding")
# R: glm.fit = glm(mpg ~ horsepower, data=Auto)
glm_fit = glm("mpg ~ horsepower", data=Auto)
# R: cv.error = cv.glm(Auto, glm.fit, K=10)
cv_error = cv_glm(Auto, glm_fit, K=10)
# R: cv.error$delta
print(*(f"{error:.5f}" for error in cv_error.delta))

# %% [markdown]
# Each fit saw only nine tenths of the cars, so the first figure is a little pessimistic. The
# second makes up for that.
#
# ## Five degrees

# %%
# R: set.seed(17)
set_seed(17, sample_kind="Rounding")
# R: cv.error = rep(0,5)
cv_errors = []
# R: for (i in 1:5) {
for i in range(1, 6):
    # R: glm.fit = glm(mpg ~ poly(horsepower,i), data=Auto)
    glm_fit = glm(f"mpg ~ poly(horsepower, {i})", data=Auto)
    # R: cv.error[i] = round(cv.glm(Auto, glm.fit, K=10)$delta[1],2) }
    cv_errors.append(cv_glm(Auto, glm_fit, K=10).delta[0].round(2))
# R: cv.error
print(*cv_errors)

# %% [markdown]
# Nearly all the gain comes with the square. Every call draws new folds, so the small steps after
# it are partly luck; `lab_polynomial_degree.py` scores all degrees on the same folds.
