#include "support/report.h"

namespace kiln::test {
namespace {

const std::map<std::string, std::string> cleanFiles{
    {"g.procGraph", R"x({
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
     "const float4 push = float4(1, 2, 3, 0);\nvoid w(in vf_in in, out vf_out out)\n{\n  out.wind = in.wind + "
     "push;\n}\n"},
    {"r.lpg",
     "import \"core:procedural_geom\"\nimport \"parts/e.evox\"\nfn main(copies : i32 = 1) : Mesh {\n  return "
     "sphere(SIDE, 8 + copies, 8);\n}\n"},
    {"parts/e.evox", "// Sizes.\ncomptime SIDE = 2;\n"},
    {"r.lpg.meta", "lod_count = 2\nautolod1 = 0.5\n"},
    {"r.mat", "{\n  \"color\": [1, 0, 0]\n}\n"},
    {"p.json", "{\n  \"size\": [1, 2, 3]\n}\n"},
    {"t.csv", "count\n160\n7\n"}};

std::string replaced(std::string text, const std::string& from, const std::string& to) {
    for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
        text.replace(at, from.size(), to);
    }
    return text;
}

using Change = std::function<std::string(const std::string&)>;

/// The digests, or else the errors, after a change to one file or to all.
std::string resultWith(const Change& change, const std::string& only = "", const Change& rename = std::identity()) {
    const Project project;
    for (const auto& [name, text] : cleanFiles) {
        project.write(rename(name), only.empty() || only == name ? change(text) : text);
    }
    std::string result;
    for (const std::string& command :
         {"sweep " + rename("g.procGraph") + " --params p.json --table t.csv", std::string("cook r")}) {
        const Run run = project.kiln(command + " --json");
        const Json printed = Json::parse(run.out);
        std::ranges::for_each(printed["assets"],
                              [&](const Json& asset) { result += asset["digest"].get<std::string>() + "\n"; });
        result += run.err;
    }
    return result;
}

}  // namespace

TEST_CASE("files as people save them give the clean files' digests") {
    const std::string clean = resultWith(std::identity());
    REQUIRE_MESSAGE(clean.size() == 3 * 65, clean);
    const auto swapping = [](const std::string& from, const std::string& to) -> Change {
        return [=](const std::string& text) { return replaced(text, from, to); };
    };
    const auto asUtf16 = [](const std::string& text) {
        std::string wide = "\xFF\xFE";
        std::ranges::for_each(replaced(text, "\n", "\r\n"), [&](char letter) { wide += {letter, '\0'}; });
        return wide;
    };
    for (const Change& change : std::vector<Change>{
             [](const std::string& text) { return "\xEF\xBB\xBF" + text; }, asUtf16, swapping("\n", "\r\n"),
             swapping("\n", "\r"), swapping(" ", "\t"), swapping("]\n}", "],\n}"), swapping("160", "160.0"),
             swapping("\": 3 ", "\": 3.0 "), swapping("\"parts/", "\"parts\\\\"),
             [](const std::string& text) { return text.substr(0, text.size() - 1); }}) {
        CHECK(resultWith(change) == clean);
    }
    for (const Change& change : {swapping("parts/", "pi\u00E8ces \u90E8\u54C1/"), swapping(".procGraph", ".PROCGRAPH"),
                                 swapping(".module", ".Module"), swapping(".vector_field", ".VECTOR_FIELD"),
                                 swapping(".evox", ".EVOX"), swapping(".lpg", ".LPG")}) {
        CHECK(resultWith(change, "", change) == clean);
    }
    CHECK(resultWith(std::identity(), "", swapping(".mat", ".MAT")) == clean);
    CHECK(resultWith(std::identity(), "", swapping(".meta", ".META")) == clean);
}

TEST_CASE("what stands in place of a file, or cannot be told, is named") {
    for (const auto& [name, text] : cleanFiles) {
        CAPTURE(name);
        CHECK_SAYS(
            resultWith(
                [](const std::string&) { return "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1\n"; },
                name),
            "Git LFS");
        CHECK_SAYS(resultWith(
                       [](const std::string& own) {
                           return ("<<<<<<< ours\n" + own).append("=======\n").append(own).append(">>>>>>> theirs\n");
                       },
                       name),
                   "merge");
        if (contains(text, "\"")) {
            CHECK_SAYS(resultWith([](const std::string& own) { return replaced(own, "\"", "\u201D"); }, name), "curly");
        }
    }
    const Project project;
    std::ranges::for_each(cleanFiles, [&](const auto& file) { project.write(file.first, file.second); });
    CHECK_SAYS(project.kiln("cook g -p size=0,5").err, "0.5");
}

