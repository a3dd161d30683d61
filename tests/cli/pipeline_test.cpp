#include "support/sweeps.h"

namespace kiln::test {
namespace {

namespace fs = std::filesystem;

void writePackage(const Project& project, const std::string& seeds = "1..2", const std::string& budget = "{}") {
    writeSweptGraph(project);
    project.write("land/tile.procGraph",
                  graphOf(R"("out": { "op": "mesh.grid", "size": "9 + $chunk_x + $chunk_z / 10" })", "",
                          R"("inputs": { "chunk_x": { "type": "int" }, "chunk_z": { "type": "int" } })"));
    project.write("props/box.procGraph", graphOf(R"("out": { "op": "mesh.cube" })"));
    project.write(
        "kiln.json",
        R"({ "budget": { "bytes": "1M" }, "bake": ["props", { "graph": "land.tile", "chunks": { "x": [-1, 1], "z": [0, 1] } },
        { "graph": "g", "with": { "rings": 5 }, "vary": { "seed": ")" +
            seeds + R"(" }, "budget": )" + budget + "}] }");
}

/// Later than anything that was written before, even where the clock is coarse.
void edit(const Project& project, const std::string& name, const std::string& text) {
    shell("sleep 0.02", ".");
    project.write(name, text);
}

}  // namespace

TEST_CASE("a bare cook or pack takes the bake list, whose budgets fail it") {
    const Project project;
    CHECK(project.kiln("cook").status == 2);
    project.write("kiln.json", "{}");
    CHECK_SAYS(project.kiln("cook").err, "has no bake list");
    writePackage(project);
    CHECK(report(project, "cook -o out")["assets"].size() == 9);
    for (const char* file : {"props.box/out.glb", "land.tile/chunk_x=-1,chunk_z=1/out.glb", "g/seed=2/rock.lod1.glb"}) {
        CHECK(fs::exists(project.path("out") / file));
    }
    CHECK(report(project, "cook --shard 1/2")["assets"].size() == 5);
    CHECK(shell("cd props && " + program() + " pack -o ../all.kpack", project.path()).status == 0);
    CHECK(runtime::Library::open(project.path("all.kpack"))->variants("land.tile")->size() == 6);

    for (const std::string budget : {"triangles", "bytes", "lod_error"}) {
        writePackage(project, "1..2", R"({ ")" + budget + R"(": 0 })");
        const Run over = project.kiln("cook");
        CHECK(over.status == 1);
        CHECK_SAYS(over.err, "kiln.json:2:");
        CHECK_SAYS(over.err, "seed=2) is over its budget: `" + budget + "`");
    }
    writePackage(project, "1..x", R"({ "triangels": 9 })");
    CHECK_SAYS(project.kiln("cook").err, "did you mean `triangles`?");
    CHECK_SAYS(project.kiln("check kiln.json").err, "kiln.json:2:67: error: the range `seed=1..x`");
}

