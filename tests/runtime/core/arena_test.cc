#include "runtime/core/arena.h"

#include <cstring>
#include <thread>

#include "tests/support/counting_allocator.h"
#include "tests/support/test_tensors.h"

namespace graphrun::test {
namespace {

bool IsFilledWith(const BufferRef& buffer, char mark) {
  const std::string_view bytes(static_cast<const char*>(buffer->data()), buffer->size());
  return bytes.find_first_not_of(mark) == bytes.npos;
}

// Allocates and frees at random, and returns where the buffers lay.
std::vector<const void*> Churn(Arena* arena) {
  std::mt19937 random(1);
  std::vector<BufferRef> held(12);
  std::vector<const void*> places;
  for (int step = 0; step < 500; ++step) {
    const size_t index = random() % held.size();
    const auto mark = static_cast<char>(index + 1);
    EXPECT_TRUE(!held[index] || IsFilledWith(held[index], mark));
    held[index] = {};
    if (random() % 4 == 0) continue;
    held[index] = arena->Allocate(RandomInt(random, 1, 100 + 40 * step));
    EXPECT_EQ(reinterpret_cast<uintptr_t>(held[index]->data()) % Allocator::kAlignment, 0);
    std::memset(held[index]->data(), mark, held[index]->size());
    places.push_back(held[index]->data());
  }
  return places;
}

TEST(Arena, ARepeatedRunGetsTheSamePlacesAndAllocatesNothing) {
  CountingAllocator allocator;
  Arena arena(&allocator);
  Churn(&arena);
  const int allocations = allocator.count;
  EXPECT_EQ(Churn(&arena), Churn(&arena));
  EXPECT_EQ(allocator.count, allocations);
}

TEST(Arena, NeighbouringGapsServeALargerBuffer) {
  Arena arena(HostAllocator());
  BufferRef buffers[4];
  for (BufferRef& buffer : buffers) buffer = arena.Allocate(1000);
  const void* first = buffers[0]->data();
  const size_t touched = arena.touched_bytes();
  for (const int index : {0, 2, 1}) buffers[index] = {};
  EXPECT_EQ(arena.Allocate(3000)->data(), first);
  EXPECT_EQ(arena.touched_bytes(), touched);
}

TEST(Arena, ABufferOutlivesItAndIsFreedOnAnyThread) {
  BufferRef kept;
  {
    Arena arena(HostAllocator());
    BufferRef before = arena.Allocate(50'000);
    kept = arena.Allocate(50'000);
    std::memset(kept->data(), 7, kept->size());
    const std::jthread other([&before] { before = {}; });
    Churn(&arena);
  }
  EXPECT_TRUE(IsFilledWith(kept, 7));
}

}  // namespace
}  // namespace graphrun::test
