// Each of these activations is a(x) + b(x) * f(q(x)), with polynomials a, b and q. So instructions
// are multiplied out into that form, and the coefficients compared.
#include "runtime/passes/find_activations.h"

#include <array>
#include <cmath>

#include "absl/algorithm/container.h"

namespace graphrun {
namespace {

using Cubic = std::array<double, 4>;  // By power.
constexpr Cubic kZeroCubic = {};

struct KnownActivation {
  Opcode opcode;
  Opcode f;
  Cubic a;
  Cubic b;
  Cubic q;
};

constexpr std::array<KnownActivation, 5> kKnownActivations = {{
    {Opcode::kGelu, Opcode::kErf, {0, 0.5}, {0, 0.5}, {0, kSqrtOfHalf}},
    {Opcode::kGelu, Opcode::kErfc, {}, {0, 0.5}, {0, -kSqrtOfHalf}},
    {Opcode::kTanhGelu, Opcode::kTanh, {0, 0.5}, {0, 0.5}, {0, kTanhGeluLinear, 0, kTanhGeluCubic}},
    {Opcode::kSwish, Opcode::kSigmoid, {}, {0, 1}, {0, 1}},
    {Opcode::kHardSwish, Opcode::kRelu6, {}, {0, 1.0 / 6}, {3, 1}},
}};

bool AreAlike(const Cubic& p, const Cubic& q) {
  constexpr double kRounding = 1e-6;  // Libraries give their constants six digits or more.
  return absl::c_equal(
      p, q, [](double u, double v) { return std::abs(u - v) <= kRounding * std::abs(v); });
}

// Floats obey algebra only while nothing cancels, overflows or vanishes. These return false where
// something might.
bool AddTerm(double term, double* sum) {
  constexpr double kLargestCoefficient = 1e3;
  if (term == 0) return true;
  if (term * *sum < 0) return false;
  *sum += term;
  return std::abs(*sum) < kLargestCoefficient && std::abs(*sum) > 1 / kLargestCoefficient;
}

bool AddProduct(const Cubic& p, const Cubic& q, Cubic* sum) {
  for (size_t i = 0; i < p.size(); ++i) {
    for (size_t j = 0; j < q.size(); ++j) {
      const double term = p[i] * q[j];
      if (term != 0 && (i + j >= sum->size() || !AddTerm(term, &(*sum)[i + j]))) return false;
    }
  }
  return true;
}

// a(x) + b(x) * f(q(x))
struct Expansion {
  Cubic a{};
  Cubic b{};
};
using MaybeExpansion = std::optional<Expansion>;

// start + x * y
MaybeExpansion MultiplyAndAdd(const MaybeExpansion& x, const MaybeExpansion& y,
                              MaybeExpansion start = Expansion()) {
  if (!x || !y || !start || (x->b != kZeroCubic && y->b != kZeroCubic)) return std::nullopt;
  if (!AddProduct(x->a, y->a, &start->a) || !AddProduct(x->a, y->b, &start->b)) return std::nullopt;
  return AddProduct(x->b, y->a, &start->b) ? start : std::nullopt;
}

MaybeExpansion ExpansionOfNumber(double value) {
  Expansion number;
  return value != 0 && AddTerm(value, number.a.data()) ? MaybeExpansion(number) : std::nullopt;
}

MaybeExpansion Expand(const ElementwiseProgram& program, size_t position,
                      absl::Span<const MaybeExpansion> earlier) {
  const ElementwiseProgram::Instruction& instruction = program.instructions[position];
  if (instruction.opcode == Opcode::kLiteral) return ExpansionOfNumber(instruction.literal);
  if (instruction.opcode == Opcode::kInput) return std::nullopt;
  const MaybeExpansion& x = earlier[instruction.x];
  const auto literal = [&] {
    const ElementwiseProgram::Instruction& y = program.instructions[instruction.y];
    return y.opcode == Opcode::kLiteral ? double{y.literal} : 0;
  };
  switch (instruction.opcode) {
    case Opcode::kAdd:
      return MultiplyAndAdd(earlier[instruction.y], ExpansionOfNumber(1), x);
    case Opcode::kSub:
      return MultiplyAndAdd(earlier[instruction.y], ExpansionOfNumber(-1), x);
    case Opcode::kNeg:
      return MultiplyAndAdd(x, ExpansionOfNumber(-1));
    case Opcode::kMul:
      return MultiplyAndAdd(x, earlier[instruction.y]);
    case Opcode::kSquare:
      return MultiplyAndAdd(x, x);
    case Opcode::kDiv:
      return literal() == 0 ? std::nullopt : MultiplyAndAdd(x, ExpansionOfNumber(1 / literal()));
    case Opcode::kPow:
      if (literal() != 2 && literal() != 3) return std::nullopt;
      return MultiplyAndAdd(literal() == 2 ? x : MultiplyAndAdd(x, x), x);
    default:
      return std::nullopt;
  }
}

// `x` and `f` are positions.
void ReplaceActivation(const KnownActivation& known, size_t x, size_t f,
                       ElementwiseProgram* program) {
  std::vector<MaybeExpansion> expansions;
  for (size_t i = 0; i < program->instructions.size(); ++i) {
    MaybeExpansion expansion = Expand(*program, i, expansions);
    if (i == x) expansion = Expansion{.a = {0, 1}};
    if (i == f) {
      const MaybeExpansion& argument = expansions[program->instructions[f].x];
      if (!argument || !AreAlike(argument->a, known.q)) return;
      expansion = Expansion{.b = {1}};
    }
    if (expansion && AreAlike(expansion->a, known.a) && AreAlike(expansion->b, known.b)) {
      program->instructions[i] = {known.opcode, static_cast<int>(x)};
    }
    expansions.push_back(expansion);
  }
}

}  // namespace

void FindActivations(ElementwiseProgram* program) {
  for (size_t f = 0; f < program->instructions.size(); ++f) {
    for (const KnownActivation& known : kKnownActivations) {
      if (program->instructions[f].opcode != known.f) continue;
      for (size_t x = 0; x < f; ++x) {
        if (program->instructions[x].opcode == Opcode::kLiteral) continue;
        ReplaceActivation(known, x, f, program);
      }
    }
  }
}

}  // namespace graphrun
