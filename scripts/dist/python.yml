# What `make dist` builds the Python module with, once for each release of Python that it names.
channels: [conda-forge]
dependencies:
  - nanobind=2.12.0
  - numpy
