// Compares the names of columns as people mean them.
#ifndef GRAPHRUN_RUNTIME_IO_ROWS_COLUMN_NAMES_H_
#define GRAPHRUN_RUNTIME_IO_ROWS_COLUMN_NAMES_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace graphrun {

// The same for names that differ only in letter case, in spaces at their ends, or in whether
// spaces or underscores are between their words.
std::string FoldedName(std::string_view name);

// 3 where `name` is `stem` and then "3", "_3", ".3" or "[3]". Both are folded.
std::optional<int64_t> NumberAfterStem(std::string_view name, std::string_view stem);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_IO_ROWS_COLUMN_NAMES_H_
