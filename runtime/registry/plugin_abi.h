// The binary interface between graphrun and a plugin, and the stamp by which a plugin declares the
// one that it was compiled for.
#ifndef GRAPHRUN_RUNTIME_REGISTRY_PLUGIN_ABI_H_
#define GRAPHRUN_RUNTIME_REGISTRY_PLUGIN_ABI_H_

#include <cstdint>

#include "absl/base/config.h"

// Raise it in any release that changes a layout, an inline function or a signature in an installed
// header. The build makes it the library's soname.
#define GRAPHRUN_ABI_VERSION 2

// The library's own GRAPHRUN_ABI_VERSION.
extern "C" int graphrun_abi_version();

namespace graphrun {

struct PluginAbi {
  uint32_t version = GRAPHRUN_ABI_VERSION;
#ifdef _GLIBCXX_USE_CXX11_ABI
  uint32_t string_abi = _GLIBCXX_USE_CXX11_ABI;
#else
  uint32_t string_abi = 2;  // Not libstdc++.
#endif
#ifdef ABSL_LTS_RELEASE_VERSION
  uint32_t abseil = ABSL_LTS_RELEASE_VERSION;
#else
  uint32_t abseil = 0;
#endif
};

// An ELF note, which survives stripping and can be read without running any of the plugin's code.
struct PluginAbiNote {
  uint32_t name_size = sizeof "graphrun";
  uint32_t abi_size = sizeof(PluginAbi);
  uint32_t type = 1;
  char name[12] = "graphrun";
  PluginAbi abi;
};

}  // namespace graphrun

#define GRAPHRUN_STAMP_PLUGIN_ABI()                                                                \
  [[gnu::used, gnu::aligned(4),                                                                    \
    gnu::section(".note.graphrun")]] static constexpr ::graphrun::PluginAbiNote kGraphrunAbiNote { \
  }

#endif  // GRAPHRUN_RUNTIME_REGISTRY_PLUGIN_ABI_H_
