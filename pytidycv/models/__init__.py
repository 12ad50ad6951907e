"""Model specifications."""
