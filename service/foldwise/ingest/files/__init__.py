"""From the bytes of a file to named columns of cells: one reader for each format."""
