"""R's older interface: lm, glm and cv_glm."""
