"""A recipe to one unfitted scikit-learn pipeline. Pure.

`placing` works out which columns each step takes, and `pipeline` builds that from stock parts.
"""
