// The commands, and the flags that each takes. docs/cli.md is their reference.
#ifndef GRAPHRUN_CLI_COMMANDS_H_
#define GRAPHRUN_CLI_COMMANDS_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "runtime/core/status.h"

namespace graphrun::cli {

// Every command takes these.
struct ModelFlags {
  std::string path;
  std::vector<std::string> plugins;
  bool strict = false;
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
  std::optional<std::string> checkpoint;
};

// Each command leaves at their defaults the flags that it does not take.
struct Flags {
  std::string program;  // How the user called graphrun.
  ModelFlags model;
  CallFlags call;
  std::vector<std::string> shapes;  // TENSOR=SIZES
  double seconds = 2;
  bool json = false;
};

Status Run(const Flags& flags);
Status Bench(const Flags& flags);
Status Inspect(const Flags& flags);
Status Shapes(const Flags& flags);

}  // namespace graphrun::cli

#endif  // GRAPHRUN_CLI_COMMANDS_H_
