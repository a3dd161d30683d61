// The entry points for libFuzzer. KILN_FUZZ names the target, whose seeds are written to the working folder.
#include <cstring>
#include <iostream>

#include "fuzz/targets.h"
#include "math/context.h"
#include "support/process.h"

namespace {

constexpr std::size_t memoryLimit = 256U << 20U;

const kiln::test::FuzzTarget* chosenTarget = nullptr;

/// Stands in for zstd, and so returns the size or an error code.
std::size_t copyUncompressed(void* destination, std::size_t capacity, const void* source, std::size_t size) {
    constexpr std::size_t zstdError = SIZE_MAX;
    if (size > capacity) {
        return zstdError;
    }
    if (size > 0) {
        std::memcpy(destination, source, size);
    }
    return size;
}

void listTargets() {
    for (const auto& [name, target] : kiln::test::fuzzTargets()) {
        std::cout << name << "\n";
    }
}

}  // namespace

// Checksums and compression would reject nearly every mutation before it reached a parser, so the linker replaces them
// with these functions.
// NOLINTBEGIN(bugprone-reserved-identifier): the linker's --wrap option dictates the names.
extern "C" std::uint64_t __wrap_XXH3_64bits(const void* /*bytes*/, std::size_t /*size*/) { return 0; }

extern "C" std::uint64_t __wrap_XXH3_64bits_digest(const void* /*state*/) { return 0; }

extern "C" std::size_t __wrap_ZSTD_compress2(void* /*context*/, void* destination, std::size_t capacity,
                                             const void* source, std::size_t size) {
    return copyUncompressed(destination, capacity, source, size);
}

extern "C" std::size_t __wrap_ZSTD_decompressDCtx(void* /*context*/, void* destination, std::size_t capacity,
                                                  const void* source, std::size_t size) {
    return copyUncompressed(destination, capacity, source, size);
}
// NOLINTEND(bugprone-reserved-identifier)

extern "C" int LLVMFuzzerInitialize(int* /*count*/, char*** /*arguments*/) {
    const char* name = std::getenv("KILN_FUZZ");
    if (name == nullptr) {
        listTargets();
        std::exit(0);
    }
    if (!kiln::test::fuzzTargets().contains(name)) {
        listTargets();
        std::exit(2);
    }
    chosenTarget = &kiln::test::fuzzTargets().at(name);

    const std::vector<std::string> seeds = chosenTarget->seeds();
    for (std::size_t index = 0; index < seeds.size(); ++index) {
        kiln::test::writeFile("./seed" + std::to_string(index + 1), seeds[index]);
    }
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
    static const kiln::Context limited{std::make_shared<kiln::MemoryBudget>(memoryLimit)};
    const kiln::ContextScope scope(limited);
    const std::string input(reinterpret_cast<const char*>(bytes), size);
    chosenTarget->read(input);
    return 0;
}
