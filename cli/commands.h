// The commands, each defined in the source of its name. docs/cli.md is their reference.
#ifndef GRAPHRUN_CLI_COMMANDS_H_
#define GRAPHRUN_CLI_COMMANDS_H_

#include "cli/command.h"

namespace graphrun::cli {

extern const Command kRun, kScore, kInspect, kShapes, kBench, kPlan, kFreeze, kGrad, kTrain;
extern const Command kDiff, kCheck, kConvert, kVerify, kRecord, kOps, kCompat, kConfig;

// In the order of --help.
inline constexpr const Command* kCommands[] = {
    &kRun,  &kScore, &kInspect, &kShapes, &kBench,  &kPlan, &kFreeze, &kGrad,  &kTrain,
    &kDiff, &kCheck, &kConvert, &kVerify, &kRecord, &kOps,  &kCompat, &kConfig};

}  // namespace graphrun::cli

#endif  // GRAPHRUN_CLI_COMMANDS_H_
