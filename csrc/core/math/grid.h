/* Broadcasting on two levels, so that a column of one operand against a row of another is never
 * written out in full. Elements are numbered line by line, and a kernel takes them in runs that
 * stay within one line. */
#ifndef NT_GRID_H
#define NT_GRID_H

#include "math/block.h"
#include "runtime/parallel.h"

typedef struct nt_grid {
    nt_rows lines;  /* the first element of each line */
    ptrdiff_t step; /* bytes from one element of a line to the next */
} nt_grid;

typedef struct nt_run {
    size_t line, column, count;
} nt_run;

/* The longest run, up to a block, that starts at element `first` and ends by `end`. */
NT_INLINE nt_run nt_run_at(size_t first, size_t end, size_t columns)
{
    size_t column = first % columns;
    size_t count = nt_min_size(NT_BLOCK, nt_min_size(end - first, columns - column));
    return (nt_run){first / columns, column, count};
}

NT_INLINE nt_rows nt_run_rows(nt_grid grid, nt_run run)
{
    const char *line = nt_row(grid.lines, run.line);
    return (nt_rows){line + (ptrdiff_t)run.column * grid.step, grid.step};
}

#endif
