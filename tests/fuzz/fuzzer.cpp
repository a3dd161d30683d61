// libFuzzer's entry. KILN_FUZZ names the target; its seeds are written to the working folder.
#include <cstring>
#include <iostream>

#include "fuzz/targets.h"
#include "support/process.h"
#include "values/array.h"

namespace {

const kiln::test::FuzzTarget* chosen = nullptr;

std::size_t copied(void* to, std::size_t room, const void* from, std::size_t size) {
    return size > room ? SIZE_MAX : size == 0 ? 0 : (std::memcpy(to, from, size), size);
}

}  // namespace

// Checksums and compression would stop every mutation at the door, so the linker puts these in their place.
// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" std::uint64_t __wrap_XXH3_64bits(const void* /*bytes*/, std::size_t /*size*/) { return 0; }
extern "C" std::uint64_t __wrap_XXH3_64bits_digest(const void* /*state*/) { return 0; }
extern "C" std::size_t __wrap_ZSTD_compress2(void* /*context*/, void* to, std::size_t room, const void* from,
                                             std::size_t size) {
    return copied(to, room, from, size);
}
extern "C" std::size_t __wrap_ZSTD_decompressDCtx(void* /*context*/, void* to, std::size_t room, const void* from,
                                                  std::size_t size) {
    return copied(to, room, from, size);
}
// NOLINTEND(bugprone-reserved-identifier)

extern "C" int LLVMFuzzerInitialize(int* /*count*/, char*** /*arguments*/) {
    const char* name = std::getenv("KILN_FUZZ");
    if (name == nullptr || !kiln::test::fuzzTargets().contains(name)) {
        std::ranges::for_each(kiln::test::fuzzTargets(), [](const auto& target) { std::cout << target.first << "\n"; });
        std::exit(name == nullptr ? 0 : 2);
    }
    chosen = &kiln::test::fuzzTargets().at(name);
    kiln::setMemoryLimit(256U << 20U);
    for (int number = 0; const std::string& seed : chosen->seeds()) {
        kiln::test::writeFile("./seed" + std::to_string(++number), seed);
    }
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
    chosen->read({reinterpret_cast<const char*>(bytes), size});
    return 0;
}
