// Tests the input that real projects have: other encodings and line ends, odd names, and files that are too large.
#include <fmt/core.h>
#include <fmt/printf.h>

#include <functional>
#include <map>

#include "support/report.h"

namespace kiln::test {
namespace {

/// A small project with one source of each kind, by file name.
const std::map<std::string, std::string> cleanFiles{{"g.procGraph", R"x({
  "procGraph": 1, "imports": ["parts/m.module"],
  "inputs": { "count": { "type": "int", "default": 3 }, "size": { "type": "vec3", "default": 1 } },
  "nodes": {
    "wind": { "op": "field.effect", "file": "parts/w.vector_field" },
    "block": { "op": "mesh.recipe", "file": "r.lpg", "with": { "copies": "$count" } },
    "out": { "op": "geo.set", "in": "@block", "code": "position = twice(position) * $size + sample(@wind, position)" }
  },
  "outputs": { "out": { "from": "@out" } }
}
)x"},
                                                    {"parts/m.module", "// Helpers.\nfn twice(p) = 2 * p\n"},
                                                    {"parts/w.vector_field",
                                                     "const float4 push = float4(1, 2, 3, 0);\n"
                                                     "void w(in vf_in in, out vf_out out)\n"
                                                     "{\n"
                                                     "  out.wind = in.wind + push;\n"
                                                     "}\n"},
                                                    {"r.lpg",
                                                     "import \"core:procedural_geom\"\n"
                                                     "import \"parts/e.evox\"\n"
                                                     "fn main(copies : i32 = 1) : Mesh {\n"
                                                     "  return sphere(SIDE, 8 + copies, 8);\n"
                                                     "}\n"},
                                                    {"parts/e.evox", "// Sizes.\ncomptime SIDE = 2;\n"},
                                                    {"r.lpg.meta", "lod_count = 2\nautolod1 = 0.5\n"},
                                                    {"r.mat", "{\n  \"color\": [1, 0, 0]\n}\n"},
                                                    {"p.json", "{\n  \"size\": [1, 2, 3]\n}\n"},
                                                    {"t.csv", "count\n160\n7\n"}};

using TextChange = std::function<std::string(const std::string&)>;

TextChange replacing(const std::string& from, const std::string& to) {
    return [from, to](const std::string& text) { return replaceAll(text, from, to); };
}

std::string unchanged(const std::string& text) { return text; }

std::string asSavedByNotepad(const std::string& text) { return asUtf16(replaceAll(text, "\n", "\r\n")); }

std::string withoutLastNewline(const std::string& text) { return text.substr(0, text.size() - 1); }

std::string asMergeConflict(const std::string& text) {
    return "<<<<<<< ours\n" + text + "=======\n" + text + ">>>>>>> theirs\n";
}

/// The digest of each asset on a line of its own, and then any errors.
std::string digestsOrErrors(const Project& project, const std::string& arguments) {
    const Run run = project.kiln(arguments + " --json");
    std::string result;
    for (const std::string& digest : digestsIn(Json::parse(run.out))) {
        result += digest + "\n";
    }
    return result + run.err;
}

/// Cooks the graph and the recipe of `cleanFiles`, and gives their digests or errors.
std::string cookGraphAndRecipe(const Project& project, const std::string& graphFile) {
    const std::string ofGraph = digestsOrErrors(project, "sweep " + graphFile + " --params p.json --table t.csv");
    const std::string ofRecipe = digestsOrErrors(project, "cook r");
    return ofGraph + ofRecipe;
}

void writeCleanFiles(const Project& project) {
    for (const auto& [name, text] : cleanFiles) {
        project.write(name, text);
    }
}

std::string cookWithAllFilesChanged(const TextChange& changeText, const TextChange& changeName = unchanged) {
    const Project project;
    for (const auto& [name, text] : cleanFiles) {
        project.write(changeName(name), changeText(text));
    }
    return cookGraphAndRecipe(project, changeName("g.procGraph"));
}

std::string cookWithOneFileReplaced(const std::string& name, const std::string& text) {
    const Project project;
    writeCleanFiles(project);
    project.write(name, text);
    return cookGraphAndRecipe(project, "g.procGraph");
}

std::string graphThatCallsOnce(const std::string& graph) {
    return graphOf(fmt::sprintf(R"("out": { "op": "graph.call", "graph": "%s" })", graph));
}

std::string graphThatCallsAThousandTimes(const std::string& graph) {
    return graphOf(fmt::sprintf(R"("out": { "op": "graph.each", "count": 1000, "graph": "%s" })", graph));
}

Run runWithLittleMemory(const Project& project, const std::string& arguments) {
    // AddressSanitizer cannot start within a limit on the address space.
    if (isSanitized) {
        return project.kiln(arguments + " --max-memory 1G");
    }
    return project.run("ulimit -v 1000000; " + program() + " " + arguments);
}

}  // namespace

