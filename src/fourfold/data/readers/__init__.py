"""One reader for each kind of source, each giving `Rows`."""
