// The signatures, objects, functions and variables of a model, and saving it.
#include <nanobind/stl/unique_ptr.h>

#include <mutex>

#include "bindings/python/native/interruption.h"
#include "runtime/core/memory_space.h"
#include "runtime/model/save_model.h"
#include "runtime/model/saved_functions.h"
#include "runtime/model/saved_objects.h"
#include "runtime/model/savers.h"
#include "runtime/training/serving_signature.h"
#include "runtime/training/weights.h"

namespace graphrun::python {
namespace {

// One signature, which takes and gives its tensors by position. It is planned when it first runs.
class Call {
 public:
  Call(const Graph& graph, Session session, Signature signature)
      : session_(std::move(session)), signature_(std::move(signature)) {
    for (Signature::Argument& input : signature_.inputs) {
      const Output tensor = OrThrow(graph.FindTensor(input.tensor));
      if (input.dtype == DT_INVALID) input.dtype = BaseType(tensor.dtype());
      call_.feeds.push_back(input.tensor);
    }
    // A training signature has nodes among its outputs.
    std::erase_if(signature_.outputs, [&](const Signature::Argument& output) {
      const Node* node = graph.NodeNamed(output.tensor);
      const bool is_target = node != nullptr && node->is_known() && node->num_outputs() == 0;
      (is_target ? call_.targets : call_.fetches).push_back(output.tensor);
      return is_target;
    });
  }

  const Signature& signature() const { return signature_; }

  std::vector<Tensor> Run(const std::vector<Tensor>& values, bool is_main_thread) {
    const auto run = [&](const RunOptions& options) -> StatusOr<std::vector<Tensor>> {
      TF_ASSIGN_OR_RETURN(const std::shared_ptr<Callable> callable, Prepared());
      std::vector<Tensor> results;
      TF_RETURN_IF_ERROR(callable->Run(values, &results, options));
      return results;
    };
    return Interruptibly(is_main_thread, {}, run);
  }

 private:
  StatusOr<std::shared_ptr<Callable>> Prepared() {
    const std::lock_guard lock(mutex_);
    if (callable_ == nullptr) {
      TF_ASSIGN_OR_RETURN(callable_, session_.Prepare(call_));
    }
    return callable_;
  }

