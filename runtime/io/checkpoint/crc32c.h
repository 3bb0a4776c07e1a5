// The checksum of checkpoint files.
#ifndef GRAPHRUN_RUNTIME_IO_CHECKPOINT_CRC32C_H_
#define GRAPHRUN_RUNTIME_IO_CHECKPOINT_CRC32C_H_

#include <bit>
#include <cstdint>
#include <string_view>

namespace graphrun {

// CRC-32C (Castagnoli) of `bytes`, following bytes whose checksum was `before`.
uint32_t Crc32c(std::string_view bytes, uint32_t before = 0);

// The same, without the processor's instruction for it.
uint32_t PortableCrc32c(std::string_view bytes, uint32_t before = 0);

// The form in which a checksum is stored.
constexpr uint32_t MaskCrc(uint32_t crc) { return std::rotr(crc, 15) + 0xa282ead8; }

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_IO_CHECKPOINT_CRC32C_H_
