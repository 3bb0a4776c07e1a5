// What a comparison has found, and its forms for people and for programs.
#ifndef GRAPHRUN_COMPAT_DIFF_REPORT_H_
#define GRAPHRUN_COMPAT_DIFF_REPORT_H_

#include <optional>
#include <string>
#include <vector>

#include "runtime/inspect/distance.h"

namespace graphrun::compat {

// A difference that shows without running anything. A name is empty where that side has none.
struct ModelChange {
  // "signature", "op", "attr", "weight", "input", "removed" or "added".
  std::string_view kind;
  std::string a;
  std::string b;
  std::string detail;
};

struct TensorPair {
  std::string a;
  std::string b;
  std::string op;
  std::optional<Distance> distance;  // Absent where one of them has no value.
  int64_t iteration = 0;             // From 1, for a tensor that has several values.
};

struct DiffReport {
  struct Side {
    std::string label;    // Its path and its settings.
    std::string failure;  // Of its run.
  };

  struct Parting {
    TensorPair tensors;
    std::vector<ModelChange> causes;  // The changes there.
  };

  bool is_same() const { return !first.has_value(); }

  Side a;
  Side b;
  std::vector<std::string> made_up_inputs;  // "x:0: float32 [1,3]"
  std::vector<ModelChange> changes;
  std::vector<TensorPair> outputs;
  std::vector<TensorPair> tensors;  // In the order of the run, each at its worst iteration.

  // The first tensor that differs although its inputs agree.
  std::optional<Parting> first;
};

// Names are escaped in all of these.

// Some lines on `first`, without a final newline.
std::string PartingText(const DiffReport::Parting& first);

std::string DiffText(const DiffReport& report);
std::string DiffJson(const DiffReport& report);
std::string DiffPage(const DiffReport& report);

}  // namespace graphrun::compat

#endif  // GRAPHRUN_COMPAT_DIFF_REPORT_H_
