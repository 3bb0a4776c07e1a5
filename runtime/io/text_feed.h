// Reads a feed from text: CSV, JSON, JSON Lines or a literal.
#ifndef GRAPHRUN_RUNTIME_IO_TEXT_FEED_H_
#define GRAPHRUN_RUNTIME_IO_TEXT_FEED_H_

#include <optional>
#include <string_view>

#include "runtime/io/csv.h"
#include "runtime/io/feed_source.h"
#include "runtime/io/tensor_file.h"

namespace graphrun {

// `format` is what the file's name says. Each row or line is shaped as one example of the target.
StatusOr<Tensor> ParseTextFeed(std::string_view text, std::optional<TensorFileFormat> format,
                               CsvHeader header, const FeedTarget& target,
                               const WarningHandler& note);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_IO_TEXT_FEED_H_
