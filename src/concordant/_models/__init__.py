"""Curves and the Cox model, and the concordance that such a model implies."""
