#include "fuzz/targets.h"

#include "cache/records.h"
#include "cache/stored_value.h"
#include "common/format_error.h"
#include "eval/pack.h"
#include "eval/planner.h"
#include "gltf/gltf_reader.h"
#include "image/height_file.h"
#include "kiln/runtime.h"
#include "obj/obj_reader.h"
#include "ops/mesh/import.h"
#include "procgraph/bake_list.h"
#include "procgraph/param_table.h"
#include "recipe/run.h"
#include "runtime/sequence_reader.h"
#include "support/process.h"
#include "vox/vox_reader.h"

namespace kiln::test {
namespace {

namespace fs = std::filesystem;
using runtime::bytesOf;
using Seeds = std::vector<std::string>;

constexpr std::size_t largestFrame = 1U << 20U;

/// Text readers take files, which may name their neighbours.
const fs::path& folder() {
    static const ScratchFolder scratch;
    [[maybe_unused]] static const bool isFilled = [] {
        for (const char* source : {"tests/cooker/golden", "tests/frozen/1"}) {
            fs::copy(sourcePath(source), scratch.path, fs::copy_options::recursive);
        }
        writeFile(scratch.path / "user.procGraph",
                  R"({ "procGraph": 1, "imports": ["f.module"], "inputs": { "n": { "type": "int", "default": 1 },
            "v": { "type": "vec3", "default": 1 }, "c": { "type": "color", "default": 1 }, "s": { "type": "string", "default": "" } },
            "nodes": { "cube": { "op": "mesh.cube" }, "out": { "op": "geo.set", "in": "@cube", "code": { "file": "f.step" } } }, "outputs": { "out": { "from": "@out" } } })");
        return true;
    }();
    return scratch.path;
}

std::function<Seeds()> filesEndingIn(const std::string& ending) {
    return [ending] {
        Seeds seeds;
        for (const char* source : {"samples", "tests"}) {
            for (const auto& item : fs::recursive_directory_iterator(sourcePath(source))) {
                if (item.path().string().ends_with(ending) && item.is_regular_file() && item.file_size() < 6000) {
                    seeds.push_back(readFile(item.path()));
                }
            }
        }
        std::ranges::sort(seeds);
        return seeds;
    };
}

std::function<Seeds()> just(const std::string& seed) {
    return [seed] { return Seeds{seed}; };
}

/// The files of a fresh cook of every kind of output that start so.
std::function<Seeds()> cookedStartingWith(const std::string& start) {
    return [start] {
        Sources sources;
        const Request request{sources.workspace.graph(folder() / "kinds.procGraph"), {}, folder() / "fresh"};
        packAssets(cook(sources, {&request, 1}), folder() / "fresh/all.kpack");
        Seeds seeds;
        for (const auto& item : fs::recursive_directory_iterator(request.cache)) {
            if (item.is_regular_file() && readFile(item.path()).starts_with(start)) {
                seeds.push_back(readFile(item.path()));
            }
        }
        std::ranges::sort(seeds);
        return seeds;
    };
}

template <class Read>
FuzzTarget target(const Read& read, std::function<Seeds()> seeds) {
    return {[read](const std::string& bytes) {
                try {
                    read(bytes);
                } catch (const graphs::InputError& error) {
                    std::ranges::for_each(error.diagnostics().all(), graphs::render);
                } catch (const formats::FormatError&) {  // NOLINT(bugprone-empty-catch): refusing is right.
                } catch (const runtime::Failure&) {      // NOLINT(bugprone-empty-catch)
                } catch (const CookError&) {             // NOLINT(bugprone-empty-catch)
                }
            },
            std::move(seeds)};
}

/// Saves the bytes under a name, and uses a graph that reads that file.
template <class Use>
FuzzTarget textTarget(const std::string& name, const std::string& graph, std::function<Seeds()> seeds, Use use) {
    return target(
        [=](const std::string& bytes) {
            for (const char* empty : {"f.module", "f.step", "coil.lpg.meta"}) {
                writeFile(folder() / empty, "");
            }
            writeFile(folder() / "user.mat", "{}");
            writeFile(folder() / name, bytes);
            Sources sources;
            use(sources, sources.workspace.graph(folder() / graph));
        },
        std::move(seeds));
}

void plan(Sources& sources, const graphs::GraphPtr& graph) { makePlan(sources, graph, {}); }

void runRecipe(Sources& sources, const graphs::GraphPtr& graph) {
    const auto planned = makePlan(sources, graph, {});
    const graphs::recipe::Program& program = *graph->nodes[0].arguments[0].recipe;
    std::vector<graphs::Constant> inputs;
    std::ranges::transform(program.inputs, std::back_inserter(inputs),
                           [&](const graphs::PortSpec& input) { return planned->params.at(input.name); });
    recipe::run(program, inputs, "",
                [polls = 0]() mutable { ++polls > 1 ? throw CookError("it has run for long enough") : void(); });
}

