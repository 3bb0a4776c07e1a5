// Loading, running and checking models.
#include "bindings/python/native/interruption.h"
#include "compat/check.h"
#include "runtime/inspect/ready_model.h"
#include "runtime/interactive/client_files.h"

namespace graphrun::python {
namespace {

SessionOptions OptionsOf(const nb::dict& options) {
  SessionOptions session{
      .threads = nb::cast<int>(options["threads"]),
      .optimize = nb::cast<bool>(options["optimize"]),
      .files = WithEnvironmentFiles(
          {nb::cast<Names>(options["readable"]), nb::cast<Names>(options["writable"])}),
      .allow_tf32 = nb::cast<bool>(options["allow_tf32"]),
      .precision = OrThrow(PrecisionNamed(nb::cast<std::string>(options["precision"]))),
      .as_of = nb::cast<std::string>(options["as_of"]),
      .check_numerics = nb::cast<bool>(options["check_numerics"])};
  OrThrow(ChooseDevice(nb::cast<std::string>(options["device"]), &session));
  return session;
}

// The model, its contents, its graph's file, whether it has assets, and the warnings. A `state`
// replaces restoring and initialising.
nb::tuple Load(const std::string& path, const nb::dict& options,
               const std::optional<nb::dict>& state, bool is_main_thread) {
  Names warnings;
  const WarningHandler warn = [&warnings](std::string_view warning) {
    warnings.emplace_back(warning);
  };
  const SessionOptions session = OptionsOf(options);
  const LoadOptions load{nb::cast<std::optional<Names>>(options["tags"]),
                         nb::cast<std::optional<std::string>>(options["checkpoint"]),
                         {.warn = warn, .has_gpu = session.device == DeviceKind::kGpu}};
  const auto signature = nb::cast<std::string>(options["signature"]);
  const Model model =
      Interruptibly(is_main_thread, {}, [&](const RunOptions&) { return LoadModel(path, load); });
  SavedState saved = state ? DecodeState(*state) : SavedState();
  ReadyModel ready = Interruptibly(is_main_thread, {}, [&](const RunOptions& run) {
    if (state) return ReadyModel::Resume(model, signature, session, std::move(saved));
    return ReadyModel::Start(model, signature, session, run, warn);
  });
  Contents contents{model, ready.session()};
  return nb::make_tuple(std::move(ready), std::move(contents), model.path, !model.assets.empty(),
                        Texts(warnings));
}

Model ModelOfGraph(const GraphHandle& graph) {
  return {.file = OrThrow(GraphFile::ParseBinary("")), .graph = graph.Snapshot()};
}

// For a model that was not loaded from a file.
Contents ContentsOfGraph(ReadyModel& model) {
  return {ModelOfGraph(GraphHandle(model.graph())), model.session()};
}

nb::dict StateOf(ReadyModel& model) {
  return EncodeState(
      Interruptibly(false, {}, [&](const RunOptions&) { return model.SaveState(); }));
}

std::vector<Tensor> Run(ReadyModel& model, const Names& names, const std::vector<Tensor>& values,
                        const Names& fetches, const Names& targets, std::optional<double> timeout,
                        bool is_main_thread) {
  ReadyModel::Feeds feeds;
  for (size_t i = 0; i < names.size(); ++i) feeds.emplace_back(names[i], values.at(i));
  return Interruptibly(is_main_thread, timeout, [&](const RunOptions& options) {
    return model.Run(std::move(feeds), fetches, targets, options);
  });
}

nb::list Check(const std::string& path, const std::optional<std::string>& against,
               const Names& inputs, const Names& fetches, bool strict, bool run, bool defaults) {
  compat::CheckOptions options{.strict = strict, .inputs = inputs, .fetches = fetches};
  options.runs = run;
  options.notes_defaults = defaults;
  if (against) options.against = OrThrow(compat::OpSet::Read(*against));
  nb::list findings;
  for (const compat::Finding& finding : OrThrow(compat::CheckModel(path, options)).Sorted()) {
    findings.append(nb::make_tuple(compat::SeverityName(finding.severity), finding.kind,
                                   Text(finding.message), Texts(finding.nodes)));
  }
  return findings;
}

}  // namespace

nb::tuple Describe(const Signature::Argument& argument) {
  return nb::make_tuple(Text(argument.key), Text(argument.tensor),
                        DataTypePythonName(argument.dtype), ToPython(argument.shape));
}

nb::list DescribeAll(const std::vector<Signature::Argument>& arguments) {
  nb::list described;
  for (const Signature::Argument& argument : arguments) described.append(Describe(argument));
  return described;
}

void DefineModels(nb::module_& module) {
  using nb::arg;
  nb::class_<ReadyModel>(module, "Model")
      .def("__init__",
           [](ReadyModel* self, const GraphHandle& graph, const nb::dict& options) {
             new (self) ReadyModel(
                 OrThrow(ReadyModel::Resume(ModelOfGraph(graph), "", OptionsOf(options), {})));
           })
      .def("inputs",
           [](const ReadyModel& model) { return DescribeAll(model.description().inputs); })
      .def("outputs",
           [](const ReadyModel& model) { return DescribeAll(model.description().outputs); })
      .def("has_order", [](const ReadyModel& model) { return model.description().has_order; })
      .def("signature", [](const ReadyModel& model) { return Text(model.description().signature); })
      .def("describe_feed",
           [](const ReadyModel& model, const std::string& name) {
             return Describe(OrThrow(model.DescribeFeed(name)));
           })
      .def("graph", [](const ReadyModel& model) { return GraphHandle(model.graph()); })
      .def("with_graph", [](const ReadyModel& model,
                            const GraphHandle& graph) { return model.WithGraph(graph.Snapshot()); })
      .def("contents", ContentsOfGraph)
      .def("state", StateOf)
      .def("run", Run, arg(), arg(), arg(), arg(), arg().none(), arg());
  module.def("load", Load, arg(), arg(), arg().none(), arg());
  module.def("check", Check, arg(), arg().none(), arg(), arg(), arg(), arg(), arg());
}

}  // namespace graphrun::python
