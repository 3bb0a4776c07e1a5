// A StableHLO program, as read from its portable artifact: MLIR bytecode in the VHLO dialect.
// docs/jax.md describes the format.
#ifndef GRAPHRUN_RUNTIME_IO_STABLEHLO_PROGRAM_H_
#define GRAPHRUN_RUNTIME_IO_STABLEHLO_PROGRAM_H_

#include <deque>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/io/stablehlo/element_type.h"

namespace graphrun::stablehlo {

// Each operand and result counts towards the limit on nodes, and so does each part of a tuple.
inline constexpr int64_t kValuesPerNode = 8;

struct Type {
  enum class Kind { kForeign, kElement, kTensor, kTuple, kToken };

  Kind kind = Kind::kForeign;  // Also that of the types that no operation of ours looks at.
  ElementType element;
  PartialTensorShape shape;
  std::vector<const Type*> members;  // Of a tuple.
  int num_tensors = 1;               // That a value holds, with tuples laid flat.
  int num_parts = 1;                 // Itself, and its members at any depth.
  int depth = 0;                     // Of the tuples within it.
};

struct Attribute {
  enum class Kind { kForeign, kInteger, kFloat, kString, kTensor, kList, kDictionary };

  // Null unless it is a dictionary with this key.
  const Attribute* Find(std::string_view key) const;

  Kind kind = Kind::kForeign;
  int64_t integer = 0;  // Booleans and enumerations too.
  double real = 0;
  std::string_view bytes;               // Of a string, or of the elements of a tensor.
  const Type* type = nullptr;           // Of a tensor.
  std::vector<const Attribute*> items;  // A dictionary has each key before its value.
};

// Values are numbered in the order in which the program defines them.
using ValueId = int;

struct Operation;

struct Region {
  ValueId first_argument = 0;
  std::vector<const Type*> argument_types;
  std::vector<Operation> operations;
  std::vector<ValueId> captures;  // The values from outside that it uses, sorted.
};

struct Operation {
  // "gather" for any version of VHLO's. Those of other dialects are like "sdy.mesh".
  std::string_view name;

  std::vector<ValueId> operands;
  std::vector<const Type*> operand_types;
  ValueId first_result = 0;
  std::vector<const Type*> result_types;
  std::map<std::string_view, const Attribute*> attributes;
  std::vector<Region> regions;
};

// It points into its bytes, which it keeps alive. The reader checks the encoding, and that values
// are defined before their use. Whether an operation makes sense is left to whoever translates it.
struct Program {
  std::shared_ptr<const void> owner;
  std::map<std::string_view, const Region*> functions;

  // What the pointers lead to.
  Region top;
  std::deque<Type> types;
  std::deque<Attribute> attributes;
  std::deque<std::string> names;
};

// Reads bytecode of versions 0 to 6. `owner` keeps `bytes` alive.
StatusOr<std::unique_ptr<const Program>> ReadProgram(std::string_view bytes,
                                                     std::shared_ptr<const void> owner);

// The value of a tensor attribute, in the carrier of its elements. If it stores one element for
// all, that is given as a scalar. Quantised elements are given as the integers that are stored.
StatusOr<Tensor> TensorOf(const Attribute& attribute, const Program& program);

}  // namespace graphrun::stablehlo

#endif  // GRAPHRUN_RUNTIME_IO_STABLEHLO_PROGRAM_H_
