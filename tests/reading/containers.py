"""The same columns, in every container and file format that fourfold reads."""

import csv
import gzip
import json

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import xlwt


def records(columns):
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _delimited(columns, path, delimiter=",", opener=open):
    with opener(path, "wt", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=delimiter).writerows(
            [columns, *zip(*columns.values(), strict=True)]
        )


def _xls(columns, path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Data")
    for left, (name, values) in enumerate(columns.items()):
        for top, value in enumerate([name, *values]):
            sheet.write(top, left, value)
    book.save(path)


FRAMES = {
    "dict": dict,
    "pandas": pd.DataFrame,
    "pandas nullable": lambda columns: pd.DataFrame(columns).convert_dtypes(),
    "pandas categorical": lambda columns: pd.DataFrame(columns).astype("category"),
    "pandas arrow": lambda columns: pa.table(columns).to_pandas(types_mapper=pd.ArrowDtype),
    "polars": pl.DataFrame,
    "polars lazy": pl.LazyFrame,
    "arrow": pa.table,
    "duckdb": lambda columns: duckdb.from_arrow(pa.table(columns)),
}
FILES = {
    "a.csv": _delimited,
    "a.TSV": lambda columns, path: _delimited(columns, path, "\t"),
    "a.txt.gz": lambda columns, path: _delimited(columns, path, "|", gzip.open),
    "a.parquet": lambda columns, path: pq.write_table(pa.table(columns), path),
    "a.json": lambda columns, path: path.write_text(json.dumps(records(columns), indent=1)),
    "columns.json": lambda columns, path: path.write_text(json.dumps(columns)),
    "a.jsonl": lambda columns, path: path.write_text("\n".join(map(json.dumps, records(columns)))),
    "a.xlsx": lambda columns, path: pd.DataFrame(columns).to_excel(path, index=False),
    "a.ods": lambda columns, path: pd.DataFrame(columns).to_excel(path, index=False),
    "a.xls": _xls,
}


def sources(columns, folder):
    for name, make in FRAMES.items():
        yield name, make(columns)
    for name, save in FILES.items():
        save(columns, folder / name)
        yield name, folder / name