TEST_CASE("files as people save them give the clean files' digests") {
    constexpr std::size_t digestLineLength = 65;
    const std::string clean = cookWithAllFilesChanged(unchanged);
    REQUIRE_MESSAGE(clean.size() == 3 * digestLineLength, clean);

    const std::vector<TextChange> textChanges{
        withByteOrderMark,
        asSavedByNotepad,
        replacing("\n", "\r\n"),
        replacing("\n", "\r"),
        replacing(" ", "\t"),
        replacing("]\n}", "],\n}"),
        replacing("160", "160.0"),
        replacing("\": 3 ", "\": 3.0 "),
        replacing("\"parts/", "\"parts\\\\"),
        withoutLastNewline,
    };
    for (const TextChange& change : textChanges) {
        CHECK(cookWithAllFilesChanged(change) == clean);
    }

    // These rename files, and also every mention of them in other files.
    const std::vector<TextChange> renamings{
        replacing("parts/", "pi\u00E8ces \u90E8\u54C1/"),
        replacing(".procGraph", ".PROCGRAPH"),
        replacing(".module", ".Module"),
        replacing(".vector_field", ".VECTOR_FIELD"),
        replacing(".evox", ".EVOX"),
        replacing(".lpg", ".LPG"),
    };
    for (const TextChange& renaming : renamings) {
        CHECK(cookWithAllFilesChanged(renaming, renaming) == clean);
    }
    CHECK(cookWithAllFilesChanged(unchanged, replacing(".mat", ".MAT")) == clean);
    CHECK(cookWithAllFilesChanged(unchanged, replacing(".meta", ".META")) == clean);
}

TEST_CASE("errors name LFS pointers, merge conflicts, curly quotes and decimal commas") {
    const std::string lfsPointer = "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1\n";
    for (const auto& [name, text] : cleanFiles) {
        INFO(std::string(name));
        CHECK_SAYS(cookWithOneFileReplaced(name, lfsPointer), "Git LFS");
        CHECK_SAYS(cookWithOneFileReplaced(name, asMergeConflict(text)), "merge");

        if (contains(text, "\"")) {
            CHECK_SAYS(cookWithOneFileReplaced(name, replaceAll(text, "\"", "\u201D")), "curly");
        }
    }

    const Project project;
    writeCleanFiles(project);
    CHECK_SAYS(project.kiln("cook g -p size=0,5").err, "0.5");
}

TEST_CASE("each limit is refused at once, in a process with little memory") {
    const Project project;
    const std::string cube = R"("out": { "op": "mesh.cube" })";
    const std::string brackets = std::string(100'000, '(') + "1";
    project.write("long.procGraph", graphOf(cube) + std::string(16 << 20, ' '));
    project.write("nested.procGraph", std::string(100'000, '['));
    project.write("brackets.procGraph",
                  graphOf(fmt::sprintf(R"("out": { "op": "mesh.cube", "size": "%s" })", brackets)));
    project.write("frames.procGraph", graphOf(cube, /*outputKeys=*/"", timelineOf(1, 100001)));

    project.write("deep0.procGraph", graphOf(cube));
    for (int depth = 1; depth < 34; ++depth) {
        const std::string callee = fmt::format("deep{}", depth - 1);
        project.write(fmt::format("deep{}.procGraph", depth), graphThatCallsOnce(callee));
    }

    project.write("many.procGraph", graphThatCallsAThousandTimes("deep0"));
    project.write("more.procGraph", graphThatCallsAThousandTimes("many"));

    const std::string hugeCount = R"("inputs": { "n": { "type": "int", "default": 200000000 } })";
    project.write("large.procGraph",
                  graphOf(R"("out": { "op": "points.random", "count": "$n" })", /*outputKeys=*/"", hugeCount));

    const std::vector<Refusal> refusals{
        {"cook long", "16 MiB"},
        {"cook nested", "200"},
        {"cook brackets", "200"},
        {"cook deep33", "32"},
        {"cook more", "100,000"},
        {"cook frames", "100000"},
        {"sweep large --vary n=0..1000000", "1,000,000"},
        {"cook large", "--max-memory"},
    };
    for (const Refusal& refusal : refusals) {
        const Run run = runWithLittleMemory(project, refusal.input);
        CHECK_MESSAGE(run.status == 1, refusal.input, run.err);
        CHECK_SAYS(run.err, refusal.message);
    }
}

TEST_CASE("no name in a graph leads a file out of the cache or -o") {
    const Project project;
    project.write("a/b/secret.glsl", "");
    project.write("a/b/c/g.mat", R"({ "shader": "../secret.glsl" })");
    const std::string inputs = R"("inputs": { "name": { "type": "string", "default": "a" } })";
    project.write("a/b/c/g.procGraph", graphOf(R"("out": { "op": "mesh.cube" })", /*outputKeys=*/"", inputs));
    project.write("a/b/c/output.procGraph", R"({ "procGraph": 1,
        "nodes": { "n": { "op": "mesh.cube" } },
        "outputs": { "../../x": { "from": "@n" } } })");
    project.write("a/b/c/material.procGraph", graphOf(R"(
        "cube": { "op": "mesh.cube" },
        "out": { "op": "mesh.material", "in": "@cube", "name": "../../x" })"));
    project.write("a/b/c/...procGraph", graphOf(R"("out": { "op": "mesh.cube" })"));
    const std::size_t sourceCount = project.filesIn("").size();

    const std::vector<std::string> commands{
        "sweep g.procGraph --vary name=../../x,/tmp/x,..",
        "export g.procGraph --as gltf --vary name=../../x,..",
        "cook output",
        "cook material --write-materials",
        "cook ...procGraph",
        "export ...procGraph --as gltf",
    };
    for (const std::string& command : commands) {
        shell(program() + " " + command + " --cache cache -o out", project.path("a/b/c"));
    }

    const std::size_t outputCount = project.filesIn("a/b/c/out").size();
    const std::size_t cacheCount = project.filesIn("a/b/c/cache").size();
    CHECK(outputCount > 5);
    CHECK(project.filesIn("").size() == sourceCount + outputCount + cacheCount);
}

}  // namespace kiln::test
