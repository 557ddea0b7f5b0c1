name: steady-python-example
runtime: python
description: A VM that can be given an external IP while it runs.
