"""Plans, results and comparisons for people to read, in a terminal or a notebook."""
