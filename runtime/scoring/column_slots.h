// Lists what takes columns, with what the user has said about each.
#ifndef GRAPHRUN_RUNTIME_SCORING_COLUMN_SLOTS_H_
#define GRAPHRUN_RUNTIME_SCORING_COLUMN_SLOTS_H_

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "runtime/io/rows/table_layout.h"
#include "runtime/scoring/row_inputs.h"

namespace graphrun {

// What the user has said about columns.
struct ColumnRules {
  std::vector<std::string> sources;   // "INPUT=COLUMN" or "INPUT=COLUMN,COLUMN", for features too.
  std::vector<std::string> defaults;  // "NAME=VALUE", or "VALUE" for every other empty cell.
  std::vector<std::string> kept;      // Columns whose cells are passed on as they are.

  // Further values that each row must have, such as its label. Only the name, which is the
  // column's, the dtype and the shape, with a batch, count.
  std::vector<RowInput> extras;

  ImageFeedOptions image_options;
};

// What takes one or several columns: an input, a feature of one, or an extra.
struct ColumnSlot {
  enum class Kind { kInput, kExamples, kFeature, kExtra };

  bool is_required() const { return !wanted.is_optional && !fallback; }

  Kind kind;
  RowInput wanted;
  std::optional<std::string> source;    // From the rules.
  std::optional<std::string> fallback;  // Likewise.

  // What the first file settles.
  bool is_fed = true;
  bool has_batch_axis = true;
  std::vector<std::string> guessed;  // The columns that it takes though they have other names.

  // In the file at hand.
  std::vector<int> columns;
  bool is_in_record = false;  // It is a feature, and the file has whole messages.
};

struct ColumnSlots {
  // Fails if a rule names a source for something that the model does not take.
  static StatusOr<ColumnSlots> Of(const std::vector<RowInput>& inputs, const ColumnRules& rules);

  // Those of the inputs, features and extras. An input of messages has none of its own.
  std::vector<std::string> Names() const;

  // The index of the one that takes whatever the rows hold, or -1.
  int Main() const;

  TableHints Hints(const std::vector<std::string>& kept) const;

  std::vector<ColumnSlot> all;  // Features follow their input, and extras come last.
  std::vector<std::pair<std::string, std::string>> column_defaults;  // Those that name no slot.
  std::optional<std::string> last_default;                           // For every other cell.
};

// The names in "a,b".
std::vector<std::string> SplitColumnList(const std::string& list);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_SCORING_COLUMN_SLOTS_H_
