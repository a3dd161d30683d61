// Pins what each version of each op makes. A result that changes needs a new version, or caches would serve the old
// one.
#include "math/parallel.h"
#include "nodes/node.h"
#include "support/report.h"

namespace kiln::test {

TEST_CASE("every op is documented, and makes what its version has always made on any number of threads") {
    const Json golden = Json::parse(readFile(sourcePath("tests/cooker/golden/ops.json")));
    CHECK(golden["ops"].size() == nodeTypes().size());
    for (const NodeType& type : nodeTypes()) {
        const graphs::NodeSpec& spec = type.spec;
        CAPTURE(spec.op);
        CHECK(spec.doc.ends_with('.'));
        for (const graphs::PortSpec& port : spec.ports) {
            CHECK(port.doc.ends_with('.'));
            CHECK_NOTHROW(port.defaultValue ? port.check(*port.defaultValue, {}) : void());
        }
        const std::string entry = spec.op + " " + std::to_string(spec.version);
        REQUIRE(golden["ops"].contains(entry));
        Json nodes = golden["nodes"];
        nodes["out"] = golden["ops"][entry]["ports"];
        nodes["out"]["op"] = spec.op;
        const std::string members = nodes.dump().substr(1, nodes.dump().size() - 2);
        // With another version of a library that shapes it, only the threads can be compared.
        const Json& known = golden["ops"][entry];
        std::string expected = known["content"];
        if (known.value("libraries", type.libraries) != type.libraries) {
            MESSAGE("no golden for ", spec.op, " with ", type.libraries);
            expected.clear();
        }
        for (const int threads : {1, 3}) {
            const Project project;
            std::filesystem::copy(sourcePath("tests/cooker/golden"), project.path());
            std::string content;
            withThreads(threads, [&] {
                content =
                    project.cook(graphOf(members, "", R"("timeline": { "fps": 24, "frames": 6 })")).output().content;
            });
            expected = expected.empty() ? content : expected;
            CHECK_MESSAGE(content == expected, "\"", entry, "\" now makes ", content);
        }
    }
}

TEST_CASE("the node reference is what the specs say") {
    CHECK_MESSAGE(Project().kiln("nodes --markdown").out == readFile(sourcePath("docs/nodes.md")), "run ./dev docs");
}

}  // namespace kiln::test
