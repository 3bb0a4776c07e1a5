// Tables of cases that hold gradients against finite differences, at first and second order, with
// static shapes, unknown sizes, unknown ranks, and no constants either. Each case is a test.
//
//   const GradientCases kCases("Reductions", kRealAndComplex, {
//       {"Sum", {X({2, 3}), 1}, {{"keep_dims", true}}},
//       {"Log", {X({4}, 0.5, 2)}},
//       {"TwoReads", {X({3}).InVariable()}, [](TestGraph& graph, const Names& in) -> Names {...}},
//   });
#ifndef GRAPHRUN_TESTS_SUPPORT_GRADIENT_CASES_H_
#define GRAPHRUN_TESTS_SUPPORT_GRADIENT_CASES_H_

#include <concepts>
#include <functional>
#include <set>
#include <string>
#include <vector>

#include "tests/support/test_graph.h"

namespace graphrun::test {

using Names = std::vector<std::string>;

// An input that is differentiated for. It has the dtype of its table.
struct X {
  // In random order, and spread evenly over (low, high) so that no two are close.
  explicit X(std::initializer_list<int64_t> sizes, double low = -1, double high = 1)
      : shape(sizes), low(low), high(high) {}

  X Holding(std::vector<double> elements) const;
  X As(DataType other_dtype) const;
  X Fixed() const;       // Not differentiated for.
  X InVariable() const;  // The input is the handle of a resource variable.

  TensorShape shape;
  double low;
  double high;
  std::vector<double> values;
  DataType dtype = DT_INVALID;
  bool is_fixed = false;
  bool is_variable = false;
};

// An X, or a constant. An int and Ints are int32.
struct CaseInput {
  CaseInput(X x) : x(std::move(x)) {}
  CaseInput(Tensor constant) : constant(std::move(constant)) {}
  CaseInput(int number) : constant(Scalar<int32>(number)) {}
  CaseInput(const Ints& numbers);

  std::optional<X> x;
  Tensor constant;
};

struct CaseOptions {
  std::vector<int> outputs;  // Of the op. Empty for all that are floating or complex.
  int order = 2;

  // Where ranks, or the values of the constants, are unknown, an error with these words is right.
  std::string error_without_ranks;
  std::string error_without_constants;
};

struct GradientCase {
  // Adds nodes, given the names of the inputs, and returns those of the ys.
  using Build = std::function<Names(TestGraph&, const Names&)>;

  GradientCase(std::string op, std::vector<CaseInput> inputs, AttrMap attrs = {},
               CaseOptions options = {})
      : name(std::move(op)),
        inputs(std::move(inputs)),
        attrs(std::move(attrs)),
        options(std::move(options)) {}

  template <std::invocable<TestGraph&, const Names&> Function>
  GradientCase(std::string name, std::vector<CaseInput> inputs, Function build,
               CaseOptions options = {})
      : name(std::move(name)),
        inputs(std::move(inputs)),
        build(std::move(build)),
        options(std::move(options)) {}

  std::string name;  // The op, unless there is a `build`.
  std::vector<CaseInput> inputs;
  AttrMap attrs;
  Build build;
  CaseOptions options;
};

inline const std::vector<DataType> kReal = {DT_DOUBLE};
inline const std::vector<DataType> kComplex = {DT_COMPLEX128};
inline const std::vector<DataType> kRealAndComplex = {DT_DOUBLE, DT_COMPLEX128};
inline const std::vector<DataType> kFloat = {DT_FLOAT};  // For ops that have no double.

// Registers the tests `<suite>Gradients.<name>`. Each runs its case in each of the dtypes.
class GradientCases {
 public:
  GradientCases(const char* suite, const std::vector<DataType>& dtypes,
                std::initializer_list<GradientCase> cases);
};

// The ops that some case differentiates, at either order, outside function bodies.
std::set<std::string> OpsThatCasesDifferentiate();

}  // namespace graphrun::test

#endif  // GRAPHRUN_TESTS_SUPPORT_GRADIENT_CASES_H_
