"""R's older interface: lm, glm and cv_glm."""

from pytidycv.classic.cv import cv_glm
from pytidycv.classic.linear import glm, lm

__all__ = ["cv_glm", "glm", "lm"]