void readPack(const std::string& bytes) {
    const auto library = runtime::Library::openMemory({bytesOf(bytes), nullptr}, {.largestFrame = largestFrame});
    const auto asset = library ? library->find("kinds") : library.error();
    for (const runtime::Output& output : asset ? std::span(asset->outputs()) : std::span<const runtime::Output>()) {
        for (std::size_t index = 0; index < std::min(output.frames, 4U); ++index) {
            if (const auto frame = asset->frame(output.name, index, index % output.levels.size())) {
                runtime::forEachPlacement(**frame, [](const runtime::Placement&) {});
                runtime::voxelsOf(**frame);
                runtime::sampleField(output, **frame, {0, 0, 0});
            }
        }
    }
}

void readSequence(const std::string& bytes) {
    runtime::SequenceReader reader({bytesOf(bytes), nullptr}, largestFrame);
    for (std::size_t index = 0; index < std::min<std::size_t>(reader.frameCount(), 8); ++index) {
        reader.read(index);
    }
}

const std::string wedge =
    "mtllib m.mtl\nv 0 0 0\nv 1 0 0 1 0 0\nv 0 1 0\nv 1 1 1\nvt 0 1\nvn 0 0 1\nusemtl a\ns 1\nf 1/1/1 2/1/1 -1/1/1 "
    "3/1/1\n";
const std::string paint = "newmtl a\nKd 1 0 0\nNs 10\nd 0.5\nKe 1 1 1\nmap_Kd -s 1 1 1 t.png\n";

void readObj(const std::string& model, const std::string& materials) {
    meshFrom(formats::readObj(model, [&](const std::string&) { return bytesOf(materials); }), 60, "");
}

}  // namespace

const std::map<std::string, FuzzTarget>& fuzzTargets() {
    static const std::map<std::string, FuzzTarget> all{
        {"graph", textTarget("f.procGraph", "f.procGraph", filesEndingIn(".procGraph"), plan)},
        {"module", textTarget("f.module", "user.procGraph", filesEndingIn(".module"), plan)},
        {"code", textTarget("f.step", "user.procGraph",
                            just("let a = [1, 2.5][index] * $n; color = $s == 'a' ? '#fff' : ramp([$c, vec4(a)], "
                                 "fbm($v, 3))\nk = int(id << 2) % 3; position.xz += nearest(@cube, normal).uv"),
                            plan)},
        {"material", textTarget("user.mat", "user.procGraph", filesEndingIn(".mat"), plan)},
        {"table",
         textTarget("f.csv", "user.procGraph", just("Title\nn;v;c;s\n1;\"[1,2,3]\";#fff;\"a\"\"b\"\n2,0;4;1;\n"),
                    [](Sources& sources, const graphs::GraphPtr& graph) {
                        readParamTable(sources.workspace.text(folder() / "f.csv", {}), *graph);
                    })},
        {"bake_list",
         target(
             [](const std::string& bytes) {
                 writeFile(folder() / "package/kiln.json", bytes);
                 fs::copy_file(folder() / "kinds.procGraph", folder() / "package/kinds.procGraph",
                               fs::copy_options::skip_existing);
                 Sources sources;
                 readBakeList(folder() / "package", sources.workspace);
             },
             just(
                 R"({ "budget": { "bytes": "8M" }, "bake": ["kinds", { "graph": "kinds", "vary": { "side": "1..3:0.5" }, "export": "ply" }, { "graph": "kinds", "with": { "side": 2 } }] })"))},
        {"vector_field",
         target([](const std::string& bytes) { graphs::parseVectorField(graphs::decodeSource("f", bytes)); },
                filesEndingIn(".vector_field"))},
        {"recipe", textTarget("f.lpg", "f.lpg", filesEndingIn(".lpg"), runRecipe)},
        {"meta", textTarget("coil.lpg.meta", "coil.lpg", filesEndingIn(".meta"), plan)},
        {"obj", target([](const std::string& bytes) { readObj(bytes, "newmtl a\n"); }, just(wedge))},
        {"mtl", target([](const std::string& bytes) { readObj(wedge, bytes); }, just(paint))},
        {"gltf", target(
                     [](const std::string& bytes) {
                         meshFrom(formats::readGltf(bytesOf(bytes), [&](const std::string&) { return bytesOf(bytes); }),
                                  60, "");
                     },
                     cookedStartingWith("glTF"))},
        {"vox", target([](const std::string& bytes) { formats::readVox(bytesOf(bytes), 1); }, filesEndingIn(".vox"))},
        {"pack", target(readPack, cookedStartingWith("KPAK"))},
        {"sequence", target(readSequence, cookedStartingWith("KSEQ"))},
        {"manifest", target([](const std::string& bytes) { runtime::decodeManifest(bytes); },
                            cookedStartingWith("{\"kilnManifest"))},
        {"record",
         target(
             [](const std::string& bytes) { filesOfRecord(runtime::sealEntry("record", bytes), "k"); },
             just(
                 R"({"key":"k","manifest":"","object":{"digest":"00","bytes":1,"checksum":"00"},"warnings":[{"node":"","level":1,"message":"","suggestion":""}]})"))},
        {"value", target([](const std::string& bytes) { decodeValue(bytesOf(bytes)); }, cookedStartingWith("KVAL"))},
    };
    return all;
}

}  // namespace kiln::test
