"""The steps of a recipe: for each, a class that learns and the method that adds it."""
