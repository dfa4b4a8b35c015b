"""Makes the C structs, their range checks and the docs' tables from `pakformat.schema`: `python -m codegen`."""
