// REGISTER_OP, and the registry that it fills.
//
//   REGISTER_OP("ZeroOut")
//       .Attr("T: {float, int32} = DT_INT32")
//       .Input("to_zero: T")
//       .Output("zeroed: T")
//       .SetShapeFn(shape_inference::UnchangedShape);
#ifndef GRAPHRUN_RUNTIME_REGISTRY_OP_H_
#define GRAPHRUN_RUNTIME_REGISTRY_OP_H_

#include <any>
#include <functional>
#include <string>
#include <string_view>
#include <typeinfo>
#include <vector>

#include "runtime/registry/op_def.h"
#include "runtime/registry/op_traits.h"

namespace graphrun {

namespace shape_inference {
class InferenceContext;
}  // namespace shape_inference

using OpShapeInferenceFn = std::function<Status(shape_inference::InferenceContext*)>;

struct RegisteredOp {
  // Null unless the op declares one of this type.
  template <typename T>
  const T* trait() const {
    static const size_t type_hash = typeid(T).hash_code();
    for (const auto& [hash, declared] : traits) {
      if (hash != type_hash) continue;
      if (const T* found = std::any_cast<T>(&declared)) return found;
    }
    return nullptr;
  }

  OpDef def;
  OpShapeInferenceFn shape_fn;  // Empty where the op has none: its shapes are then unknown.
  bool is_internal = false;     // See OpDefBuilder::SetIsInternal.
  std::string moved_input;      // See OpDefBuilder::MovesElementsOf.

  // Each with the hash of its type, since a cast that fails compares the names of the types.
  std::vector<std::pair<size_t, std::any>> traits;
};

// Collects an op's specs. They are parsed when the op is first looked up, which keeps start-up
// independent of the number of ops.
class OpDefBuilder {
 public:
  // `file` and `line` are quoted in errors.
  explicit OpDefBuilder(std::string_view name, const char* file = nullptr, int line = 0);
  OpDefBuilder(const OpDefBuilder&);
  ~OpDefBuilder();

  OpDefBuilder& Attr(std::string_view spec);
  OpDefBuilder& Input(std::string_view spec);
  OpDefBuilder& Output(std::string_view spec);
  OpDefBuilder& Doc(std::string_view text);
  OpDefBuilder& SetShapeFn(OpShapeInferenceFn shape_fn);
  OpDefBuilder& SetShapeFn(Status (*shape_fn)(shape_inference::InferenceContext*));
  template <typename Fn>
  OpDefBuilder& SetShapeFn(Fn shape_fn) {
    // A lambda without captures becomes a plain pointer, which instantiates nothing.
    using Pointer = Status (*)(shape_inference::InferenceContext*);
    using Target =
        std::conditional_t<std::is_convertible_v<Fn, Pointer>, Pointer, OpShapeInferenceFn>;
    return SetShapeFn(static_cast<Target>(std::move(shape_fn)));
  }

  // The op has effects or gives changing results, so it is never folded, merged or dropped.
  OpDefBuilder& SetIsStateful();
  OpDefBuilder& SetDoNotOptimize() { return SetIsStateful(); }
  OpDefBuilder& SetIsCommutative();
  OpDefBuilder& SetIsAggregate();
  // A ref input may be a variable that has no value yet.
  OpDefBuilder& SetAllowsUninitializedInput();
  // Only rewrites create the op. In a file it counts as unknown.
  OpDefBuilder& SetIsInternal();
  // Graphs of producer `version` and later should no longer use the op.
  OpDefBuilder& Deprecated(int version, std::string_view explanation);

  // Declares that every element of every output is a copy of an element of the input `name`, chosen
  // without looking at its value. Shape inference then carries partly known shape tensors through
  // the op, as in Shape -> StridedSlice -> Pack -> Reshape.
  OpDefBuilder& MovesElementsOf(std::string_view name);

  // Declares something that the planner may rely on: a value of any type, such as those of
  // op_traits.h.
  OpDefBuilder& Trait(std::any trait);

  // Lets `part` add what several ops have in common.
  OpDefBuilder& Apply(void (*part)(OpDefBuilder&)) {
    part(*this);
    return *this;
  }

  const std::string& name() const { return name_; }

  // "op 'ZeroOut' (zero_out.cc:12)"
  std::string DebugString() const;

  // Parses the specs. An error names the op, the spec and the column.
  StatusOr<RegisteredOp> Finalize() const;

 private:
  OpDefBuilder& AddSpec(char kind, std::string_view spec);
  std::vector<std::string> SpecsOf(char kind) const;
  Status ParseSpecs(RegisteredOp* op) const;

  // Every process registers every op, so this is compact. All that is text or a flag is in
  // `specs_`: each follows the letter of its kind, and ends in a zero.
  std::string name_;
  std::string specs_;
  OpShapeInferenceFn shape_fn_;
  std::vector<std::any> traits_;
  const char* file_;
  int line_;
  int deprecation_version_ = 0;
};

// The registry is shared by the whole process, and these functions are thread-safe.

// Returns true, so that it can initialise a static variable.
bool RegisterOp(const OpDefBuilder& builder);

// Null for an op that is not registered; an error for a bad spec or for two ops of one name. The
// result lives as long as the process. An op of a module that comes with graphrun is loaded now.
StatusOr<const RegisteredOp*> FindOp(std::string_view name);

// Sorted, and with those of the modules.
std::vector<std::string> RegisteredOpNames();

namespace register_op {
struct Registration {
  Registration(const OpDefBuilder& builder) { RegisterOp(builder); }
};
}  // namespace register_op

}  // namespace graphrun

#define REGISTER_OP(name)                                                                \
  static const ::graphrun::register_op::Registration GRAPHRUN_UNIQUE_NAME(graphrun_op) = \
      ::graphrun::OpDefBuilder(name, __FILE__, __LINE__)

#endif  // GRAPHRUN_RUNTIME_REGISTRY_OP_H_
