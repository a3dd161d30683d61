#include <fmt/core.h>
#include <zstd.h>

#include "bench/measure.h"
#include "kiln/runtime.h"
#include "values/array.h"

namespace kiln::test {
namespace {

std::string sparksFor(int frames) {
    std::string graph = readFile(sourcePath("tests/examples/sparks.procGraph"));
    graph.replace(graph.find("life = 3"), 8, "life = 99");
    return graph.replace(graph.find("120"), 3, std::to_string(frames));
}

}  // namespace

void decoding() {
    const ScratchFolder folder;
    mustRun(fmt::format("{} cook {}", program(), test::quoted(sourcePath("tests/examples/sparks.procGraph"))),
            folder.path);
    const auto readAll = [&](const std::function<void(const runtime::Table&)>& use) {
        const runtime::Asset asset =
            *runtime::Library::open(folder.path / ".kiln", {.decodedBytes = 0})->find("sparks");
        for (std::size_t index = 0; index < asset.outputs()[0].frames; ++index) {
            use((*asset.frame("sparks", index))->points);
        }
    };
    std::vector<std::string> compressed;
    std::string raw;
    readAll([&](const runtime::Table& points) {
        raw.clear();
        for (const runtime::Column& column : points.columns) {
            raw.append(reinterpret_cast<const char*>(column.bytes.data()), column.bytes.size());
        }
        std::string& packed = compressed.emplace_back(ZSTD_compressBound(raw.size()), '\0');
        packed.resize(ZSTD_compress(packed.data(), packed.size(), raw.data(), raw.size(), ZSTD_CLEVEL_DEFAULT));
    });
    const std::unique_ptr<ZSTD_DCtx, std::size_t (*)(ZSTD_DCtx*)> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
    const double peer = fastestOf(
        [&] {
            for (const std::string& packed : compressed) {
                ZSTD_decompressDCtx(context.get(), raw.data(), raw.size(), packed.data(), packed.size());
            }
        },
        5);
    printRatio("decode", fastestOf([&] { readAll([](const runtime::Table&) {}); }, 5), "zstd on raw floats", peer, 2,
               "120 frames of 100,000 sparks, one thread");
}

void longSequence() {
    const ScratchFolder folder;
    const auto peakFor = [&](int frames) {
        writeFile(folder.path / "sparks.procGraph", sparksFor(frames));
        return median(fmt::format("{} cook {}", program(), test::quoted(folder.path / "sparks.procGraph")), 3)
            .peakBytes;
    };
    const double shorter = peakFor(120);
    const double longer = peakFor(1200);
    fmt::print("memory   120 frames peak at {} and 1,200 at {}: {:.2f} times (target under 1.3)\n",
               describeBytes(shorter), describeBytes(longer), longer / shorter);
}

void mixedScene() {
    const Run run = mustRun(fmt::format("{} {} cache 20", program("bench_mixed"), test::quoted(sourcePath("samples"))),
                            ScratchFolder().path);
    fmt::print("mixed    {} (target for the percentile 1.04 ms)\n", run.out.substr(0, run.out.find('\n')));
}

}  // namespace kiln::test
