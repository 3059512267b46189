"""What every layer uses: errors, argument checks, rows, limits, progress and threads."""
