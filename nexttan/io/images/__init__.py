"""Image files. A format is one module, and one row of the table of formats."""
