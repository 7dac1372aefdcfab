"""A module or two for each statistic: its function, what it asks of the core, and its result."""
