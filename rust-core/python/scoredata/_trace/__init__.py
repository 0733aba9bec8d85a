"""The tracer behind `export`. It runs a pipeline's own code on stand-ins, and records what it does.

From the bottom up: `tape` holds the recorded nodes, and `values` gives each a pandas type. `numbers`,
`tables`, `texts` and `times` say what an operation means for one row. `stand` and the modules of its
subclasses look like pandas and NumPy, and `patches` puts them within the user's reach. `steps` walks
the pipeline, `writer` makes the file, and `proof` holds that to the live pipeline.
"""
