// Loads the plugins that it is given, and prints each op with its kernels and its gradient.
#include <cstdio>

#include "runtime/graph/gradient.h"
#include "runtime/registry/kernel_registry.h"
#include "runtime/registry/pending_registrations.h"
#include "runtime/registry/plugin.h"

int main(int argc, char** argv) {
  for (int i = 1; i < argc; ++i) {
    const graphrun::Status status = graphrun::LoadPlugin(argv[i]);
    if (status.ok()) continue;
    std::fprintf(stderr, "%s\n", status.ToString().c_str());
    return 1;
  }
  for (const std::string& op : graphrun::LoadedOpNames()) {
    const bool has_gradient = graphrun::build::FindGradient(op).value_or(nullptr) != nullptr;
    std::printf("%s kernels=%zu gradient=%d\n", op.c_str(), graphrun::KernelsForOp(op).size(),
                has_gradient ? 1 : 0);
  }
}
