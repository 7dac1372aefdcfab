"""The Cox model, and the concordance that it implies."""
