// Decides which columns of a file go to which inputs. docs/scoring.md has the rules.
#ifndef GRAPHRUN_RUNTIME_SCORING_COLUMN_BINDER_H_
#define GRAPHRUN_RUNTIME_SCORING_COLUMN_BINDER_H_

#include <memory>
#include <string>
#include <vector>

#include "runtime/scoring/column_feed.h"
#include "runtime/scoring/column_finder.h"
#include "runtime/scoring/column_slots.h"

namespace graphrun {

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
  static StatusOr<ColumnBinder> Create(const std::vector<RowInput>& inputs, ColumnRules rules,
                                       WarningHandler note);

  TableHints Hints() const { return slots_.Hints(rules_.kept); }

  // Selects the columns in `reader`.
  StatusOr<BoundColumns> Bind(RowReader& reader);

  // Until the first Bind, all inputs.
  std::vector<FedInput> fed() const;

 private:
  using Slot = ColumnSlot;

  ColumnBinder(ColumnSlots slots, ColumnRules rules, WarningHandler note);

  StatusOr<std::vector<int>> FindKept(RowReader& reader, const ColumnFinder& finder) const;
  Status FindByNames(const RowReader& reader, const ColumnFinder& finder);
  Status FindMainColumns(const RowReader& reader, const ColumnFinder& finder,
                         const std::vector<int>& kept);
  Status CheckFound(const ColumnFinder& finder) const;
  Status SettleUnfound(RowReader& reader, const ColumnFinder& finder, Slot& slot) const;
  StatusOr<std::unique_ptr<RowFeed>> MakeFeed(RowReader& reader, Slot& slot);
  StatusOr<std::unique_ptr<RowFeed>> MakeExampleFeed(RowReader& reader, size_t index);
  StatusOr<TableCell> FallbackFor(const Slot& slot, const std::string& column, int64_t part);

  ColumnSlots slots_;
  ColumnRules rules_;
  WarningHandler note_;
  std::vector<std::string> unused_defaults_;
  NumberStyle number_style_;  // Of the file at hand.
  bool is_first_file_ = true;
};

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_SCORING_COLUMN_BINDER_H_
