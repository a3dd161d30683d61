// Pins what each version of each op makes. A result that changes needs a new version, or caches would serve the old
// one.
#include "math/parallel.h"
#include "nodes/node.h"
#include "support/report.h"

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
    return graphOf(withoutBraces, "", timelineOf(24, 6));
}

std::string contentOnThreads(const std::string& graph, int threads) {
    const Project project;
    std::filesystem::copy(sourcePath("tests/cooker/golden"), project.path());
    std::string content;
    withThreads(threads, [&] { content = project.cook(graph).output().content; });
    return content;
}

}  // namespace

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
        const bool hasSameLibraries = known.value("libraries", type.libraries) == type.libraries;
        if (!hasSameLibraries) {
            MESSAGE("no golden for ", spec.op, " with ", type.libraries);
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
