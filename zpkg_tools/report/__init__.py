"""One self-contained HTML page that shows where a pak's bytes went."""
