// The flags of the commands that load a model, and the declarations that several commands share.
#ifndef GRAPHRUN_CLI_FLAGS_H_
#define GRAPHRUN_CLI_FLAGS_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cli/command.h"
#include "runtime/io/image/image_feed.h"

namespace graphrun::cli {

// Which model to load, and how.
struct ModelFlags {
  std::string path;
  std::vector<std::string> plugins;
  bool strict = false;
  bool ignores_unknown_attrs = false;
  std::optional<std::string> tags;  // With commas between them.
  std::optional<std::string> signature;
  std::optional<std::string> checkpoint;
};

// What to run, and how. `run` and `bench` take these.
struct CallFlags {
  std::vector<std::string> feeds;    // TENSOR=SOURCE, or an archive.
  std::vector<std::string> fetches;  // TENSOR, or TENSOR=FILE.
  std::vector<std::string> inits;
  std::vector<std::string> targets;
  int64_t steps = 1;
  int threads = 0;
  bool no_optimize = false;
  std::string device = "cpu";
  bool allow_tf32 = false;
  bool check_numerics = false;
  std::optional<std::string> precision;  // None for a command that keeps to float32.
  std::string as_of;
  std::vector<std::string> readable;
  std::vector<std::string> writable;
  std::optional<double> timeout;
};

// What `run` does besides.
struct RunFlags {
  std::optional<std::string> save;
  int64_t save_every = 0;
  int64_t print_every = 0;
  int64_t batch = 0;  // 0 gives each step the whole feeds.
  int64_t seed = 0;
  std::vector<std::string> images;  // FILE, or TENSOR=FILE.
  ImageFeedOptions image_options;
  int64_t top = 0;
  std::optional<std::string> labels;
};

// What `train` and `grad --minimize` take besides.
struct MinimizeFlags {
  std::string loss;  // Empty where the graph has its own.
  bool one_hot = false;
  bool probabilities = false;
  std::string optimizer = "adam";
  std::optional<double> learning_rate;
  std::optional<double> momentum;
  bool nesterov = false;
  std::optional<double> beta1;
  std::optional<double> beta2;
  std::optional<double> epsilon;
};

// What `grad` takes besides some of CallFlags.
struct GradFlags {
  std::vector<std::string> ys;
  std::vector<std::string> xs;
  std::vector<std::string> initial_gradients;
  bool zeros = false;
  bool ignores_missing_gradients = false;
  bool check = false;
  int order = 1;
  bool minimize = false;
  MinimizeFlags training;
};

// Each command leaves at their defaults the flags that it does not take.
struct Flags {
  std::string program;  // How the user called graphrun.
  ModelFlags model;
  CallFlags call;
  RunFlags run;
  GradFlags grad;
  std::string out;                  // The GraphDef to write.
  std::vector<std::string> inputs;  // To become placeholders.
  std::vector<std::string> shapes;  // TENSOR=SIZES
  std::optional<double> seconds;
  bool profile = false;
  std::optional<std::string> trace;
  bool dot = false;
  bool json = false;
};

// Every command takes this.
void AddPluginFlag(FlagSet& set, std::vector<std::string>& plugins);

void AddJsonFlag(FlagSet& set, bool& json);

void AddInitFlag(FlagSet& set, CallFlags& flags);

void AddTimeoutFlag(FlagSet& set, CallFlags& flags);

void AddAllowReadFlag(FlagSet& set, CallFlags& flags);

void AddModelPath(FlagSet& set, std::string& path);

// MODEL, and all else in ModelFlags.
void AddModelFlags(FlagSet& set, Flags& flags);

void AddPrecisionFlag(FlagSet& set, CallFlags& flags);

Flag& AddAsOfFlag(FlagSet& set, CallFlags& flags);

// --threads, --no-optimize, --device, --allow-tf32 and --as-of.
void AddEngineFlags(FlagSet& set, CallFlags& flags);

// All of CallFlags. The commands differ in what --fetch and --steps mean.
void AddCallFlags(FlagSet& set, CallFlags& flags, const std::string& fetch_help,
                  const std::string& steps_help);

void AddCheckNumericsFlag(FlagSet& set, CallFlags& flags);

// --rtol and --atol.
void AddToleranceFlags(FlagSet& set, std::optional<double>& relative,
                       std::optional<double>& absolute);

Flag& AddShapeFlag(FlagSet& set, Flags& flags, const std::string& help);

// For the commands that write a GraphDef, for which they may have to restore the model. Returns
// --out.
Flag& AddWritingFlags(FlagSet& set, Flags& flags);

}  // namespace graphrun::cli

#endif  // GRAPHRUN_CLI_FLAGS_H_
