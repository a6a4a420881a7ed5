"""What several sources share: the readers of lines, of arrays, and of DuckDB's scans."""
