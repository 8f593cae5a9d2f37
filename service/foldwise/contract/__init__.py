"""The types of every request, answer and error. Imports nothing heavy."""
