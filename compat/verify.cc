#include "compat/verify.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <map>

#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "compat/case_runner.h"
#include "runtime/core/exceptions.h"
#include "runtime/inspect/distance.h"
#include "runtime/io/escape.h"
#include "runtime/io/file_system.h"
#include "runtime/io/npy.h"
#include "runtime/io/number.h"

namespace graphrun::compat {
namespace {

bool IsFiniteNumber(Number x) { return std::isfinite(x.real()) && std::isfinite(x.imag()); }
bool IsNanNumber(Number x) { return std::isnan(x.real()) || std::isnan(x.imag()); }

// At least 1.
double LargestMagnitude(const Tensor& tensor) {
  long double largest = 1;
  for (int64_t i = 0; i < tensor.NumElements(); ++i) {
    const Number x = GetNumber(tensor, i);
    if (IsFiniteNumber(x)) largest = std::max(largest, std::abs(x));
  }
  return static_cast<double>(largest);
}

bool IsClose(Number got, Number want, double relative, double absolute) {
  if (got == want || (IsNanNumber(got) && IsNanNumber(want))) return true;
  return IsFiniteNumber(want) && std::abs(got - want) <= absolute + relative * std::abs(want);
}

// A file cannot hold the zero bytes at the end of a string.
std::string_view StoredText(const Tensor& strings, int64_t index) {
  const std::string_view text = strings.values<tstring>()[index];
  return text.substr(0, text.find_last_not_of('\0') + 1);
}

std::string ElementText(const Tensor& tensor, int64_t index) {
  constexpr size_t kMostBytes = 60;
  return tensor.dtype() == DT_STRING ? Quoted(StoredText(tensor, index).substr(0, kMostBytes))
                                     : NumberText(tensor, index);
}

// These give the reason for a failure, or nothing.

StatusOr<std::string> CompareAll(const std::vector<Tensor>& results, const Case::Files& files,
                                 const Case& spec, const std::string& folder) {
  for (size_t i = 0; i < files.size(); ++i) {
    TF_ASSIGN_OR_RETURN(const Tensor stored, ReadCaseArray(folder, files[i].second));
    const std::string difference = CompareWithStored(results[i], stored, spec.rtol, spec.atol);
    if (!difference.empty()) return StrCat(files[i].first, ": ", difference);
  }
  return "";
}

StatusOr<std::string> VerifyRun(const StatusOr<CaseRunner>& runner, const Case& spec,
                                const std::string& folder) {
  const StatusOr<std::vector<Tensor>> results = runner.ok() ? runner->Fetches() : runner.status();
  if (!spec.error)
    return results.ok() ? CompareAll(*results, spec.fetches, spec, folder) : results.status();
  if (results.ok()) return StrCat("it succeeds, but must fail with ", *spec.error);
  const std::string error = results.status().ToString();
  if (error.find(*spec.error) != std::string::npos) return "";
  return StrCat("it must fail with ", *spec.error, ", but fails with ", error);
}

// Inference must know at least what the case does, and be true of the stored result.
std::string CompareShape(const PartialTensorShape& got, const PartialTensorShape& want,
                         const Tensor* result) {
  bool is_vague = !want.unknown_rank() && got.dims() != want.dims();
  bool is_wrong =
      result != nullptr && want.unknown_rank() && !got.IsCompatibleWith(result->shape());
  for (int i = 0; i < want.dims() && !is_vague; ++i) {
    const int64_t size = got.dim_size(i);
    is_vague = size == kUnknownDim && want.dim_size(i) != kUnknownDim;
    if (size == kUnknownDim || size == want.dim_size(i)) continue;
    is_wrong |= result == nullptr ? want.dim_size(i) != kUnknownDim
                                  : i >= result->dims() || size != result->dim_size(i);
  }
  if (!is_vague && !is_wrong) return "";
  if (is_vague || result == nullptr) return StrCat("inferred ", got, ", expected ", want);
  return StrCat("inferred ", got, ", but the result has ", result->shape());
}

StatusOr<std::string> VerifyShapes(const CaseRunner& runner, const Case& spec,
                                   const std::string& folder) {
  TF_ASSIGN_OR_RETURN(const GraphShapes shapes, InferShapes(runner.graph()));
  if (!shapes.conflicts.empty()) return shapes.conflicts.front();
  for (const auto& [name, want] : spec.shapes) {
    TF_ASSIGN_OR_RETURN(const Output tensor, runner.FindOutput(name));
    std::optional<Tensor> result;
    const auto fetch = std::ranges::find(spec.fetches, name, &Case::Files::value_type::first);
    if (fetch != spec.fetches.end() && !fetch->second.empty()) {
      TF_ASSIGN_OR_RETURN(result, ReadCaseArray(folder, fetch->second));
    }
    if (result && NpyStorageType(BaseType(tensor.dtype())) != result->dtype()) {
      return StrCat(name, ": inferred ", tensor.dtype(), ", but the result is ", result->dtype());
    }
    const std::string difference =
        CompareShape(shapes.Of(tensor), want, result ? &*result : nullptr);
    if (!difference.empty()) return StrCat(name, ": ", difference);
  }
  return "";
}

std::optional<Cancellation> DeadlineOf(const VerifyOptions& options) {
  if (!options.timeout) return std::nullopt;
  return std::optional<Cancellation>(std::in_place,
                                     std::chrono::duration<double>(*options.timeout));
}

// Empty if the comparison cannot be made. The failure then says why.
std::string DescribeParting(const Case& spec, const std::string& folder,
                            const VerifyOptions& options) {
  const std::optional<Cancellation> deadline = DeadlineOf(options);
  const StatusOr<CaseRunner> runner =
      CaseRunner::Load(spec, folder, options.session, {deadline ? &*deadline : nullptr});
  const StatusOr<DiffReport> report =
      runner.ok() ? runner->DiffWith(*options.model) : runner.status();
  if (!report.ok()) return "";
  return report->first
             ? PartingText(*report->first)
             : "The case's own model gives the same, so it is not the model that has changed";
}

StatusOr<std::string> RunCheck(std::string_view check, const Case& spec, const std::string& folder,
                               const VerifyOptions& options) try {
  const std::optional<Cancellation> deadline = DeadlineOf(options);
  const StatusOr<CaseRunner> own =
      CaseRunner::Load(spec, folder, options.session, {deadline ? &*deadline : nullptr});
  const StatusOr<CaseRunner> runner =
      own.ok() && options.model ? own->WithModel(*options.model) : own;
  if (check == "run") {
    // A feed that cannot be read is not the error that a case expects.
    for (const auto& [name, file] : spec.feeds) {
      if (spec.error) TF_RETURN_IF_ERROR(ReadCaseArray(folder, file).status());
    }
    return VerifyRun(runner, spec, folder);
  }
  TF_RETURN_IF_ERROR(runner.status());
  if (check == "shapes") return VerifyShapes(*runner, spec, folder);
  TF_ASSIGN_OR_RETURN(const std::vector<Tensor> gradients, runner->Gradients());
  return CompareAll(gradients, spec.gradients, spec, folder);
} catch (...) {
  return errors::FromCurrentException();
}

std::string XmlText(std::string_view text) {
  // XML has no way to spell U+FFFE and U+FFFF.
  return absl::StrReplaceAll(Printable(text), {{"&", "&amp;"},
                                               {"<", "&lt;"},
                                               {">", "&gt;"},
                                               {"\"", "&quot;"},
                                               {"\xef\xbf\xbe", R"(\xef\xbf\xbe)"},
                                               {"\xef\xbf\xbf", R"(\xef\xbf\xbf)"}});
}

std::string XmlLines(const std::string& text) {
  std::vector<std::string> lines = absl::StrSplit(text, '\n');
  std::ranges::transform(lines, lines.begin(), XmlText);
  return StrJoin(lines, "\n");
}

std::string XmlTotals(const std::vector<Verdict>& verdicts) {
  double seconds = 0;
  for (const Verdict& verdict : verdicts) seconds += verdict.seconds;
  const auto failures = std::ssize(verdicts) - std::ranges::count_if(verdicts, &Verdict::passed);
  return absl::StrFormat(R"(tests="%d" failures="%d" time="%.3f")", verdicts.size(), failures,
                         seconds);
}

}  // namespace

std::string CompareWithStored(const Tensor& result, const Tensor& stored,
                              std::optional<double> rtol, std::optional<double> atol) {
  if (NpyStorageType(result.dtype()) != stored.dtype()) {
    return StrCat("the dtype is ", result.dtype(), ", expected ", stored.dtype());
  }
  if (result.shape() != stored.shape()) {
    return StrCat("the shape is ", result.shape(), ", expected ", stored.shape());
  }
  const Tolerance tolerance = Tolerance{rtol, atol}.For(stored.dtype());
  const double absolute =
      *tolerance.absolute == 0 ? 0 : *tolerance.absolute * LargestMagnitude(stored);
  int64_t wrong = 0;
  int64_t first = 0;
  for (int64_t i = 0; i < stored.NumElements(); ++i) {
    const bool agrees =
        stored.dtype() == DT_STRING
            ? StoredText(result, i) == StoredText(stored, i)
            : IsClose(GetNumber(result, i), GetNumber(stored, i), *tolerance.relative, absolute);
    if (!agrees && wrong++ == 0) first = i;
  }
  if (wrong == 0) return "";
  return StrCat(wrong, " of ", stored.NumElements(), " values differ; number ", first, " is ",
                ElementText(result, first), ", expected ", ElementText(stored, first));
}

std::vector<Verdict> VerifyCase(const std::string& folder, const VerifyOptions& options) {
  const StatusOr<Case> spec = ReadCase(folder);
  if (!spec.ok()) return {{folder, "run", spec.status().ToString()}};
  std::vector<Verdict> verdicts;
  for (const std::string_view check : kCaseChecks) {
    if (!options.checks.empty() && std::ranges::count(options.checks, check) == 0) continue;
    if ((check == "shapes" && spec->shapes.empty()) ||
        (check == "gradient" && spec->gradients.empty()))
      continue;
    const auto start = std::chrono::steady_clock::now();
    const StatusOr<std::string> failure = RunCheck(check, *spec, folder, options);
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
    verdicts.push_back({folder, std::string(check),
                        failure.ok() ? *failure : failure.status().ToString(), time.count()});
    if (options.model && check == "run" && !verdicts.back().passed()) {
      verdicts.back().parting = DescribeParting(*spec, folder, options);
    }
  }
  return verdicts;
}

std::string JUnitReport(const std::vector<Verdict>& verdicts) {
  std::map<std::string, std::vector<Verdict>> suites;
  for (const Verdict& verdict : verdicts) suites[FolderOf(verdict.folder)].push_back(verdict);
  std::string xml = StrCat(R"(<?xml version="1.0" encoding="UTF-8"?>)", "\n<testsuites ",
                           XmlTotals(verdicts), ">\n");
  for (const auto& [suite, members] : suites) {
    StrAppend(&xml, "  <testsuite name=\"", XmlText(suite), "\" ", XmlTotals(members), ">\n");
    for (const Verdict& verdict : members) {
      xml += absl::StrFormat(R"(    <testcase classname="%s" name="%s" time="%.3f")",
                             XmlText(NameOf(verdict.folder)), verdict.check, verdict.seconds);
      xml += verdict.passed() ? "/>\n"
                              : StrCat("><failure message=\"", XmlText(verdict.failure), "\"",
                                       verdict.parting.empty()
                                           ? "/>"
                                           : StrCat(">", XmlLines(verdict.parting), "</failure>"),
                                       "</testcase>\n");
    }
    xml += "  </testsuite>\n";
  }
  return xml + "</testsuites>\n";
}

}  // namespace graphrun::compat
