// --max-memory and its kin, which every command takes.
#ifndef GRAPHRUN_CLI_LIMIT_FLAGS_H_
#define GRAPHRUN_CLI_LIMIT_FLAGS_H_

#include "cli/command.h"

namespace graphrun::cli {

// They take effect as they are parsed.
void AddLimitFlags(FlagSet& set);

// The library counts only tensors against the limit on memory. The command line has its process to
// itself, so it has the system refuse any other allocation beyond that too. This leaves
// room for the stacks of `threads` threads, or of one for each core if that is more.
void CapMemoryOfProcess(int threads = 0);

}  // namespace graphrun::cli

#endif  // GRAPHRUN_CLI_LIMIT_FLAGS_H_
