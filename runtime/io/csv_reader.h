// Cuts CSV, as RFC 4180 has it, into fields. Feeds and the op DecodeCSV both read it this way.
#ifndef GRAPHRUN_RUNTIME_IO_CSV_READER_H_
#define GRAPHRUN_RUNTIME_IO_CSV_READER_H_

#include <string>
#include <string_view>

#include "runtime/core/status.h"

namespace graphrun {

struct CsvDialect {
  char separator = ',';
  bool has_quotes = true;       // False makes a quote a character like any other.
  bool allows_padding = false;  // Spaces may stand around the quotes.
};

// It points into the text.
struct CsvField {
  std::string Text() const;

  std::string_view raw;  // Without the outer quotes; inner ones are still doubled.
  bool is_quoted = false;
};

// Takes a field off the front of `text`, which is left empty, or at a separator or a line break.
StatusOr<CsvField> TakeCsvField(std::string_view* text, const CsvDialect& dialect);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_IO_CSV_READER_H_
