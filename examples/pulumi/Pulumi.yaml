name: steady-example
runtime: nodejs
description: A VM that can be given an external IP while it runs.
