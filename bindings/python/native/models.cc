// Loading, running and checking models.
#include <csignal>

#include "bindings/python/native/module.h"
#include "compat/check.h"
#include "runtime/inspect/ready_model.h"
#include "runtime/interactive/client_files.h"

namespace graphrun::python {
namespace {

// While it lives, Ctrl-C cancels a run, and then goes on to Python's own handler. For the main
// thread.
class Interruption {
 public:
  explicit Interruption(Cancellation* cancellation) {
    sigaction(SIGINT, nullptr, &previous_);
    if (previous_.sa_handler == SIG_DFL || previous_.sa_handler == SIG_IGN ||
        (previous_.sa_flags & SA_SIGINFO) != 0) {
      return;
    }
    cancellation_ = cancellation;
    struct sigaction ours = previous_;
    ours.sa_handler = [](int signal) {
      if (Cancellation* const current = cancellation_) current->Cancel();
      previous_.sa_handler(signal);
    };
    sigaction(SIGINT, &ours, nullptr);
  }
  Interruption(const Interruption&) = delete;
  Interruption& operator=(const Interruption&) = delete;

  ~Interruption() {
    if (cancellation_.exchange(nullptr) != nullptr) sigaction(SIGINT, &previous_, nullptr);
  }

 private:
  static inline std::atomic<Cancellation*> cancellation_ = nullptr;
  static inline struct sigaction previous_ {};
};

// Gives `work` the options of a run, without the GIL.
template <typename Work>
auto Interruptibly(bool is_main_thread, std::optional<double> timeout, Work work) {
  Cancellation cancellation =
      timeout ? Cancellation(std::chrono::duration<double>(*timeout)) : Cancellation();
  auto result = [&] {
    const nb::gil_scoped_release released;
    std::optional<Interruption> interruption;
    if (is_main_thread) interruption.emplace(&cancellation);
    return work(RunOptions{.cancellation = &cancellation});
  }();
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
  return OrThrow(std::move(result));
}

SessionOptions OptionsOf(const nb::dict& options) {
  return {.threads = nb::cast<int>(options["threads"]),
          .optimize = nb::cast<bool>(options["optimize"]),
          .files = WithEnvironmentFiles(
              {nb::cast<Names>(options["readable"]), nb::cast<Names>(options["writable"])}),
          .device = nb::cast<std::string>(options["device"]) == "gpu" ? DeviceKind::kGpu
                                                                      : DeviceKind::kCpu,
          .precision = OrThrow(PrecisionNamed(nb::cast<std::string>(options["precision"]))),
          .as_of = nb::cast<std::string>(options["as_of"])};
}

// The model, its graph's file, whether it has assets, and the warnings. A `state` replaces
// restoring and initialising.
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
  return nb::make_tuple(std::move(ready), model.path, !model.assets.empty(), Texts(warnings));
}

nb::dict StateOf(ReadyModel& model) {
  return EncodeState(
      Interruptibly(false, {}, [&](const RunOptions&) { return model.SaveState(); }));
}

nb::tuple Describe(const Signature::Argument& argument) {
  return nb::make_tuple(Text(argument.key), Text(argument.tensor),
                        DataTypePythonName(argument.dtype), ToPython(argument.shape));
}

nb::list DescribeAll(const std::vector<Signature::Argument>& arguments) {
  nb::list described;
  for (const Signature::Argument& argument : arguments) described.append(Describe(argument));
  return described;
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

void DefineModels(nb::module_& module) {
  using nb::arg;
  nb::class_<ReadyModel>(module, "Model")
      .def("__init__",
           [](ReadyModel* self, const GraphHandle& graph, const nb::dict& options) {
             new (self) ReadyModel(graph.Snapshot(), OptionsOf(options));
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
      .def("state", StateOf)
      .def("run", Run, arg(), arg(), arg(), arg(), arg().none(), arg());
  module.def("load", Load, arg(), arg(), arg().none(), arg());
  module.def("check", Check, arg(), arg().none(), arg(), arg(), arg(), arg(), arg());
}

}  // namespace graphrun::python
