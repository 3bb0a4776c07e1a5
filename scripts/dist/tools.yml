# The programs that `make dist` runs. Nothing of them is in what it makes.
channels: [conda-forge]
dependencies:
  - cmake=4.4.4
  - libprotobuf=3.21.12  # For protoc.
  - ninja=1.13.2
  - patchelf=0.19.2
  - pkg-config=0.29.2
  - pyelftools=0.32
  - python=3.12
  - scikit-build-core=1.1.1
  - wheel=0.48.0
  - xz=5.8.3