  Session session_;
  Signature signature_;
  CallSignature call_;
  std::mutex mutex_;
  std::shared_ptr<Callable> callable_;
};

std::vector<std::optional<Tensor>> DefaultsOf(const Call& call) {
  std::vector<std::optional<Tensor>> defaults;
  for (const Signature::Argument& input : call.signature().inputs) {
    defaults.push_back(input.default_value);
  }
  return defaults;
}

nb::list NamesOfSignatures(const Contents& contents) {
  nb::list names;
  for (const Signature& signature : contents.model.signatures) {
    if (!signature.is_function) names.append(Text(signature.name));
  }
  return names;
}

std::unique_ptr<Call> CallOfSignature(const Contents& contents, const std::string& name) {
  return std::make_unique<Call>(*contents.model.graph, contents.session,
                                *OrThrow(contents.model.FindSignature(name)));
}

std::unique_ptr<Call> CallOfTrace(const Contents& contents, int object, size_t index,
                                  const std::string& name) {
  const Model model = OrThrow(WithTrace(contents.model, object, index, name));
  return std::make_unique<Call>(*model.graph, contents.session.WithGraph(model.graph),
                                model.signatures.front());
}

nb::list ObjectsOf(const Contents& contents) {
  nb::list objects;
  for (const PythonObject& object : ListPythonObjects(contents.model)) {
    nb::list children;
    for (const auto& [name, id] : object.children) children.append(nb::make_tuple(Text(name), id));
    objects.append(nb::make_tuple(Text(object.kind), children, Text(object.node), Text(object.name),
                                  object.is_trainable));
  }
  return objects;
}

struct ContentsToPython {
  nb::object operator()(std::monostate) const { return nb::none(); }
  nb::object operator()(const std::string& text) const { return Text(text); }
  nb::object operator()(const PythonValue::Spec& spec) const {
    return nb::make_tuple(DataTypePythonName(spec.dtype), ToPython(spec.shape));
  }
  template <typename Plain>
  nb::object operator()(const Plain& value) const {
    return nb::cast(value);
  }
};

// The kind, the contents, the keys and the items.
nb::tuple Encode(const PythonValue& value) {
  nb::list items;
  for (const PythonValue& item : value.items) items.append(Encode(item));
  return nb::make_tuple(value.kind, std::visit(ContentsToPython(), value.contents),
                        Texts(value.keys), items);
}

nb::tuple FunctionOf(const Contents& contents, int object) {
  const PythonFunction function = DescribePythonFunction(contents.model, object);
  nb::list traces;
  for (const auto& [arguments, results] : function.traces) {
    traces.append(nb::make_tuple(Encode(arguments), Encode(results)));
  }
  return nb::make_tuple(Encode(function.parameters), function.is_method, traces,
                        function.is_concrete, Texts(function.keywords));
}

const Node& NodeOf(const Contents& contents, const std::string& name) {
  return *OrThrow(contents.model.graph->FindNode(name));
}

Tensor ConstantOf(const Contents& contents, const std::string& node) {
  const Constant* constant = NodeOf(contents, node).constant();
  if (constant == nullptr)
    throw StatusError(errors::InvalidArgument("'", node, "' is no constant"));
  return OrThrow(constant->Load());
}

nb::list VariablesOf(const Contents& contents) {
  const Trainability trainability = FindTrainability(contents.model);
  nb::list variables;
  for (const Node* node : VariableNodes(*contents.model.graph)) {
    variables.append(nb::make_tuple(Text(node->name()), trainability.at(node->name())));
  }
  return variables;
}

nb::tuple DescribeVariable(const Contents& contents, const std::string& node) {
  const AttrMap& attrs = NodeOf(contents, node).attrs();
  return nb::make_tuple(DataTypePythonName(attrs.at("dtype").type()),
                        ToPython(attrs.at("shape").shape()));
}

// These may wait for a run on another thread, which may need the GIL to let go of a feed.

Tensor Read(Contents& contents, const std::string& node) {
  const nb::gil_scoped_release released;
  return OrThrow(MovedTo(nullptr, OrThrow(contents.session.ReadVariable(NodeOf(contents, node)))));
}

void Assign(Contents& contents, const std::string& node, const Tensor& lent) {
  const nb::gil_scoped_release released;
  OrThrow(contents.session.AssignVariable(NodeOf(contents, node), OrThrow(lent.DeepCopy())));
}

void Save(Contents& contents, const nb::bytes& path) {
  const std::string folder(path.c_str(), path.size());
  const nb::gil_scoped_release released;
  Model model = contents.model;
  if (model.kind != ModelKind::kSavedModel && model.signatures.empty()) {
    model.signatures = {OrThrow(GuessServingSignature(model, {}))};
  }
  OrThrow(SaveModel(model, contents.session, folder));
}

}  // namespace

void DefineContents(nb::module_& module) {
  nb::class_<Call>(module, "Call")
      .def("inputs", [](const Call& call) { return DescribeAll(call.signature().inputs); })
      .def("outputs", [](const Call& call) { return DescribeAll(call.signature().outputs); })
      .def("defaults", DefaultsOf)
      .def("run", &Call::Run);
  nb::class_<Contents>(module, "Contents")
      .def("signatures", NamesOfSignatures)
      .def("signature", CallOfSignature)
      .def("objects", ObjectsOf)
      .def("function", FunctionOf)
      .def("trace", CallOfTrace)
      .def("constant", ConstantOf)
      .def("variables", VariablesOf)
      .def("describe_variable", DescribeVariable)
      .def("read", Read)
      .def("assign", Assign)
      .def("save", Save);
}

}  // namespace graphrun::python
