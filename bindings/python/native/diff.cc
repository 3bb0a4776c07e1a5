// Comparing two models.
#include "compat/diff/diff.h"

#include <nanobind/stl/pair.h>

#include "bindings/python/native/interruption.h"
#include "compat/diff/counterparts.h"
#include "runtime/inspect/describe.h"
#include "runtime/interactive/client_files.h"

namespace graphrun::python {
namespace {

using Pairs = std::vector<std::pair<std::string, std::string>>;

compat::DiffSide SideOf(const std::string& path, const Pairs& settings) {
  compat::DiffSide side{.path = path};
  side.session.files = WithEnvironmentFiles({});
  for (const auto& [name, value] : settings) OrThrow(side.Set(name, value));
  return side;
}

// `convert` takes the name of a feed and its dtype, and gives its value.
StatusOr<compat::DiffInputs> InputsOf(const compat::DiffRequest& request, const Model& a,
                                      const nb::callable& convert) {
  TF_ASSIGN_OR_RETURN(const ModelDescription description, DescribeModel(a, request.a.signature));
  compat::DiffInputs inputs;
  for (const std::string& name : request.input_names) {
    TF_ASSIGN_OR_RETURN(const Signature::Argument input,
                        compat::FindArgument(*a.graph, description.inputs, name));
    TF_ASSIGN_OR_RETURN(const Output tensor, a.graph->FindTensor(input.tensor));
    const nb::gil_scoped_acquire held;
    try {
      const nb::object value = convert(Text(name), DataTypePythonName(input.dtype));
      inputs.feeds.emplace_back(tensor, nb::cast<Tensor>(value));
    } catch (const nb::python_error& error) {
      return errors::InvalidArgument(nb::str(error.value()).c_str());
    }
  }
  return inputs;
}

// The report as JSON, as text and as a page, and the warnings.
nb::tuple Diff(const std::string& a, const Pairs& settings_a, const std::string& b,
               const Pairs& settings_b, const Names& feeds, const nb::callable& convert,
               const Pairs& fetches, std::optional<double> relative, std::optional<double> absolute,
               std::optional<double> timeout, bool is_main_thread) {
  Names warnings;
  compat::DiffRequest request{
      .a = SideOf(a, settings_a),
      .b = SideOf(b, settings_b),
      .input_names = feeds,
      .fetches = fetches,
      .tolerance = {relative, absolute},
      .warn = [&warnings](std::string_view warning) { warnings.emplace_back(warning); }};
  request.inputs = [&](const Model& model) { return InputsOf(request, model, convert); };
  const compat::DiffReport report =
      Interruptibly(is_main_thread, timeout, [&](const RunOptions& options) {
        request.run = options;
        return compat::DiffModels(request);
      });
  return nb::make_tuple(Text(compat::DiffJson(report)), Text(compat::DiffText(report)),
                        Text(compat::DiffPage(report)), Texts(warnings));
}

}  // namespace

void DefineDiff(nb::module_& module) {
  using nb::arg;
  module.def("diff", Diff, arg(), arg(), arg(), arg(), arg(), arg(), arg(), arg().none(),
             arg().none(), arg().none(), arg());
}

}  // namespace graphrun::python
