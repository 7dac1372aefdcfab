"""The statistics: a sample and predictions go in, estimates and influence come out."""
