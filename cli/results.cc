#include "cli/results.h"

#include <algorithm>

#include "cli/console.h"
#include "runtime/io/atomic_write.h"
#include "runtime/io/escape.h"
#include "runtime/io/format_tensor.h"
#include "runtime/io/tensor_file.h"
#include "runtime/io/top_classes.h"

namespace graphrun::cli {

Status CheckDestinations(const std::vector<Fetch>& fetches, CommandFiles& files) {
  for (const Fetch& fetch : fetches) {
    if (!fetch.path) continue;
    TF_RETURN_IF_ERROR(files.AddOutput(*fetch.path, StrCat("'", fetch.tensor.name(), "'")));
    const StatusOr<TensorFileFormat> format = FormatToWrite(*fetch.path);
    if (!format.ok()) return UsageError(StrCat("'", *fetch.path, "': ", format.status().message()));
    TF_RETURN_IF_ERROR(
        errors::WithContext(CheckFormatHolds(*format, BaseType(fetch.tensor.dtype())),
                            "cannot write '", *fetch.path, "'"));
    TF_RETURN_IF_ERROR(CheckWritable(*fetch.path));
  }
  return OkStatus();
}

StatusOr<Results> Results::For(std::vector<Fetch> fetches, const RunFlags& flags) {
  constexpr int64_t kDefaultTop = 5;
  Results results;
  results.fetches_ = std::move(fetches);
  results.top_ = flags.top == 0 && flags.labels ? kDefaultTop : flags.top;
  if (flags.labels) {
    TF_ASSIGN_OR_RETURN(results.labels_, ReadLabels(*flags.labels));
  }
  return results;
}

Status Results::Deliver(const std::vector<Tensor>& values) const {
  if (top_ > 0 && std::ranges::none_of(values, HoldsScores)) {
    ReportWarning("no result holds scores for several classes, so there is nothing to rank");
  }
  Status status;
  for (size_t i = 0; i < fetches_.size(); ++i) {
    const Tensor& value = values[i];
    const bool is_ranked = top_ > 0 && HoldsScores(value);
    if (fetches_[i].path) {
      status.Update(WriteTensorFile(*fetches_[i].path, value, ReportNote));
      if (!is_ranked) continue;
    }
    TF_RETURN_IF_ERROR(
        Print(StrCat(Escaped(fetches_[i].name), "  ", FormatType(value.dtype(), value.shape()),
                     "\n", is_ranked ? TopText(value) : FormatValues(value) + "\n")));
  }
  return status;
}

Status Results::PrintStep(int64_t step, const std::vector<Tensor>& values) const {
  std::string line = StrCat("step ", step);
  std::string below;
  for (size_t i = 0; i < fetches_.size(); ++i) {
    if (fetches_[i].path) continue;
    const std::string name = Escaped(fetches_[i].name);
    const std::string text = FormatValues(values[i]);
    if (text.find('\n') == std::string::npos) {
      StrAppend(&line, "  ", name, " ", text);
    } else {
      StrAppend(&below, name, "\n", text, "\n");
    }
  }
  return Print(StrCat(line, "\n", below));
}

std::string Results::TopText(const Tensor& scores) const {
  const auto examples = TopClasses(scores, top_, labels_, ReportWarning);
  std::string text;
  for (size_t i = 0; i < examples.size(); ++i) {
    if (examples.size() > 1) StrAppend(&text, "example ", i, "\n");
    text += FormatTable(examples[i], "  ");
  }
  return text;
}

}  // namespace graphrun::cli
