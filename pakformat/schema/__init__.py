"""Each record of the payloads, described once.

A record is a dataclass or a named tuple. Its fields are stored in order, each as its annotation from
`fields.py` says, and its comment is its meaning. A field with a plain annotation is Python's alone.
A keyword-only field may follow from others, and then the `encode_` function in `payloads` sets it.
A `Layout` lists a payload's sections. `frame.py` reads and writes any layout, and `python -m codegen`
makes the C structs, their range checks and the tables in the docs.

Released fields never move or change. To add one, put it last, with `ADDED` and a default.
"""
