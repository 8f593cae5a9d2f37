"""From a column of cells to typed values, with any flaws that they have."""
