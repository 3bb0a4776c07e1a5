// Decides which columns of a file go to which inputs. docs/scoring.md has the rules.
#ifndef GRAPHRUN_RUNTIME_SCORING_COLUMN_BINDER_H_
#define GRAPHRUN_RUNTIME_SCORING_COLUMN_BINDER_H_

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "runtime/io/rows/table_layout.h"
#include "runtime/scoring/column_feed.h"
#include "runtime/scoring/column_finder.h"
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

// An input that gets a value from each row.
struct FedInput {
  RowInput input;
  bool has_batch_axis = true;  // If not, one row's value is all that it takes.
};

struct BoundColumns {
  std::vector<std::unique_ptr<RowFeed>> feeds;  // For each fed input, and then each extra.
  std::vector<int> kept;                        // Positions among a row's cells.
};

// The first file settles which inputs are fed, and which of them have a batch axis.
class ColumnBinder {
 public:
  // `note` must be thread-safe.
  static StatusOr<ColumnBinder> Create(std::vector<RowInput> inputs, ColumnRules rules,
                                       WarningHandler note);

  TableHints Hints() const;

  // Selects the columns in `reader`.
  StatusOr<BoundColumns> Bind(RowReader& reader);

  // Until the first Bind, all inputs.
  std::vector<FedInput> fed() const;

 private:
  // What takes one or several columns: an input, a feature of one, or an extra.
  struct Slot {
    enum class Kind { kInput, kExamples, kFeature, kExtra };

    bool is_required() const { return !wanted.is_optional && !fallback; }

    Kind kind;
    RowInput wanted;
    std::optional<std::string> source;    // From the rules.
    std::optional<std::string> fallback;  // Likewise.

    bool is_fed = true;
    bool has_batch_axis = true;
    std::vector<std::string> guessed;  // The columns that an earlier file had for it.

    std::vector<int> columns;   // In the file at hand.
    bool is_in_record = false;  // A feature, and the file has whole messages.
  };

  ColumnBinder(ColumnRules rules, WarningHandler note)
      : rules_(std::move(rules)), note_(std::move(note)) {}

  void AddSlots(RowInput input);
  Slot* SlotNamed(const std::string& name);
  Status ReadRules();
  std::vector<std::string> SlotNames() const;

  // The one that takes whatever the rows hold, or -1.
  int MainSlot() const;

  StatusOr<std::vector<int>> FindKept(RowReader& reader, const ColumnFinder& finder) const;
  Status FindByNames(const RowReader& reader, const ColumnFinder& finder);
  Status FindMainColumns(const RowReader& reader, const ColumnFinder& finder,
                         const std::vector<int>& kept);
  Status CheckFound(const ColumnFinder& finder) const;
  Status SettleUnfound(RowReader& reader, const ColumnFinder& finder, Slot& slot) const;
  StatusOr<std::unique_ptr<RowFeed>> MakeFeed(RowReader& reader, Slot& slot);
  StatusOr<std::unique_ptr<RowFeed>> MakeExampleFeed(RowReader& reader, size_t index);
  StatusOr<TableCell> FallbackFor(const Slot& slot, const std::string& column, int64_t part);

  ColumnRules rules_;
  WarningHandler note_;
  std::vector<Slot> slots_;  // Features follow their input, and extras come last.
  std::vector<std::pair<std::string, std::string>> column_defaults_;  // Those that name no slot.
  std::vector<std::string> unused_defaults_;
  std::optional<std::string> last_default_;
  bool is_first_file_ = true;
};

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_SCORING_COLUMN_BINDER_H_