TEST_CASE("each limit is refused at once, in a process with little memory") {
    const Project project;
    const std::string cube = R"("out": { "op": "mesh.cube" })";
    const auto calling = [](const std::string& graph, const std::string& more = "") {
        return graphOf(R"("out": { "op": "graph.)" + (more.empty() ? "call\"" : "each\"" + more) + R"(, "graph": ")" +
                       graph + "\" }");
    };
    project.write("long.procGraph", graphOf(cube) + std::string(16 << 20, ' '));
    project.write("nested.procGraph", std::string(100'000, '['));
    project.write("brackets.procGraph",
                  graphOf(R"("out": { "op": "mesh.cube", "size": ")" + std::string(100'000, '(') + "1\" }"));
    for (int depth = 0; depth < 34; ++depth) {
        project.write("deep" + std::to_string(depth) + ".procGraph",
                      depth == 0 ? graphOf(cube) : calling("deep" + std::to_string(depth - 1)));
    }
    project.write("many.procGraph", calling("deep0", R"(, "count": 1000)"));
    project.write("more.procGraph", calling("many", R"(, "count": 1000)"));
    project.write("frames.procGraph", graphOf(cube, "", R"("timeline": { "fps": 1, "frames": 100001 })"));
    project.write("large.procGraph", graphOf(R"("out": { "op": "points.random", "count": "$n" })", "",
                                             R"("inputs": { "n": { "type": "int", "default": 200000000 } })"));
    for (const auto& [command, limit] : {std::pair("cook long", "16 MiB"),
                                         {"cook nested", "200"},
                                         {"cook brackets", "200"},
                                         {"cook deep33", "32"},
                                         {"cook more", "100,000"},
                                         {"cook frames", "100000"},
                                         {"sweep large --vary n=0..1000000", "1,000,000"},
                                         {"cook large", "--max-memory"}}) {
        // AddressSanitizer cannot start within such a limit.
        const Run run = shell(isSanitized ? program() + " " + command + " --max-memory 1G"
                                          : "ulimit -v 1000000; " + program() + " " + command,
                              project.path());
        CHECK_MESSAGE(run.status == 1, command, run.err);
        CHECK_SAYS(run.err, limit);
    }
}

TEST_CASE("no name in a graph leads a file out of the cache or -o") {
    const Project project;
    project.write("a/b/secret.glsl", "");
    project.write("a/b/c/g.mat", R"({ "shader": "../secret.glsl" })");
    const std::string inputs = R"("inputs": { "name": { "type": "string", "default": "a" } })";
    project.write("a/b/c/g.procGraph", graphOf(R"("out": { "op": "mesh.cube" })", "", inputs));
    project.write(
        "a/b/c/output.procGraph",
        R"({ "procGraph": 1, "nodes": { "n": { "op": "mesh.cube" } }, "outputs": { "../../x": { "from": "@n" } } })");
    project.write(
        "a/b/c/material.procGraph",
        graphOf(
            R"("cube": { "op": "mesh.cube" }, "out": { "op": "mesh.material", "in": "@cube", "name": "../../x" })"));
    project.write("a/b/c/...procGraph", graphOf(R"("out": { "op": "mesh.cube" })"));
    const std::size_t sources = project.filesIn("").size();
    for (const char* command :
         {"sweep g.procGraph --vary name=../../x,/tmp/x,..", "export g.procGraph --as gltf --vary name=../../x,..",
          "cook output", "cook material --write-materials", "cook ...procGraph", "export ...procGraph --as gltf"}) {
        shell(program() + " " + command + " --cache cache -o out", project.path("a/b/c"));
    }
    CHECK(project.filesIn("a/b/c/out").size() > 5);
    CHECK(project.filesIn("").size() ==
          sources + project.filesIn("a/b/c/out").size() + project.filesIn("a/b/c/cache").size());
}

}  // namespace kiln::test
