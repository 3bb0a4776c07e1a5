// The differences between two models that show without running them.
#ifndef GRAPHRUN_COMPAT_DIFF_CHANGES_H_
#define GRAPHRUN_COMPAT_DIFF_CHANGES_H_

#include <vector>

#include "compat/diff/matching.h"
#include "compat/diff/report.h"
#include "runtime/model/model.h"

namespace graphrun::compat {

struct ItemChange {
  ModelChange change;
  int item_of_a = Matching::kNone;
  int item_of_b = Matching::kNone;

  // The result of some input must differ, unless another change makes up for it. So it is for a
  // weight that has kept its shape and moved beyond the tolerance, and for another formula.
  bool is_material = false;
};

// In the order of B's items, and then what only A has.
StatusOr<std::vector<ItemChange>> FindItemChanges(const Matching& matching, const Spool& spool,
                                                  const Tolerance& tolerance);

// None unless both models have signatures.
std::vector<ModelChange> FindSignatureChanges(const std::vector<Signature>& a,
                                              const std::vector<Signature>& b);

}  // namespace graphrun::compat

#endif  // GRAPHRUN_COMPAT_DIFF_CHANGES_H_
