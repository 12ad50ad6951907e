"""Decision trees, bagged trees and random forests, on one compiled grower."""
