"""One module a question. Each composes data, exposure and modelling into tidy tables."""
