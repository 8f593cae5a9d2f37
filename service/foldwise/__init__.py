"""Cross-validation as a REST service."""
