#include "runtime/training/labels.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "runtime/io/convert_tensor.h"
#include "runtime/io/tensor_literal.h"

namespace graphrun {
namespace {

using LabelKind = LabelSpec::Kind;

std::string TrimmedLabel(const tstring& text) {
  return std::string(absl::StripAsciiWhitespace(absl::string_view(text.data(), text.size())));
}

Status BadLabel(const Tensor& labels, int64_t index, std::string_view problem) {
  const int64_t row = index / (labels.NumElements() / labels.dim_size(0));
  const std::string label = labels.dtype() == DT_STRING
                                ? StrCat("'", labels.data<tstring>()[index], "'")
                                : NumberText(labels, index);
  return errors::InvalidArgument("example ", row + 1, " has the label ", label, ", ", problem);
}

std::string SomeNames(const std::vector<std::string>& names) {
  constexpr size_t kMostListed = 20;
  return StrCat(StrJoin(absl::MakeSpan(names).subspan(0, kMostListed), ", "),
                names.size() > kMostListed ? ", ..." : "");
}

StatusOr<std::vector<std::string>> ClassesThatOccur(const Tensor& labels, const LabelSpec& spec,
                                                    const WarningHandler& note) {
  std::set<std::string> distinct;
  for (const tstring& text : labels.values<tstring>()) distinct.insert(TrimmedLabel(text));
  std::vector<std::string> names(distinct.begin(), distinct.end());
  if (spec.classes >= 0 && std::ssize(names) != spec.classes) {
    return errors::InvalidArgument("the model has ", spec.classes, " classes, but the labels have ",
                                   names.size(), " names: ", SomeNames(names),
                                   "; list the classes in their order with --labels");
  }
  if (note) {
    note(StrCat("took the classes from 0 on as ", SomeNames(names),
                "; --labels gives another order"));
  }
  return names;
}

StatusOr<Tensor> ClassNumbers(const Tensor& labels, const std::vector<std::string>& classes) {
  absl::flat_hash_map<std::string, int64_t> numbers;
  absl::flat_hash_map<std::string, int64_t> in_lower_case;
  for (int64_t i = 0; i < std::ssize(classes); ++i) {
    numbers.try_emplace(classes[i], i);
    in_lower_case.try_emplace(absl::AsciiStrToLower(classes[i]), i);
  }
  const bool case_counts = in_lower_case.size() < numbers.size();
  const auto& table = case_counts ? numbers : in_lower_case;
  TF_ASSIGN_OR_RETURN(Tensor result, Tensor::Allocate(DT_DOUBLE, labels.shape()));
  for (int64_t i = 0; i < labels.NumElements(); ++i) {
    const std::string name = TrimmedLabel(labels.data<tstring>()[i]);
    const auto found = table.find(case_counts ? name : absl::AsciiStrToLower(name));
    if (found == table.end()) {
      return BadLabel(labels, i, StrCat("which is none of the classes ", SomeNames(classes)));
    }
    result.data<double>()[i] = static_cast<double>(found->second);
  }
  return result;
}

StatusOr<Tensor> WrittenNumbers(const Tensor& labels) {
  TF_ASSIGN_OR_RETURN(Tensor result, Tensor::Allocate(DT_DOUBLE, labels.shape()));
  for (int64_t i = 0; i < labels.NumElements(); ++i) {
    const std::optional<Number> number =
        ParseNumberLiteral(absl::AsciiStrToLower(TrimmedLabel(labels.data<tstring>()[i])));
    if (!number || !SetNumber(result, i, *number)) return BadLabel(labels, i, "which is no number");
  }
  return result;
}

StatusOr<Tensor> OneHotRows(const Tensor& numbers, int64_t classes) {
  TF_ASSIGN_OR_RETURN(Tensor rows, Tensor::Allocate(DT_DOUBLE, {numbers.NumElements(), classes}));
  std::ranges::fill(rows.values<double>(), 0);
  for (int64_t i = 0; i < numbers.NumElements(); ++i) {
    rows.data<double>()[i * classes + static_cast<int64_t>(numbers.data<double>()[i])] = 1;
  }
  return rows.Reshaped({numbers.dim_size(0), rows.NumElements() / numbers.dim_size(0)});
}

StatusOr<Tensor> LabelsFromText(const Tensor& labels, const LabelSpec& spec,
                                std::vector<std::string> classes, const WarningHandler& note) {
  for (int64_t i = 0; i < labels.NumElements(); ++i) {
    if (TrimmedLabel(labels.data<tstring>()[i]).empty())
      return BadLabel(labels, i, "which is empty");
  }
  StatusOr<Tensor> written = WrittenNumbers(labels);
  if (spec.kind == LabelKind::kValue || (classes.empty() && written.ok())) return written;
  if (classes.empty()) {
    // One word among numbers is a mistake, and no reason to take the numbers for names.
    const auto is_number = [](const tstring& text) {
      return ParseNumberLiteral(TrimmedLabel(text)).has_value();
    };
    if (std::ranges::any_of(labels.values<tstring>(), is_number)) return written;
    TF_ASSIGN_OR_RETURN(classes, ClassesThatOccur(labels, spec, note));
  }
  StatusOr<Tensor> numbers = ClassNumbers(labels, classes);
  if (!numbers.ok()) return written.ok() ? written : numbers;
  const int rank = spec.shape.dims();
  const bool has_columns =
      spec.kind == LabelKind::kFraction && rank > 1 && spec.shape.dim_size(rank - 1) > 1;
  return has_columns ? OneHotRows(*numbers, spec.classes) : numbers;
}

// A column of labels may come as [N] or [N,1], and an image of them as a row.
StatusOr<Tensor> InShapeOfLoss(const Tensor& labels, const LabelSpec& spec) {
  if (spec.shape.dims() < 1) return labels;
  Dims sizes(spec.shape.dim_sizes().begin(), spec.shape.dim_sizes().end());
  sizes[0] = 1;
  TensorShape shape;
  if (!PartialTensorShape(sizes).AsTensorShape(&shape)) return labels;
  const int64_t given = labels.NumElements() / labels.dim_size(0);
  if (given != shape.num_elements()) {
    const bool is_one_hot =
        spec.kind == LabelKind::kClass && given == shape.num_elements() * spec.classes;
    return errors::InvalidArgument(
        "the loss takes ", shape.num_elements(), " for each example, but the labels are ",
        labels.shape(), is_one_hot ? "; for a column for each class, give --one-hot" : "");
  }
  shape.set_dim(0, labels.dim_size(0));
  return labels.Reshaped(shape);
}

Status CheckLabelValues(const Tensor& labels, const LabelSpec& spec) {
  for (int64_t i = 0; i < labels.NumElements(); ++i) {
    const long double label = GetNumber(labels, i).real();
    if (!std::isfinite(label)) return BadLabel(labels, i, "which is not finite");
    if (spec.kind == LabelKind::kFraction && (label < 0 || label > 1)) {
      return BadLabel(labels, i, "but this cross-entropy takes labels from 0 to 1");
    }
    const bool is_class =
        label >= 0 && label == std::floor(label) && (spec.classes < 0 || label < spec.classes);
    if (spec.kind != LabelKind::kClass || is_class) continue;
    return BadLabel(labels, i,
                    StrCat("but the classes are whole numbers from 0",
                           spec.classes < 0 ? "" : StrCat(" to ", spec.classes - 1)));
  }
  return OkStatus();
}

}  // namespace

StatusOr<Tensor> FitLabels(Tensor labels, const LabelSpec& spec, DataType dtype,
                           std::vector<std::string> classes, const WarningHandler& note) {
  if (labels.dims() == 0 || labels.NumElements() == 0) {
    return errors::InvalidArgument("the labels are ", labels.shape(),
                                   ", but need a row for each example");
  }
  if (spec.classes >= 0 && std::ssize(classes) > spec.classes) {
    return errors::InvalidArgument("the model has ", spec.classes, " classes, but ", classes.size(),
                                   " are listed");
  }
  if (labels.dtype() == DT_STRING) {
    TF_ASSIGN_OR_RETURN(labels, LabelsFromText(labels, spec, std::move(classes), note));
  }
  TF_ASSIGN_OR_RETURN(labels, InShapeOfLoss(labels, spec));
  TF_RETURN_IF_ERROR(CheckLabelValues(labels, spec));
  return ConvertTensor(labels, dtype);
}

}  // namespace graphrun
