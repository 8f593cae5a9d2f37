"""Names and parameters to scikit-learn objects. Pure."""