TEST_CASE("--frozen fails when any result is not as the lock file has it, and says which") {
    const Project project;
    writePackage(project);
    CHECK_SAYS(project.kiln("cook --frozen").err, "--frozen needs kiln.lock");
    report(project, "cook");
    const std::string lock = readFile(project.path("kiln.lock"));
    report(project, "cook --frozen --cache other");
    report(project, "cook --frozen --shard 2/3");
    writePackage(project, "2..3");
    project.write("props/box.mat", R"({ "color": "#f00" })");
    const Run changed = project.kiln("cook --frozen -o out");
    CHECK(changed.status == 1);
    CHECK_SAYS(changed.err, "props.box has changed in `out`");
    CHECK_SAYS(changed.err, "seed=1) is no longer baked");
    CHECK_SAYS(changed.err, "seed=3) is not in the lock file");
    CHECK_FALSE(contains(changed.err, "seed=2"));
    CHECK(readFile(project.path("kiln.lock")) == lock);
    CHECK_FALSE(fs::exists(project.path("out")));
}

TEST_CASE("stale copies leave -o, other files never do, and unchanged ones keep their time") {
    const Project project;
    writePackage(project, "1..3");
    report(project, "cook -o out");
    report(project, "pack -o all.kpack");
    const auto longAgo = fs::last_write_time(project.path("all.kpack")) - std::chrono::hours(1);
    fs::last_write_time(project.path("all.kpack"), longAgo);
    report(project, "pack -o all.kpack");
    CHECK(fs::last_write_time(project.path("all.kpack")) == longAgo);

    fs::last_write_time(project.path("out/g/seed=1/base.glb"), longAgo);
    project.write("out/g/seed=2/base.glb.meta", "an engine's");
    project.write("out/g/seed=2/rock.glb", "retouched");
    writePackage(project, "1");
    std::string graph = readFile(project.path("g.procGraph"));
    project.write("g.procGraph", graph.replace(graph.find(R"("rock": { "from")"), 6, R"("stone")"));
    report(project, "cook -o out");
    std::vector<std::string> left;
    std::ranges::transform(project.filesIn("out/g"), std::back_inserter(left), [&](const fs::path& file) {
        return file.lexically_relative(project.path("out/g")).string();
    });
    std::ranges::sort(left);
    CHECK(left == std::vector<std::string>{"seed=1/base.glb", "seed=1/manifest.json", "seed=1/stone.glb",
                                           "seed=1/stone.lod1.glb", "seed=2/base.glb.meta", "seed=2/rock.glb"});
    CHECK_FALSE(fs::exists(project.path("out/g/seed=3")));
    CHECK(fs::last_write_time(project.path("out/g/seed=1/base.glb")) == longAgo);
}

TEST_CASE("Ninja and Make cook again exactly when an indirect dependency changes") {
    if (!available("command -v ninja && command -v make", "Ninja and Make")) {
        return;
    }
    for (const std::string tool : {"ninja", "make"}) {
        CAPTURE(tool);
        const Project project;
        project.write("art/top.procGraph",
                      graphOf(R"("out": { "op": "graph.call", "graph": "odd $ #name/part.procGraph" })"));
        project.write("art/odd $ #name/part.procGraph", graphOf(R"("out": { "op": "mesh.cube", "size": "width" })", "",
                                                                R"("imports": ["sizes.module"])"));
        project.write("art/odd $ #name/sizes.module", "let width = 1");
        project.write("art/unrelated.module", "");
        const std::string cook = "echo >>runs && " + program() + " cook art/top.procGraph -o out --depfile top.d";
        project.write("build.ninja", "rule cook\n  command = " + cook +
                                         "\n  depfile = top.d\n  restat = 1\nbuild out/top/out.glb: cook\n");
        project.write("Makefile", "stamp:\n\t" + cook + " --depfile-target $@ && touch $@\n-include top.d\n");
        const auto runsAfterTwoBuilds = [&] {
            const Run run = shell(std::string(tool).append(" && ").append(tool), project.path());
            REQUIRE_MESSAGE(run.status == 0, run.out, run.err);
            return readFile(project.path("runs")).size();
        };
        CHECK(runsAfterTwoBuilds() == 1);
        const std::string first = readFile(project.path("out/top/out.glb"));
        edit(project, "art/unrelated.module", "let other = 1");
        CHECK(runsAfterTwoBuilds() == 1);
        edit(project, "art/odd $ #name/sizes.module", "let width = 1 // The same.");
        CHECK(runsAfterTwoBuilds() == 2);
        edit(project, "art/odd $ #name/sizes.module", "let width = 2");
        CHECK(runsAfterTwoBuilds() == 3);
        CHECK(readFile(project.path("out/top/out.glb")) != first);
        edit(project, "art/top.mat", R"({ "metallic": 1 })");
        CHECK(runsAfterTwoBuilds() == 4);
        fs::remove(project.path("art/top.mat"));
        CHECK(runsAfterTwoBuilds() == 5);
    }
}

TEST_CASE("the installed package cooks from CMake, from C++, and plays from C") {
    const Project project;
    std::filesystem::copy(sourcePath("tests/installed"), project.path("game"));
    const Run run = shell("cmake --install " + test::quoted(KILN_BUILD) + R"( --prefix staged && mv staged kiln &&
        cmake -S game -B build -DCMAKE_PREFIX_PATH="$PWD/kiln" && cmake --build build --parallel 2 &&
        cmake --build build >again.log && build/play_in_c build/game.kpack && build/cook_in_cpp game)",
                          project.path());
    REQUIRE_MESSAGE(run.status == 0, run.out, run.err);
    CHECK_SAYS(run.out, "`fall` has 2 frames, is at y = -1.00 after 0.50 s, and has ended once");
    CHECK_SAYS(run.out, "`drop` is not cooked for speed=9");
    CHECK_SAYS(run.out, "cooked drop with 1 layer; 1 error: there is no file or asset `dorp`");
    CHECK(fs::exists(project.path("build/assets/drop/fall.kseq")));
    CHECK_FALSE(contains(readFile(project.path("again.log")), "Cooking"));
    edit(project, "game/drop.procGraph", readFile(project.path("game/drop.procGraph")) + "\n");
    CHECK_SAYS(shell("cmake --build build --target assets", project.path()).out, "Cooking assets");
}

TEST_CASE("the Debian package cooks a level set, completes commands, and has the schema and the CMake package") {
    if (isSanitized || !available("command -v dpkg-shlibdeps && command -v file", "dpkg-dev and file")) {
        return;
    }
    const Project project;
    fs::copy(sourcePath("tests/installed"), project.path("game"));
    fs::copy(sourcePath("samples/arch.procGraph"), project.path());
    const Run run = shell("cpack --config " + test::quoted(fs::path(KILN_BUILD) / "CPackConfig.cmake") +
                              R"x( -B . && dpkg-deb -f kiln*.deb Depends && dpkg-deb -x kiln*.deb root &&
        export PATH=$PWD/root/usr/bin:$PATH && kiln cook arch && cmake -S game -B build && cmake --build build --target pack play_in_c && build/play_in_c build/game.kpack &&
        bash -c 'source root/usr/share/bash-completion/completions/kiln
            try() { COMP_WORDS=(kiln "$@"); COMP_CWORD=$#; _kiln kiln "${COMP_WORDS[$#]}" "${COMP_WORDS[$# - 1]}"; echo "<${COMPREPLY[*]}>"; }
            try ex; try cook --ver; try nodes sdf.sm; try export --as fl')x",
                          project.path());
    REQUIRE_MESSAGE(run.status == 0, run.out, run.err);
    const Run linked = shell("ldd libkiln_vdb.so | grep -E 'libopenvdb.* => (/usr)?/lib/'", KILN_BUILD);
    const bool usesDebiansOpenVdb = linked.status == 0;
    CHECK(contains(run.out, "libopenvdb") == usesDebiansOpenVdb);
    for (const char* line : {"rock: model", "is at y = -1.00", "<export>\n<--verify>\n<sdf.smooth>\n<flipbook>"}) {
        CHECK_SAYS(run.out, line);
    }
    CHECK(readFile(project.path("root/usr/share/kiln/procgraph.schema.json")) == project.kiln("nodes --schema").out);
}

TEST_CASE("a variant that is listed twice is held to both budgets") {
    const Project project;
    project.write("g.procGraph", graphOf(R"("out": { "op": "mesh.cube" })"));
    project.write("kiln.json", R"({ "bake": ["g", { "graph": "g", "budget": { "triangles": 5 } }] })");
    CHECK_SAYS(project.kiln("cook").err, "over its budget");
}

}  // namespace kiln::test
