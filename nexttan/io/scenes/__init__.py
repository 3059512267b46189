"""Scene files. A format is one folder, and one row of the table of formats."""
