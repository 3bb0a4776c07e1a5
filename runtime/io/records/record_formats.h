// Cuts a file into records that are strings. Each Read function sets `record` to the next one, or
// returns false at the end. After an error the rest of the file cannot be read.
#ifndef GRAPHRUN_RUNTIME_IO_RECORDS_RECORD_FORMATS_H_
#define GRAPHRUN_RUNTIME_IO_RECORDS_RECORD_FORMATS_H_

#include <string>

#include "runtime/io/records/byte_stream.h"

namespace graphrun {

// A line ends with "\n" or with the file. As in TensorFlow, it loses every "\r" that it has.
StatusOr<bool> ReadLine(ByteStream* file, std::string* record);

// A TFRecord is its length in 8 bytes, a checksum of those in 4, its bytes, and a checksum of
// those. The checksums are masked CRC-32C. A wrong one, or a record that is cut off, is DATA_LOSS.
StatusOr<bool> ReadTfRecord(ByteStream* file, std::string* record);

// Whether `bytes` start with a length and its checksum, which take this many.
inline constexpr size_t kTfRecordHeaderBytes = 12;
bool StartsWithTfRecord(std::string_view bytes);

// A file of records that all have one length, which is positive. Each size is below 2^63.
struct FixedLayout {
  uint64_t header_bytes = 0;
  uint64_t record_bytes = 1;
  uint64_t footer_bytes = 0;
};

// Call it first. The records must fill the file, which it checks already if the size is known.
Status SkipHeader(ByteStream* file, const FixedLayout& layout);
StatusOr<bool> ReadFixedRecord(ByteStream* file, const FixedLayout& layout, std::string* record);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_IO_RECORDS_RECORD_FORMATS_H_
