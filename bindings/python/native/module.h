// What the parts of graphrun._native share. graphrun/_native.pyi declares the module.
#ifndef GRAPHRUN_BINDINGS_PYTHON_NATIVE_MODULE_H_
#define GRAPHRUN_BINDINGS_PYTHON_NATIVE_MODULE_H_

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "runtime/graph/builder.h"
#include "runtime/interactive/op_call.h"
#include "runtime/model/model.h"
#include "runtime/registry/saved_state.h"

namespace graphrun::python {

namespace nb = nanobind;

using Names = std::vector<std::string>;

// Names from a file need not be UTF-8.
nb::str Text(std::string_view bytes);
nb::list Texts(const Names& names);

DataType ParseDtype(const std::string& name);

// None, or a tuple with None for each unknown size.
nb::object ToPython(const PartialTensorShape& shape);
nb::object ToPython(const AttrValue& value, const AttrDef& def);

// The key, the tensor, the dtype and the shape.
nb::tuple Describe(const Signature::Argument& argument);
nb::list DescribeAll(const std::vector<Signature::Argument>& arguments);

OpCall MakeCall(const std::string& op, const std::vector<int>& lengths, const nb::dict& attrs);

nb::dict EncodeState(SavedState state);
SavedState DecodeState(const nb::dict& encoded);

// A graph that can grow: its own, or for the time of one call that of a gradient function.
class GraphHandle {
 public:
  explicit GraphHandle(const Graph& original);
  explicit GraphHandle(build::Builder* borrowed) : builder_(borrowed) {}

  build::Builder& builder() const;
  std::shared_ptr<const Graph> Snapshot() const;
  void Expire() { builder_ = nullptr; }

 private:
  std::shared_ptr<Graph> graph_;
  std::shared_ptr<build::Builder> owned_;
  build::Builder* builder_;
};

// What a model's signatures, functions and variables are made from.
struct Contents {
  Model model;
  Session session;
};

void DefineContents(nb::module_& module);
void DefineDiff(nb::module_& module);
void DefineGraphs(nb::module_& module);
void DefineModels(nb::module_& module);
void DefineOps(nb::module_& module);

}  // namespace graphrun::python

#endif  // GRAPHRUN_BINDINGS_PYTHON_NATIVE_MODULE_H_
