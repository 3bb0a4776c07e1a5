// Reads a CSV file record by record, as RFC 4180 has it.
#ifndef GRAPHRUN_RUNTIME_IO_RECORDS_CSV_RECORDS_H_
#define GRAPHRUN_RUNTIME_IO_RECORDS_CSV_RECORDS_H_

#include <string>
#include <vector>

#include "runtime/io/csv_reader.h"
#include "runtime/io/records/byte_stream.h"

namespace graphrun {

// Sets `fields` to those of the next record, or returns false at the end. A record ends with "\n",
// "\r" or "\r\n" outside quotes, and an empty line is one empty field. The dialect has no padding.
// After a malformed record, which is INVALID_ARGUMENT, the next one can be read.
StatusOr<bool> ReadCsvRecord(ByteStream* file, const CsvDialect& dialect,
                             std::vector<std::string>* fields);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_IO_RECORDS_CSV_RECORDS_H_
