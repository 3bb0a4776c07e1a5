// Parses the arguments and runs the command that they name.
#ifndef GRAPHRUN_CLI_COMMAND_LINE_H_
#define GRAPHRUN_CLI_COMMAND_LINE_H_

namespace graphrun::cli {

enum ExitStatus {
  kDone = 0,
  kFailed = 1,  // The model, an input or the run is at fault, or a check found something.
  kWrongUsage = 2,
};

// Reports any error on standard error. May throw.
ExitStatus RunCommandLine(int argc, const char* const* argv);

}  // namespace graphrun::cli

#endif  // GRAPHRUN_CLI_COMMAND_LINE_H_
