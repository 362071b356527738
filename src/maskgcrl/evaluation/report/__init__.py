"""The report: one HTML page on a run or a sweep, with its plots and videos inside it."""
