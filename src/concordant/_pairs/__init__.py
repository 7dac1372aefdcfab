"""Statistics that count concordant pairs: Harrell's C and its relatives."""
