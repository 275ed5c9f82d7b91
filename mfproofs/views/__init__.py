"""Results drawn for a terminal, JSON, a web page and a notebook."""
