#include "runtime/core/limits.h"

#include <array>
#include <atomic>
#include <charconv>
#include <cstdlib>

#include "absl/strings/ascii.h"
#include "runtime/core/machine.h"

namespace graphrun {
namespace {

struct LimitRule {
  const char* subject;
  const char* flag;
  const char* variable;
  int64_t least;
  int64_t most;
  int64_t initial;  // 0 where it depends on the machine.
};

constexpr std::array<LimitRule, 5> kLimitRules = {{
    {"memory", "--max-memory", "GRAPHRUN_MAX_MEMORY", 1 << 20, int64_t{1} << 60, 0},
    {"rank", "--max-rank", "GRAPHRUN_MAX_RANK", 8, kMaxRank, kMaxRank},
    {"nodes", "--max-nodes", "GRAPHRUN_MAX_NODES", 1, 1'000'000'000, 2'000'000},
    {"nesting", "--max-nesting", "GRAPHRUN_MAX_NESTING", 16, 1000, 100},
    {"call depth", "--max-call-depth", "GRAPHRUN_MAX_CALL_DEPTH", 1, 1'000'000, 1000},
}};

constexpr std::string_view kByteUnits = "KMGT";

const LimitRule& RuleOf(Limit limit) { return kLimitRules.at(static_cast<size_t>(limit)); }

std::string Spelled(Limit limit, int64_t value) {
  if (limit != Limit::kMemory) return StrCat(value);
  size_t unit = 0;
  for (value /= 1024; unit + 1 < kByteUnits.size() && value % 1024 == 0; ++unit) value /= 1024;
  return StrCat(value, kByteUnits.substr(unit, 1));
}

Status NotInRange(Limit limit, std::string_view found) {
  const LimitRule& rule = RuleOf(limit);
  return errors::InvalidArgument("the limit on ", rule.subject, " must be a whole number from ",
                                 Spelled(limit, rule.least), " to ", Spelled(limit, rule.most),
                                 ", found '", found, "'");
}

StatusOr<int64_t> ParseLimit(Limit limit, std::string_view text) {
  int64_t value = 0;
  const char* const end = std::from_chars(text.begin(), text.end(), value).ptr;
  const std::string suffix = absl::AsciiStrToUpper(std::string(end, text.end()));
  int shift = 0;
  if (!suffix.empty()) {
    const size_t unit = limit == Limit::kMemory ? kByteUnits.find(suffix[0]) : std::string::npos;
    const std::string rest = suffix.substr(1);
    if (unit == std::string::npos || !(rest.empty() || rest == "B" || rest == "IB")) {
      return NotInRange(limit, text);
    }
    shift = 10 * static_cast<int>(unit + 1);
  }
  const LimitRule& rule = RuleOf(limit);
  if (value <= 0 || value > rule.most >> shift || value << shift < rule.least) {
    return NotInRange(limit, text);
  }
  return value << shift;
}

// The rest is left to the system, and to what is not tensors.
int64_t InitialMemoryLimit() {
  constexpr int64_t kMegabyte = 1 << 20;
  return std::max<int64_t>(MachineMemory() / kMegabyte * 4 / 5, 1) * kMegabyte;
}

class LimitValues {
 public:
  // Never destroyed, since other static objects may allocate tensors.
  static LimitValues& Get() {
    static auto* const values = new LimitValues;
    return *values;
  }

  std::atomic<int64_t>& operator[](Limit limit) { return values_.at(static_cast<size_t>(limit)); }
  const Status& environment_status() const { return environment_status_; }

 private:
  LimitValues() {
    for (size_t i = 0; i < values_.size(); ++i) {
      const LimitRule& rule = kLimitRules[i];
      values_[i] = rule.initial > 0 ? rule.initial : InitialMemoryLimit();
      const char* const text = std::getenv(rule.variable);
      if (text == nullptr || *text == '\0') continue;
      const StatusOr<int64_t> value = ParseLimit(static_cast<Limit>(i), text);
      if (value.ok()) values_[i] = *value;
      environment_status_.Update(errors::WithContext(value.status(), rule.variable));
    }
  }

  std::array<std::atomic<int64_t>, kLimitRules.size()> values_;
  Status environment_status_;
};

}  // namespace

int64_t GetLimit(Limit limit) { return LimitValues::Get()[limit].load(std::memory_order_relaxed); }

Status SetLimit(Limit limit, int64_t value) { return SetLimit(limit, StrCat(value)); }

Status SetLimit(Limit limit, std::string_view text) {
  TF_ASSIGN_OR_RETURN(LimitValues::Get()[limit], ParseLimit(limit, text));
  return OkStatus();
}

std::string DescribeLimit(Limit limit) {
  const LimitRule& rule = RuleOf(limit);
  return StrCat("the limit on ", rule.subject, " is ", Spelled(limit, GetLimit(limit)), " (",
                rule.flag, " or ", rule.variable, ")");
}

Status CheckLimitVariables() { return LimitValues::Get().environment_status(); }

}  // namespace graphrun
