#include "runtime/io/top_classes.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "runtime/io/escape.h"
#include "runtime/io/model_kind.h"
#include "runtime/io/number.h"
#include "runtime/io/plain_file.h"

namespace graphrun {
namespace {

// A vocabulary may have "#", "##ing" or nothing as a label, so these go only if they are too many.
std::vector<std::string> WithoutSurplusComments(std::vector<std::string> labels, int64_t classes) {
  const auto is_comment = [](const std::string& line) { return line.empty() || line[0] == '#'; };
  const int64_t surplus = std::ssize(labels) - classes;
  if (surplus > 0 && std::abs(surplus - std::ranges::count_if(labels, is_comment)) <= 1) {
    std::erase_if(labels, is_comment);
  }
  return labels;
}

}  // namespace

StatusOr<std::vector<std::string>> ReadLabels(const std::string& path) {
  TF_ASSIGN_OR_RETURN(const std::string file, ReadPlainFile(path));
  const std::string_view text = file;
  TF_RETURN_IF_ERROR(errors::WithContext(CheckNotLfsPointer(text), "'", path, "'"));
  const char line_end = text.find('\n') == std::string_view::npos ? '\r' : '\n';
  std::vector<std::string> labels = absl::StrSplit(std::string(text), line_end);
  std::erase_if(labels, [](const std::string& line) { return line.starts_with("# "); });
  for (std::string& label : labels) absl::StripAsciiWhitespace(&label);
  while (!labels.empty() && labels.back().empty()) labels.pop_back();
  if (!labels.empty() && LooksLikeText(text)) return labels;
  return errors::InvalidArgument("'", path, "' is not text with a label on each line; ",
                                 kTextEncodings);
}

bool IsScoreType(DataType dtype) {
  return HoldsNumbers(dtype) && (DataTypeIsFloating(dtype) || DataTypeIsQuantized(dtype) ||
                                 dtype == DT_UINT8 || dtype == DT_INT8);
}

bool HoldsScores(const Tensor& tensor) {
  return IsScoreType(tensor.dtype()) && tensor.NumElements() > 0 && ClassCount(tensor.shape()) > 1;
}

int64_t ClassCount(const TensorShape& scores) {
  for (int axis = scores.dims() - 1; axis >= (scores.dims() > 1 ? 1 : 0); --axis) {
    if (scores.dim_size(axis) > 1) return scores.dim_size(axis);
  }
  return 1;
}

std::vector<std::string> LabelsOfClasses(int64_t classes, const std::vector<std::string>& lines,
                                         const WarningHandler& warn) {
  const std::vector<std::string> labels = WithoutSurplusComments(lines, classes);
  const int64_t surplus = std::ssize(labels) - classes;
  const int64_t shift = std::abs(surplus) == 1 ? surplus : 0;
  if (warn && !labels.empty() && surplus != 0) {
    warn(StrCat("there are ", classes, " classes but ", labels.size(), " labels",
                shift == 0  ? ""
                : shift < 0 ? "; took class 0 as background"
                            : "; took the first label as background"));
  }
  std::vector<std::string> aligned(classes);
  for (int64_t i = 0; i < classes; ++i) {
    if (i + shift >= 0 && i + shift < std::ssize(labels)) aligned[i] = labels[i + shift];
  }
  return aligned;
}

std::vector<int64_t> LikeliestClasses(const Tensor& scores, int64_t start, int64_t count) {
  const int64_t classes = ClassCount(scores.shape());
  std::vector<std::tuple<bool, double, int64_t>> ranks;
  for (int64_t i = 0; i < classes; ++i) {
    const auto score = static_cast<double>(GetNumber(scores, start + i).real());
    ranks.emplace_back(std::isnan(score), std::isnan(score) ? 0 : -score, i);
  }
  std::vector<int64_t> order(std::min(count, classes));
  std::ranges::partial_sort(ranks, ranks.begin() + std::ssize(order));
  for (size_t i = 0; i < order.size(); ++i) order[i] = std::get<int64_t>(ranks[i]);
  return order;
}

std::vector<std::vector<std::vector<std::string>>> TopClasses(const Tensor& scores, int64_t count,
                                                              const std::vector<std::string>& lines,
                                                              const WarningHandler& warn) {
  const int64_t classes = ClassCount(scores.shape());
  const std::vector<std::string> labels = LabelsOfClasses(classes, lines, warn);
  std::vector<std::vector<std::vector<std::string>>> examples;
  for (int64_t start = 0; start < scores.NumElements(); start += classes) {
    auto& rows = examples.emplace_back();
    for (const int64_t i : LikeliestClasses(scores, start, count)) {
      rows.push_back({StrCat(i), NumberText(scores, start + i), Printable(labels[i])});
    }
  }
  return examples;
}

}  // namespace graphrun
