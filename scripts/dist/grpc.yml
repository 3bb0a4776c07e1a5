# gRPC is apart from the other libraries, since it has an Abseil, a protobuf and an RE2 of its own.
channels: [conda-forge]
dependencies:
  - libgrpc=1.83.1
  - libstdcxx=16.2.0
  - libzlib=1.3.2
