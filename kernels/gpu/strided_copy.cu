// The copies and fills behind kernels/cpu/strided_copy.h, for tensors on the GPU.
#include <algorithm>
#include <cstring>

#include "kernels/ceil_divide.h"
#include "kernels/gpu/loop_nest.h"

namespace graphrun::gpu {
namespace {

struct Bytes16 {
  uint64_t halves[2];
};

// Steps of the source and of the target, in bytes.
using CopyNest = LoopNest<2>;

constexpr int kTileSide = 32;
static_assert(kTileSide * kTileSide > kLongestRowOfWarp);

// Goes through square tiles in a block's memory, so that neighbouring threads both read and write
// neighbouring words. The source is consecutive along `across`, and the target along `down`.
template <typename Word>
void TransposeWords(Gpu& gpu, const char* from, char* to, const CopyNest& nest,
                    const Loop<2>& across, const Loop<2>& down) {
  // They give a tile's offsets in the source and the target, and its first turns of the two loops.
  InnerLoops<4> tiles;
  int64_t count = 1;
  for (const Loop<2>& loop : nest) {
    const int64_t side = &loop == &across || &loop == &down ? kTileSide : 1;
    tiles.loops[tiles.depth] = {CeilDivide(loop.count, side),
                                {side * loop.steps[0], side * loop.steps[1],
                                 &loop == &across ? side : 0, &loop == &down ? side : 0}};
    count *= tiles.loops[tiles.depth++].count;
  }
  LaunchRows(gpu, count, kTileSide * kTileSide, [=] GRAPHRUN_ON_GPU(int64_t index, Lanes lanes) {
    GRAPHRUN_IN_BLOCK Word tile[kTileSide][kTileSide + 1];  // A column then lies in all banks.
    const Offsets<4> at = tiles.OffsetsOf(index);
    const auto is_inside = [&](int x, int y) {
      return at[2] + x < across.count && at[3] + y < down.count;
    };
    for (int i = lanes.first(); i < kTileSide * kTileSide; i += lanes.count()) {
      const int x = i % kTileSide;
      const int y = i / kTileSide;
      if (is_inside(x, y))
        tile[y][x] = reinterpret_cast<const Word*>(from + at[0] + y * down.steps[0])[x];
    }
    lanes.Meet();
    for (int i = lanes.first(); i < kTileSide * kTileSide; i += lanes.count()) {
      const int x = i / kTileSide;
      const int y = i % kTileSide;
      if (is_inside(x, y))
        reinterpret_cast<Word*>(to + at[1] + x * across.steps[1])[y] = tile[y][x];
    }
    lanes.Meet();
  });
}

// The first long loop that is consecutive in the source, which is array 0, or in the target.
const Loop<2>* ConsecutiveLoop(const CopyNest& nest, size_t array, int64_t word_bytes) {
  for (const Loop<2>& loop : nest) {
    if (loop.steps[array] == word_bytes && loop.count >= kTileSide / 2) return &loop;
  }
  return nullptr;
}

template <typename Word>
void CopyWords(Gpu& gpu, const char* from, char* to, const CopyNest& nest) {
  const Loop<2>* const across = ConsecutiveLoop(nest, 0, sizeof(Word));
  const Loop<2>* const down = ConsecutiveLoop(nest, 1, sizeof(Word));
  if (across != nullptr && down != nullptr && across != down && nest.size() <= kMaxInnerLoops) {
    return TransposeWords<Word>(gpu, from, to, nest, *across, *down);
  }
  LaunchLoops(gpu, nest, [=] GRAPHRUN_ON_GPU(const Offsets<2>& at) {
    *reinterpret_cast<Word*>(to + at[1]) = *reinterpret_cast<const Word*>(from + at[0]);
  });
}

template <typename Word>
void FillWords(Gpu& gpu, const char* element, char* to, const CopyNest& nest) {
  Word word;
  std::memcpy(&word, element, sizeof(word));
  LaunchLoops(gpu, nest, [=] GRAPHRUN_ON_GPU(const Offsets<2>& at) {
    *reinterpret_cast<Word*>(to + at[1]) = word;
  });
}

struct WordMovers {
  decltype(&CopyWords<char>) copy;
  decltype(&FillWords<char>) fill;
};

WordMovers MoversFor(int element_bytes) {
  switch (element_bytes) {
    case 1:
      return {CopyWords<uint8_t>, FillWords<uint8_t>};
    case 2:
      return {CopyWords<uint16_t>, FillWords<uint16_t>};
    case 4:
      return {CopyWords<uint32_t>, FillWords<uint32_t>};
    case 8:
      return {CopyWords<uint64_t>, FillWords<uint64_t>};
    case 16:
      return {CopyWords<Bytes16>, FillWords<Bytes16>};
    default:
      ThrowLogicError(StrCat("no dtype has ", element_bytes, " bytes"));
  }
}

Status MoveWords(decltype(WordMovers::copy) move, Gpu& gpu, const void* from, void* to,
                 absl::Span<const CopyLoop> loops) {
  CopyNest nest;
  for (auto loop = loops.rbegin(); loop != loops.rend(); ++loop) {
    AddOuterLoop<2>({loop->count, {loop->from_step, loop->to_step}}, &nest);
  }
  try {
    move(gpu, static_cast<const char*>(from), static_cast<char*>(to), nest);
  } catch (const StatusError& error) {
    return error.status;
  }
  return OkStatus();
}

}  // namespace

Status Backend::Copy(const void* from, void* to, int element_bytes,
                     absl::Span<const CopyLoop> loops) {
  return MoveWords(MoversFor(element_bytes).copy, *this, from, to, loops);
}

Status Backend::Fill(const void* element, void* to, int element_bytes,
                     absl::Span<const CopyLoop> loops) {
  return MoveWords(MoversFor(element_bytes).fill, *this, element, to, loops);
}

}  // namespace graphrun::gpu
