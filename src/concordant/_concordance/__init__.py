"""Harrell's C and its relatives: overall, and by period, group or column."""
