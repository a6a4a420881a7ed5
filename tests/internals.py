"""The private steps and limits of fourfold that tests may reach, each under a plain name.

Tests go through the public interface. They come here, by the fixtures `watch`, `wrap` and
`set_limit`, only for what it cannot show: whether a fast path or its fallback ran, what happens
past a size limit, and what an injected failure does.
"""

from pkgutil import resolve_name

STEPS = {
    # Files. DuckDB's reader returns None when it hands a file back.
    "open a file": "data.aggregation.open_file",
    "copy a file": "data.file.File._copy",
    "read CSV with DuckDB": "data.sources.delimited.read_large_csv",
    "read CSV by line": "data.sources.delimited._read_line_by_line",
    "reread CSV by line": "data.sources.delimited.batch_lines",
    "cut rows from CSV": "data.sources.delimited.excerpt",
    "write CSV with DuckDB": "data.mistakes.writing.copy_as_csv",
    "reread as arrays": "data.sources.scanned.coded_batches",
    "cut down JSON records": "data.sources.json_records._copy_wanted_fields",
    "read unused columns": "data.unused.profiler._read_cells",
    "join in memory": "data.read.join_in_memory",
    # DuckDB and the engines of frames.
    "connect to DuckDB": "data.workspace.connect",
    "scan CSV": "data.readers.large_csv.read_columns",
    "fetch records from DuckDB": "data.readers.scan.Scan.records",
    "collect from DuckDB": "data.readers.scan.collect",
    "convert scores in DuckDB": "data.readers.scan._read_plain_numbers",
    "grid scores in DuckDB": "data.readers.scan._read_on_a_grid",
    "stream scores from DuckDB": "data.readers.scan.read_streamed",
    "reconvert scores in DuckDB": "data.sources.scanned.as_number",
    "collect from a frame": "data.sources.frame.collect",
    # Arrays.
    "count arrays": "data.readers.arrays._counted",
    "group arrays": "data.readers.arrays.merged_rows",
    "code an array": "data.readers.arrays.coded",
    "code an array by comparison": "data.readers.arrays._coded_by_comparison",
    "code an array by sorting": "data.readers.arrays._coded_by_sorting",
    "parse an array of numbers": "data.readers.arrays.read_numbers",
    "search pandas indexes": "data.readers.arrays._out_of_line",
    # fourfold.metrics.
    "encode labels": "metrics._confusion.encode_labels",
    "count pairs of integers": "metrics._confusion.count_pairs",
    "count zeros and ones": "metrics._confusion.count_zeros_and_ones",
    "sort labels": "metrics._labels.sort_labels",
    "search many labels": "metrics._labels._many_labels",
    # Statistics.
    "count by blocks": "stats.counting.by_blocks",
    "find the ones": "stats.counting._ones",
    "sort scores by value": "stats.sorted_scores.sorted_by_class",
    "sort in pieces": "stats.sorted_scores.in_parallel",
    "pass over scores to fit them": "stats.calibration._pass",
    "pass over scores for a sandwich": "stats.calibration._squares",
    "sum the influence of each case": "designs.design.Design.spread",
    "draw from shared attempts": "stats.draws.shared_draws",
    "draw the cells": "stats.draws.Cells.draws",
    "estimate from counts": "designs.estimators.CountEstimator.estimate",
    "estimate from scores": "designs.estimators.ScoreEstimator.estimate",
    "compare from counts": "designs.paired.PairedEstimator._from_counts",
    "compare from scores": "designs.paired.PairedEstimator._linearised",
    "analyse a group": "engine.analysis.Analysis.figures",
    "search thresholds": "questions.threshold.search.Search.best_of_each",
    "keep runs of thresholds": "questions.threshold.search.Search._in_runs_that_may_pass",
    "keep thresholds within reach": "questions.threshold.search.Search._within_reach",
    # Reports.
    "list the charts": "report.charts.gallery.gallery",
    "make the axes of a chart": "report.charts.drawing._blank",
    "draw a chart for Excel": "report.writers.excel.as_file",
    "draw a chart for Word": "report.writers.word.as_file",
}
LIMITS = {
    "bytes of a large file": "data.sources.delimited.LARGE_FILE",
    "bytes of a file that is tried whole": "client.remedies._LARGE",
    "bytes of a CSV window": "data.readers.large_csv.WINDOW",
    "bytes of NumPy arrays": "data.sources.npz.LARGEST_ARRAYS",
    "files read together": "data.aggregation._MANY",
    "rows previewed": "data.readers.scan._FIRST_ROWS",
    "rows of a batch": "data.rows.BATCH",
    "rows of a batch of arrays": "data.readers.coded_batches._BATCH",
    "rows searched for spellings": "data.readers.coded_batches._FIRST_ROWS",
    "rows sorted in DuckDB": "data.sources.scanned._MOST_SORTED",
    "rows collected from a frame": "data.sources.frame.LARGEST_TALLY",
    "rows of an Excel sheet": "mistakes.SHEET_ROWS",
    "groups that each get an ICI": "engine.yes_no._MANY_GROUPS",
    "bootstrap rounds": "questions.threshold.out_of_bag.ROUNDS",
    "size of a bootstrap batch": "designs.design._IN_A_BATCH",
    "bins drawn one at a time": "stats.bootstrap._FEW_BINS",
    "thresholds of a run": "questions.threshold.search._MANY",
    "quoting for Windows": "text._ON_WINDOWS",
    "seconds before progress shows": "progress._QUIET_SECONDS",
    "seconds before a page waits": "app.data_pages._PATIENCE",
}


def locate(path):
    """The module or class that holds this attribute of the package, and the attribute's name."""
    owner, _dot, name = f"fourfold.{path}".rpartition(".")
    return resolve_name(owner), name


def spy(monkeypatch, owner, name):
    """A list that gains what the function returns, each time that it does."""
    function, returned = getattr(owner, name), []

    def watched(*arguments, **options):
        returned.append(result := function(*arguments, **options))
        return result

    monkeypatch.setattr(owner, name, watched)
    return returned
