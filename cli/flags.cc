#include "cli/flags.h"

#include <cmath>

#include "absl/strings/numbers.h"
#include "runtime/core/parallel.h"
#include "runtime/executor/session.h"
#include "runtime/io/tensor_literal.h"
#include "runtime/releases/as_of.h"

namespace graphrun::cli {
namespace {

std::string CheckShapeArgument(const std::string& argument) {
  const size_t equals = argument.rfind('=');
  if (equals == std::string::npos) return "expected TENSOR=SIZES, such as x=1,224,224,3";
  const Status status = ParseShapeLiteral(argument.substr(equals + 1)).status();
  return status.ok() ? "" : StrCat("in the sizes of '", argument, "': ", status.message());
}

std::string CheckFetchArgument(const std::string& argument) {
  return argument.ends_with('=') ? StrCat("expected a file after '", argument, "'") : "";
}

std::string CheckDeviceArgument(const std::string& argument) {
  SessionOptions options;
  return ChooseDevice(argument, &options).error_message();
}

std::string CheckToleranceArgument(const std::string& argument) {
  double tolerance = 0;
  const bool is_valid =
      absl::SimpleAtod(argument, &tolerance) && tolerance >= 0 && std::isfinite(tolerance);
  return is_valid ? "" : "a tolerance is a number from 0";
}

}  // namespace

void AddInitFlag(FlagSet& set, CallFlags& flags) {
  set.Repeated("--init", "NODE", flags.inits, "Run a node first, without feeds");
}

void AddTimeoutFlag(FlagSet& set, CallFlags& flags) {
  set.Seconds("--timeout", "SECONDS", flags.timeout, "Fail once this much time has passed");
}

void AddPluginFlag(FlagSet& set, std::vector<std::string>& plugins) {
  set.Repeated("--plugin", "LIB.so", plugins, "Load custom ops from a library");
}

void AddJsonFlag(FlagSet& set, bool& json) { set.Switch("--json", json, "Print JSON"); }

void AddAllowReadFlag(FlagSet& set, CallFlags& flags) {
  set.Repeated("--allow-read", "PATH", flags.readable, "Let the graph read a file or folder");
}

void AddModelPath(FlagSet& set, std::string& path) {
  set.Text("MODEL", "", path, "A GraphDef, MetaGraph, SavedModel or checkpoint, or its folder")
      .Required();
}

void AddModelFlags(FlagSet& set, Flags& flags) {
  flags.program = set.program();
  ModelFlags& model = flags.model;
  AddModelPath(set, model.path);
  set.Text("--checkpoint", "PREFIX", model.checkpoint, "Take the variables from this checkpoint");
  set.Text("--tags", "TAG,...", model.tags, "Choose among the graphs of a SavedModel");
  set.Text("--signature", "NAME", model.signature, "Or saved function (default: serving_default)");
  AddPluginFlag(set, model.plugins);
  set.Switch("--strict", model.strict, "Refuse the model's faults instead of warning of them");
  set.Switch("--ignore-unknown-attrs", model.ignores_unknown_attrs,
             "Run nodes with unknown attrs, which may change results");
}

void AddPrecisionFlag(FlagSet& set, CallFlags& flags) {
  set.Text("--precision", "float32|bfloat16|int8", flags.precision.emplace(),
           "Multiply faster, and less exactly")
      .OneOf({"float32", "bfloat16", "int8"});
}

Flag& AddAsOfFlag(FlagSet& set, CallFlags& flags) {
  return set.Text("--as-of", "RELEASE", flags.as_of, "Answer as this TensorFlow, or as 'producer'")
      .Check([](const std::string& release) { return std::string(CheckAsOf(release).message()); });
}

void AddEngineFlags(FlagSet& set, CallFlags& flags) {
  set.WholeNumber("--threads", "N", flags.threads, "Threads to use (default: 0, one for each core)",
                  0, kMaxThreadCount);
  set.Switch("--no-optimize", flags.no_optimize, "Run the graph as written");
  set.Text("--device", "cpu|gpu|gpu:N", flags.device, "Where to run (default: cpu)")
      .Check(CheckDeviceArgument);
  set.Switch("--allow-tf32", flags.allow_tf32, "Let the GPU multiply faster, with 11 bits");
  AddAsOfFlag(set, flags);
}

void AddCallFlags(FlagSet& set, CallFlags& flags, const std::string& fetch_help,
                  const std::string& steps_help) {
  set.Repeated("--feed", "TENSOR=SOURCE", flags.feeds, "Give a tensor its value");
  set.Repeated("--fetch", "TENSOR[=FILE]", flags.fetches, fetch_help).Check(CheckFetchArgument);
  AddInitFlag(set, flags);
  set.Repeated("--target", "NODE", flags.targets, "Run a node for its effects");
  set.WholeNumber("--steps", "N", flags.steps, steps_help).Needs("--target");
  AddEngineFlags(set, flags);
  AddAllowReadFlag(set, flags);
  set.Repeated("--allow-write", "PATH", flags.writable, "Let the graph write a file or folder");
  AddTimeoutFlag(set, flags);
}

void AddCheckNumericsFlag(FlagSet& set, CallFlags& flags) {
  set.Switch("--check-numerics", flags.check_numerics,
             "Stop where a NaN or an infinity first appears");
}

void AddToleranceFlags(FlagSet& set, std::optional<double>& relative,
                       std::optional<double>& absolute) {
  set.Number("--rtol", "X", relative, "The relative tolerance (default: by dtype)")
      .Check(CheckToleranceArgument);
  set.Number("--atol", "X", absolute, "The absolute tolerance (default: by dtype)")
      .Check(CheckToleranceArgument);
}

Flag& AddShapeFlag(FlagSet& set, Flags& flags, const std::string& help) {
  return set.Repeated("--shape", "TENSOR=SIZES", flags.shapes, help).Check(CheckShapeArgument);
}

Flag& AddWritingFlags(FlagSet& set, Flags& flags) {
  Flag& out = set.Text("-o,--out", "FILE.pb", flags.out, "Where to write the GraphDef");
  AddInitFlag(set, flags.call);
  AddAllowReadFlag(set, flags.call);
  AddTimeoutFlag(set, flags.call);
  return out;
}

}  // namespace graphrun::cli
