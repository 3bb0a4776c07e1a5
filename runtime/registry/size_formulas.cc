#include "runtime/registry/size_formulas.h"

#include <algorithm>
#include <functional>
#include <map>

namespace graphrun {
namespace {

using SizeKind = SizeAlgebra::Kind;

// The code is a list of instructions of three numbers: one of these or a SizeKind, and two
// operands. Each but kEmit appends a register to the arguments, which are the first.
constexpr int64_t kLoadNumber = -1;  // Its first operand is the number.
constexpr int64_t kEmit = -2;        // The register of its first operand is the next result.
constexpr size_t kInstructionLength = 3;

constexpr size_t kMaxFormulaParts = 256;

class FormulaWriter {
 public:
  explicit FormulaWriter(SizeFormulas* formulas) : code_(formulas->code) {
    for (const SizeExpr symbol : formulas->symbols) registers_[symbol] = count_++;
  }

  // After its operands.
  void Define(SizeExpr x, const SizeAlgebra::Node& node) {
    const bool is_sum = node.kind == SizeKind::kSum;
    int64_t total = is_sum ? Append(kLoadNumber, node.coefficients.back()) : Find(node.operands[0]);
    for (size_t i = is_sum ? 0 : 1; i < node.operands.size(); ++i) {
      int64_t operand = Find(node.operands[i]);
      if (is_sum && node.coefficients[i] != 1) {
        operand = Append(static_cast<int64_t>(SizeKind::kProduct), operand,
                         Append(kLoadNumber, node.coefficients[i]));
      }
      total = Append(static_cast<int64_t>(node.kind), total, operand);
    }
    registers_[x] = total;
  }

  void Emit(SizeExpr x) {
    const int64_t result = Find(x);
    code_.insert(code_.end(), {kEmit, result, 0});
  }

 private:
  int64_t Find(SizeExpr x) { return x >= 0 ? Append(kLoadNumber, x) : registers_.at(x); }

  int64_t Append(int64_t operation, int64_t a, int64_t b = 0) {
    code_.insert(code_.end(), {operation, a, b});
    return count_++;
  }

  std::vector<int64_t>& code_;
  absl::flat_hash_map<SizeExpr, int64_t> registers_;
  int64_t count_ = 0;
};

template <typename Load, typename Combine>
Dims RunFormulas(DimsView code, DimsView arguments, Load load, Combine combine) {
  absl::InlinedVector<int64_t, 32> registers(arguments.begin(), arguments.end());
  Dims results;
  for (; code.size() >= kInstructionLength; code.remove_prefix(kInstructionLength)) {
    if (code[0] == kEmit) {
      results.push_back(registers.at(code[1]));
    } else if (code[0] == kLoadNumber) {
      registers.push_back(load(code[1]));
    } else {
      registers.push_back(
          combine(static_cast<SizeKind>(code[0]), registers.at(code[1]), registers.at(code[2])));
    }
  }
  return results;
}

int64_t CombineNumbers(SizeKind kind, int64_t a, int64_t b) {
  // A divisor is below 1 only after sizes that make some step of the run fail.
  const int64_t divisor = std::max<int64_t>(b, 1);
  switch (kind) {
    case SizeKind::kSum:
      return static_cast<int64_t>(static_cast<uint64_t>(a) + static_cast<uint64_t>(b));
    case SizeKind::kProduct:
      return static_cast<int64_t>(static_cast<uint64_t>(a) * static_cast<uint64_t>(b));
    case SizeKind::kFloorDiv:
      return FloorQuotient(a, divisor);
    case SizeKind::kFloorMod:
      return FloorRemainder(a, divisor);
    case SizeKind::kMin:
      return std::min(a, b);
    case SizeKind::kMax:
      return std::max(a, b);
    default:
      return a == 1 ? b : a;
  }
}

}  // namespace

std::optional<SizeFormulas> SizeFormulas::Of(const SizeAlgebra& algebra, DimsView expressions) {
  std::map<SizeExpr, const SizeAlgebra::Node*, std::greater<>> parts;  // The oldest first.
  SizeFormulas formulas;
  std::vector<SizeExpr> pending(expressions.rbegin(), expressions.rend());
  while (!pending.empty()) {
    const SizeExpr x = pending.back();
    pending.pop_back();
    if (x == kUnknownDim || parts.size() > kMaxFormulaParts) return std::nullopt;
    if (x >= 0 || parts.contains(x)) continue;
    const SizeAlgebra::Node& node = algebra.NodeOf(x);
    parts[x] = &node;
    if (node.kind == SizeKind::kSymbol) formulas.symbols.push_back(x);
    pending.insert(pending.end(), node.operands.begin(), node.operands.end());
  }
  FormulaWriter writer(&formulas);
  for (const auto& [x, node] : parts) {
    if (node->kind != SizeKind::kSymbol) writer.Define(x, *node);
  }
  for (const SizeExpr x : expressions) writer.Emit(x);
  return formulas;
}

Dims EvaluateSizeFormulas(DimsView code, DimsView arguments) {
  return RunFormulas(code, arguments, std::identity(), CombineNumbers);
}

Dims RestoreSizeFormulas(DimsView code, DimsView arguments, SizeAlgebra* algebra) {
  const auto load = [algebra](int64_t number) { return algebra->Number(number); };
  return RunFormulas(code, arguments, load, [algebra](SizeKind kind, SizeExpr a, SizeExpr b) {
    switch (kind) {
      case SizeKind::kSum:
        return algebra->Add(a, b);
      case SizeKind::kProduct:
        return algebra->Multiply(a, b);
      case SizeKind::kFloorDiv:
        return algebra->FloorDiv(a, b);
      case SizeKind::kFloorMod:
        return algebra->FloorMod(a, b);
      case SizeKind::kMin:
        return algebra->Min(a, b);
      case SizeKind::kMax:
        return algebra->Max(a, b);
      default:
        return algebra->Broadcast(a, b);
    }
  });
}

}  // namespace graphrun
