// Whether this build has a sanitizer, for the few tests that must ask less of it.
#ifndef GRAPHRUN_TESTS_SUPPORT_SANITIZERS_H_
#define GRAPHRUN_TESTS_SUPPORT_SANITIZERS_H_

#include "absl/base/config.h"

namespace graphrun::test {

#if defined(ABSL_HAVE_ADDRESS_SANITIZER) || defined(ABSL_HAVE_THREAD_SANITIZER)
inline constexpr bool kIsSanitized = true;
#else
inline constexpr bool kIsSanitized = false;
#endif

}  // namespace graphrun::test

#endif  // GRAPHRUN_TESTS_SUPPORT_SANITIZERS_H_
