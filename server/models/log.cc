#include "server/models/log.h"

#include <cstdio>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/time/clock.h"

namespace graphrun::server {

void Log(std::string_view message) {
  std::string line = absl::FormatTime("%FT%H:%M:%E3SZ ", absl::Now(), absl::UTCTimeZone());
  for (const char c : message) {
    line += absl::ascii_iscntrl(c) ? absl::CEscape({&c, 1}) : std::string(1, c);
  }
  line += '\n';
  std::fputs(line.c_str(), stderr);
}

}  // namespace graphrun::server
