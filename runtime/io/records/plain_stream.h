// Reads a user's file or pipe from front to back, without its wrappings. See plain_file.h for
// those that are read whole.
#ifndef GRAPHRUN_RUNTIME_IO_RECORDS_PLAIN_STREAM_H_
#define GRAPHRUN_RUNTIME_IO_RECORDS_PLAIN_STREAM_H_

#include <memory>
#include <string>

#include "runtime/core/cancellation.h"
#include "runtime/io/records/byte_stream.h"

namespace graphrun {

// Takes off gzip or zlib, and then the encoding that a byte order mark names.
struct PlainStream {
  // "-" is standard input. `cancellation`, which may be null, ends the wait for a pipe.
  static StatusOr<PlainStream> Open(const std::string& path, const Cancellation* cancellation);
  static StatusOr<PlainStream> Of(std::shared_ptr<const InputFile> file);

  // From 0 to 1. It stays 0 for a pipe.
  double ShareRead() const;

  // What is left, for reading in any order. It is in memory unless it is a whole, bare file.
  StatusOr<std::shared_ptr<const InputFile>> Rest();

  std::shared_ptr<ByteStream> bytes;
  std::shared_ptr<ByteStream> stored;     // What `bytes` are made from, or the same.
  std::shared_ptr<const InputFile> file;  // Null for a pipe.
};

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_IO_RECORDS_PLAIN_STREAM_H_
