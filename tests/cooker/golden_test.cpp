// Pins what each version of each op makes. A result that changes needs a new version, or caches would serve the old
// one.
#include "eval/planner.h"
#include "math/parallel.h"
#include "nodes/node.h"
#include "procgraph/package.h"
#include "support/samples.h"

namespace kiln::test {
namespace {

void checkDocsAndDefaults(const graphs::NodeSpec& spec) {
    CHECK(spec.doc.ends_with('.'));
    for (const graphs::PortSpec& port : spec.ports) {
        CHECK(port.doc.ends_with('.'));
        if (port.defaultValue) {
            CHECK_NOTHROW(port.check(*port.defaultValue, {}));
        }
    }
}

/// A graph of the golden file's shared nodes, and of the op with the given ports as the node `out`.
std::string goldenGraphOf(Json nodes, const std::string& op, const Json& ports) {
    nodes["out"] = ports;
    nodes["out"]["op"] = op;
    const std::string object = nodes.dump();
    const std::string withoutBraces = object.substr(1, object.size() - 2);
    return graphOf(withoutBraces, /*outputKeys=*/"", timelineOf(24, 6));
}

std::string contentOnThreads(const std::string& graph, int threads) {
    const Project project;
    std::filesystem::copy(sourcePath("tests/cooker/golden"), project.path());
    std::string content;
    withThreads(threads, [&] { content = project.cook(graph).output().content; });
    return content;
}

/// Notes an asset's digest under the keys of its outputs. What Bullet shapes differs between CPUs, and is left out.
void addDigestByKey(const std::filesystem::path& graphFile, const std::string& digest, Json& digestsByKey) {
    Sources sources;
    const auto plan = makePlan(sources, sources.workspace.graph(graphFile), /*params=*/{});
    std::string keys;
    for (const Product* output : plan->outputs) {
        keys += output->key;
        for (const PlanNode* node : output->nodes) {
            if (std::ranges::count(node->type->shapers, Shaper::Bullet) > 0) {
                return;
            }
        }
    }
    constexpr std::size_t shownDigits = 16;
    digestsByKey[sha256(keys).substr(0, shownDigits)] = digest.substr(0, shownDigits);
}

Json digestsOfGoldensByKey() {
    Json digestsByKey = Json::object();
    const Json golden = Json::parse(readFile(sourcePath("tests/cooker/golden/ops.json")));
    for (const auto& [entry, known] : golden["ops"].items()) {
        const Project project;
        std::filesystem::copy(sourcePath("tests/cooker/golden"), project.path());
        const std::string op = entry.substr(0, entry.find(' '));
        const Cooked cooked = project.cook(goldenGraphOf(golden["nodes"], op, known["ports"]));
        addDigestByKey(project.path("g.procGraph"), cooked.asset.digest(), digestsByKey);
    }
    for (const Json& asset : cookedSamples()["assets"]) {
        const auto file = graphs::AssetNames().findGraph(sourcePath("samples"), asset["name"], /*namedAt=*/{});
        addDigestByKey(file, asset["digest"], digestsByKey);
    }
    return digestsByKey;
}

}  // namespace

TEST_CASE("no golden of an op or a sample changes while its key stays") {
    const Json known = Json::parse(readFile(sourcePath("tests/cooker/digests_by_key.json")));
    const Json made{{"libraries", versionsOfAllLibraries()}, {"digests", digestsOfGoldensByKey()}};

    bool anyIsStale = false;
    for (const auto& [key, digest] : made["digests"].items()) {
        if (known["digests"].value(key, digest) != digest) {
            anyIsStale = true;
        }
    }
    REQUIRE_MESSAGE(!anyIsStale,
                    "a result has changed under the same key, so caches would serve the old one. Leave "
                    "digests_by_key.json as it is, and raise the op's version or one in versions/versions.cpp.");

    const std::filesystem::path renewed = std::filesystem::path(KILN_BUILD) / "digests_by_key.json";
    writeFile(renewed, made.dump(2) + "\n");
    if (known["libraries"] == made["libraries"]) {
        CHECK_MESSAGE((known == made), "keys have changed: copy ", renewed.string(), " to tests/cooker");
    } else {
        MESSAGE("no keys are known for ", versionsOfAllLibraries());
    }
}

TEST_CASE("every op is documented, and makes what its version has always made on any number of threads") {
    const Json golden = Json::parse(readFile(sourcePath("tests/cooker/golden/ops.json")));
    CHECK(golden["ops"].size() == nodeTypes().size());
    for (const NodeType& type : nodeTypes()) {
        const graphs::NodeSpec& spec = type.spec;
        CAPTURE(spec.op);
        checkDocsAndDefaults(spec);

        const std::string entry = spec.op + " " + std::to_string(spec.version);
        REQUIRE(golden["ops"].contains(entry));

        const Json& known = golden["ops"][entry];
        const std::string graph = goldenGraphOf(golden["nodes"], spec.op, known["ports"]);
        const std::string onOneThread = contentOnThreads(graph, 1);
        const std::string onThreeThreads = contentOnThreads(graph, 3);

        // If another version of a library shapes the op's result, only the two thread counts can be compared.
        std::string expected = known["content"];
        const bool hasSameLibraries = known.value("libraries", type.shaperVersions()) == type.shaperVersions();
        if (!hasSameLibraries) {
            MESSAGE("no golden for ", spec.op, " with ", type.shaperVersions());
            expected = onOneThread;
        }
        CHECK_MESSAGE(onOneThread == expected, "\"", entry, "\" now makes ", onOneThread);
        CHECK_MESSAGE(onThreeThreads == expected, "\"", entry, "\" now makes ", onThreeThreads);
    }
}

TEST_CASE("the node reference is what the specs say") {
    const Run generated = Project().kiln("nodes --markdown");
    CHECK_MESSAGE(generated.out == readFile(sourcePath("docs/nodes.md")), "run ./dev docs");
}

}  // namespace kiln::test
