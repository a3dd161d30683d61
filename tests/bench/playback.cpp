// Measures sequences: how fast they decode, how much memory a long one takes to cook, and how a busy scene plays.
#include <fmt/core.h>
#include <zstd.h>

#include <stdexcept>

#include "bench/jobs.h"
#include "bench/measure.h"
#include "kiln/runtime.h"
#include "values/array.h"

namespace kiln::test {
namespace {

void replaceFirst(std::string& text, const std::string& from, const std::string& to) {
    text.replace(text.find(from), from.size(), to);
}

/// Cooks the sparks example with that many frames, and with sparks that never die.
double peakBytesOfSparks(int frames) {
    std::string graph = readFile(sourcePath("tests/examples/sparks.procGraph"));
    replaceFirst(graph, "life = 3", "life = 99");
    replaceFirst(graph, "120", std::to_string(frames));

    const ScratchFolder folder;
    const std::filesystem::path file = folder.path / "sparks.procGraph";
    writeFile(file, graph);
    return medianRun(fmt::format("{} cook {}", program(), test::quoted(file)), /*runs=*/3).peakBytes;
}

/// The library keeps no decoded frames, so that each read decodes.
runtime::Asset openSparks(const std::filesystem::path& cache) {
    const auto library = runtime::Library::open(cache, {.decodedBytes = 0});
    return *library->find("sparks");
}

void decodeAllSparks(const std::filesystem::path& cache) {
    const runtime::Asset asset = openSparks(cache);
    for (std::size_t index = 0; index < asset.outputs()[0].frames; ++index) {
        if (!asset.frame("sparks", index)) {
            throw std::runtime_error("a frame of the sparks cannot be read");
        }
    }
}

std::string rawBytesOf(const runtime::Table& points) {
    std::string raw;
    for (const runtime::Column& column : points.columns) {
        raw.append(reinterpret_cast<const char*>(column.bytes.data()), column.bytes.size());
    }
    return raw;
}

std::string compressWithZstd(const std::string& raw) {
    std::string packed(ZSTD_compressBound(raw.size()), '\0');
    const std::size_t size = ZSTD_compress(packed.data(), packed.size(), raw.data(), raw.size(), ZSTD_CLEVEL_DEFAULT);
    packed.resize(size);
    return packed;
}

double secondsForZstdToDecode(const runtime::Asset& sparks) {
    std::vector<std::string> packedFrames;
    std::string raw;
    for (std::size_t index = 0; index < sparks.outputs()[0].frames; ++index) {
        const runtime::FramePtr frame = *sparks.frame("sparks", index);
        raw = rawBytesOf(frame->points);
        packedFrames.push_back(compressWithZstd(raw));
    }

    // All frames have the same size, so the last one's buffer takes each of them.
    const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
    const auto decodeAll = [&] {
        for (const std::string& packed : packedFrames) {
            ZSTD_decompressDCtx(context.get(), raw.data(), raw.size(), packed.data(), packed.size());
        }
    };
    return fastestOf(decodeAll, /*runs=*/5);
}

}  // namespace

void benchDecoding() {
    const ScratchFolder folder;
    mustRun(fmt::format("{} cook {}", program(), quotedSource("tests/examples/sparks.procGraph")), folder.path);
    const std::filesystem::path cache = folder.path / ".kiln";

    const double zstdSeconds = secondsForZstdToDecode(openSparks(cache));
    const double kilnSeconds = fastestOf([&] { decodeAllSparks(cache); }, /*runs=*/5);
    printComparison({.job = "decode",
                     .kilnSeconds = kilnSeconds,
                     .peer = "zstd on raw floats",
                     .peerSeconds = zstdSeconds,
                     .target = 2,
                     .note = "120 frames of 100,000 sparks, one thread"});
}

void benchLongSequence() {
    const double shorter = peakBytesOfSparks(120);
    const double longer = peakBytesOfSparks(1200);
    fmt::print("memory   120 frames peak at {} and 1,200 at {}: {:.2f} times (target under 1.3)\n",
               describeBytes(shorter), describeBytes(longer), longer / shorter);
}

void benchMixedScene() {
    const ScratchFolder folder;
    const Run run =
        mustRun(fmt::format("{} {} cache 20", program("bench_mixed"), quotedSource("samples")), folder.path);
    const std::string firstLine = run.out.substr(0, run.out.find('\n'));
    fmt::print("mixed    {} (target for the percentile 1.04 ms)\n", firstLine);
}

}  // namespace kiln::test
