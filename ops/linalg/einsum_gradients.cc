// The gradient for one operand of an Einsum is an Einsum of the output's gradient and the other.
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "ops/gradient_terms.h"

namespace graphrun::build {
namespace {

constexpr char kEllipsis[] = "...";

Value Einsum(const std::vector<Operand>& operands, const std::string& inputs,
             const std::string& output) {
  return Op("Einsum", operands, {{"equation", StrCat(inputs, "->", output)}});
}

// The letters of `term` that `others` have too, each once.
std::string SharedLetters(const std::string& term, const std::string& others) {
  std::string letters;
  for (const char c : term) {
    if (c != '.' && absl::StrContains(others, c) && !absl::StrContains(letters, c)) letters += c;
  }
  return letters;
}

// `operands` are the output's gradient and any other input, and `terms` are theirs.
Value OperandGradient(Value x, const std::string& term, const std::vector<Operand>& operands,
                      const std::string& terms) {
  const std::string shared = SharedLetters(term, terms);
  const std::string batch =
      absl::StrContains(terms.substr(0, terms.find(',')), kEllipsis) ? kEllipsis : "";
  Value gradient = Einsum(operands, terms, batch + shared);
  if (batch.empty() && shared == term) return gradient;

  // The operand with its diagonals taken, and its ellipsis in front.
  const std::string letters = SharedLetters(term, term);
  const std::string plain = (absl::StrContains(term, kEllipsis) ? batch : "") + letters;
  const Value like = plain == term ? x : Einsum({x}, term, plain);
  // It is the same along the axes that are summed within the operand alone.
  if (shared != letters) {
    gradient = Einsum({gradient, Op("OnesLike", {like})}, StrCat(batch, shared, ",", plain),
                      batch + letters);
  }
  gradient = SumLike(gradient, like);
  if (plain == term) return gradient;
  if (plain.size() == term.size()) return Einsum({gradient}, plain, term);
  return SumOverCopies(gradient, x, [&](Value numbers) { return Einsum({numbers}, term, plain); });
}

REGISTER_GRADIENT("Einsum", [](const ForwardOp& op) -> Gradients {
  const std::string equation = absl::StrReplaceAll(op.attr("equation").s(), {{"->", ","}});
  const std::vector<std::string> terms = absl::StrSplit(equation, ',');
  if (std::ssize(terms) != op.num_inputs() + 1 || op.num_inputs() > 2) {
    throw BuildError(errors::InvalidArgument("its equation does not fit its inputs"));
  }
  if (op.num_inputs() == 1) return {OperandGradient(op.input(), terms[0], {op.grad()}, terms[1])};
  Gradients gradients;
  for (const int i : {0, 1}) {
    gradients.emplace_back(OperandGradient(op.input(i), terms[i],
                                           {op.grad(), Conj(op.input(1 - i))},
                                           StrCat(terms[2], ",", terms[1 - i])));
  }
  return gradients;
});

}  // namespace
}  // namespace graphrun::build
